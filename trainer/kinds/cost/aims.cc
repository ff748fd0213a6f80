#include "trainer/kinds/cost/aims.h"

#include <algorithm>
#include <cmath>

#include "common/status_macros.h"
#include "common/validation.h"
#include "trainer/files/quote.h"

namespace solvent {
namespace {

absl::Status CheckShare(std::string_view what, double share) {
  if (share > 0 && share < 1) return absl::OkStatus();
  return BadInput(what, " is ", share, "; it must be above 0 and below 1, such as 0.95 for 95%");
}

absl::Status CheckJob(const v1::CostPrediction& job) {
  if (!job.models().carry().empty()) {
    return BadInput(
        "`cvar` and `service` do not go with `carry`: they judge each sample alone, where a plan "
        "that carries state accepts a bad day for the sake of later ones");
  }
  if ((job.recipe() != v1::RECIPE_UNSPECIFIED && job.recipe() != v1::RECIPE_AUTO) ||
      job.method() != v1::METHOD_UNSPECIFIED || !job.loss().empty()) {
    return BadInput(
        "`cvar` and `service` plan over scenarios, so they take no `recipe`, `method` or `loss`");
  }
  if (!job.risk().service().empty() && job.models().recourse().empty())
    return BadInput("`service` is for variables of `recourse`, and there are none");
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Aims> AimsOf(const v1::CostPrediction& job) {
  const v1::Risk& risk = job.risk();
  Aims aims;
  if (risk.has_cvar_weight() && !risk.has_cvar()) return BadInput("`cvar_weight` needs `cvar`");
  if (risk.has_cvar()) {
    SOLVENT_RETURN_IF_ERROR(CheckShare("`cvar`", risk.cvar()));
    // Twelve digits make the tail of 0.9 the tenth that it reads as.
    aims.tail_share = std::max(std::round((1 - risk.cvar()) * 1e12), 1.0) / 1e12;
    aims.tail_weight = risk.has_cvar_weight() ? risk.cvar_weight() : 1;
    SOLVENT_RETURN_IF_ERROR(CheckRange("`cvar_weight`", aims.tail_weight, 0, 1));
  }
  for (const v1::ServiceLevel& service : risk.service()) {
    if (service.variables().empty()) return BadInput("`service` names no variables");
    SOLVENT_RETURN_IF_ERROR(
        CheckShare("`service`: the level of " + Quote(service.variables()), service.level()));
    aims.service.push_back({service.variables(), service.level()});
  }
  if (aims.mind_risk()) SOLVENT_RETURN_IF_ERROR(CheckJob(job));
  return aims;
}

}  // namespace solvent
