#include "trainer/service/model_requests.h"

#include <algorithm>
#include <utility>

#include "common/validation.h"
#include "trainer/evaluation/seen_samples.h"
#include "trainer/kinds/cost/new_samples.h"
#include "trainer/models/stored_model.h"

namespace solvent {

absl::StatusOr<ModelAndSamples> LoadModelAndSamples(const TrainerResources& resources,
                                                    ModelCache& models,
                                                    const v1::ModelSource& source,
                                                    const v1::NewSamples& samples, SampleUse use) {
  if (!samples.has_table()) return BadInput("samples.table is missing");
  SOLVENT_ASSIGN_OR_RETURN(ModelCache::Model model, models.Get(source));
  SOLVENT_ASSIGN_OR_RETURN(
      ProblemData problem,
      LoadNewSamples(model->stored, samples, use, resources.uploads, resources.options.limits));
  if (!std::ranges::equal(problem.data.cost_names, model->stored.cost_names())) {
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

Outliers FindOutliers(const v1::StoredModel& model, const Dataset& data) {
  const RangeCheck ranges(model, data);
  Outliers outliers;
  for (const int sample : data.test) {
    const std::optional<Extrapolation> found = ranges.Check(sample);
    if (!found) continue;
    const bool is_first = ++outliers.count == 1;
    const bool is_first_far = found->far && ++outliers.far_count == 1;
    if (is_first || is_first_far)
      outliers.example = absl::StrCat(data.Describe(sample), ": ", found->description);
  }
  return outliers;
}

void NoteOutliers(const Outliers& outliers, const Dataset& data, Diagnostics& notes) {
  if (outliers.count == 0) return;
  notes.Note("outside-training-range",
             absl::StrCat("a feature is outside its training range in ", outliers.count, " of ",
                          data.test.size(), " samples, such as ", outliers.example));
}

}  // namespace solvent
