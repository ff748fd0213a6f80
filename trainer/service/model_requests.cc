#include "trainer/service/model_requests.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "common/validation.h"
#include "trainer/kinds/cost/new_samples.h"
#include "trainer/models/stored_model.h"
#include "trainer/samples/infeasible_rows.h"
#include "trainer/solving/infeasible_samples.h"

namespace solvent {
namespace {

absl::Status LeaveOutInfeasible(SolverPool& pool, SampleUse use, Abandoned abandoned,
                                ProblemData& problem) {
  SOLVENT_RETURN_IF_ERROR(pool.AwaitWorker(problem.tasks->base()->oracle()));
  PoolLane lane(pool, "a check of new samples", {});
  Dataset& data = problem.data;
  SOLVENT_ASSIGN_OR_RETURN(
      const std::vector<int> infeasible,
      FindInfeasibleSamples(problem, data.test, use == SampleUse::kScoring, lane, abandoned));
  if (infeasible.empty()) return absl::OkStatus();
  std::vector<std::string> places;
  places.reserve(infeasible.size());
  for (const int sample : infeasible) places.push_back(data.Describe(sample));
  NoteInfeasibleSamples(places, data.test.size(), problem.notes);
  // Without ids, a client would number the decisions as if none were missing.
  if (data.id_names.empty()) {
    data.id_names = {"sample"};
    data.ids.resize(data.sample_count());
    for (size_t i = 0; i < data.test.size(); ++i) data.ids[data.test[i]] = absl::StrCat(i + 1);
  }
  const absl::flat_hash_set<int> left_out(infeasible.begin(), infeasible.end());
  std::erase_if(data.test, [&](int sample) { return left_out.contains(sample); });
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<ModelAndSamples> LoadModelAndSamples(const TrainerResources& resources,
                                                    ModelCache& models,
                                                    const v1::ModelSource& source,
                                                    const v1::NewSamples& samples, SampleUse use,
                                                    Abandoned abandoned) {
  if (!samples.has_table()) return BadInput("samples.table is missing");
  SOLVENT_ASSIGN_OR_RETURN(ModelCache::Model model, models.Get(source));
  SOLVENT_ASSIGN_OR_RETURN(
      ProblemData problem,
      LoadNewSamples(model->stored, samples, use, resources.uploads, resources.options.limits));
  if (samples.skip_incomplete())
    SOLVENT_RETURN_IF_ERROR(LeaveOutInfeasible(*resources.pool, use, abandoned, problem));
  if (!std::ranges::equal(problem.data.cost_names, model->stored.inputs().cost_names())) {
    model = std::make_shared<const LoadedModel>(WithCosts(model->stored, problem.data.cost_names),
                                                model->device);
  }
  const bool has_new_tasks = !samples.models().empty() || !problem.tasks->own_tasks().empty();
  return ModelAndSamples{std::move(model), std::move(problem), has_new_tasks};
}

absl::Status ApplyOverrides(const v1::SolveOverrides& overrides, v1::SolveOptions& options) {
  if (overrides.engine() != v1::ENGINE_UNSPECIFIED) options.set_engine(overrides.engine());
  if (overrides.has_relative_gap()) options.set_relative_gap(overrides.relative_gap());
  if (overrides.has_absolute_gap()) options.set_absolute_gap(overrides.absolute_gap());
  if (overrides.has_node_limit()) options.set_node_limit(overrides.node_limit());
  if (overrides.has_time_limit_seconds())
    options.set_time_limit_seconds(overrides.time_limit_seconds());
  return ValidateSolveOptions(options);
}

}  // namespace solvent
