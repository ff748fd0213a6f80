#include "trainer/models/policies/description.h"

#include <array>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "trainer/models/policies/policy.h"

namespace solvent {
namespace {

std::string DescribeMixture(const v1::Distribution& distribution) {
  const double quantiles = distribution.quantiles().weight();
  const double like = distribution.like_samples().weight();
  if (quantiles + like == 0) return "";
  std::vector<std::string> parts;
  for (const auto& [weight, name] :
       {std::pair(1 - quantiles - like, "a model of the spread"),
        std::pair(quantiles, "quantile trees"), std::pair(like, "like samples")}) {
    if (weight > 1e-9) parts.push_back(absl::StrFormat("%.0f%% by %s", 100 * weight, name));
  }
  return absl::StrCat(" They are fitted to each sample ", absl::StrJoin(parts, ", "), ".");
}

std::string DescribeRival(const v1::Rival& rival) {
  constexpr auto kCentres =
      std::to_array({"the historical mean", "ridge", "boosted trees", "your forecast"});
  return absl::StrCat(" The plain forecast with scenarios is ", kCentres[rival.centre()],
                      ", with its own held-out errors.");
}

}  // namespace

std::string DescribeUncertainty(const v1::StoredModel& model) {
  const int count = model.inputs().schema().uncertain_entries_size();
  if (count == 0 && !model.has_scenarios()) return "";
  std::string entries = absl::StrCat("the ", count, " uncertain entries");
  if (count < 2) entries = count == 1 ? "the uncertain entry" : "the costs";
  const PolicyParts parts = PartsOf(model);
  std::string text =
      model.has_scenarios()
          ? absl::StrCat("Each decision is one solve over ", parts.scenarios, " scenarios of ",
                         entries, ", which are made from ", parts.source,
                         parts.network != nullptr ? " and tuned for decisions." : ".",
                         DescribeMixture(model.distribution()))
          : absl::StrCat("Each decision is one ordinary solve, under ", parts.source, " of ",
                         entries, ".");
  if (model.scenarios().planning().splits())
    text += " Its program is solved in parts, across the pool.";
  return model.has_rival() ? text + DescribeRival(model.rival()) : text;
}

}  // namespace solvent
