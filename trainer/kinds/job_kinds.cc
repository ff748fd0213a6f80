#include "trainer/kinds/job_kinds.h"

#include <algorithm>
#include <array>
#include <utility>

#include "trainer/kinds/cost/cost_kind.h"
#include "trainer/kinds/graphs/graph_kind.h"
#include "trainer/kinds/set/set_job.h"
#include "trainer/kinds/set/set_objective.h"
#include "trainer/kinds/value/value_job.h"
#include "trainer/kinds/value/value_objective.h"

namespace solvent {
namespace {

struct JobKind {
  v1::JobSpec::KindCase field;
  absl::StatusOr<std::unique_ptr<ResolvedJob>> (*resolve)(v1::JobSpec spec, const FileReader& files,
                                                          const ResourceLimits& limits,
                                                          LoadFor purpose);
};

constexpr auto kJobKinds = std::to_array<JobKind>({
    {v1::JobSpec::kCostPrediction, ResolveCostKind},
    {v1::JobSpec::kValuePrediction, ResolveGraphKind<LoadValueJob>},
    {v1::JobSpec::kSetPrediction, ResolveGraphKind<LoadSetJob>},
});

}  // namespace

absl::StatusOr<std::unique_ptr<ResolvedJob>> ResolveJob(v1::JobSpec spec, const FileReader& files,
                                                        const ResourceLimits& limits,
                                                        LoadFor purpose) {
  const auto kind = std::ranges::find(kJobKinds, spec.kind_case(), &JobKind::field);
  if (kind == kJobKinds.end())
    return BadInput(
        "the job has no kind: give cost_prediction, value_prediction or set_prediction");
  return kind->resolve(std::move(spec), files, limits, purpose);
}

std::unique_ptr<const GraphObjective> GraphObjectiveOf(const v1::JobSpec& spec) {
  return spec.has_set_prediction() ? MakeSetObjective(spec.set_prediction())
                                   : MakeValueObjective(spec.value_prediction());
}

}  // namespace solvent
