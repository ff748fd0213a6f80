#include "trainer/kinds/cost/retrain_spec.h"

#include <filesystem>

#include "common/status_macros.h"
#include "trainer/kinds/cost/stored_inputs.h"
#include "trainer/models/policies/policy.h"

namespace solvent {
namespace {

// A file of the same kind is most likely saved as the last one was.
void ReadAsBefore(const v1::FileSource& before, v1::FileSource& file) {
  if (file.from_frame() || std::filesystem::path(file.name()).extension() !=
                               std::filesystem::path(before.name()).extension())
    return;
  if (file.encoding().empty()) file.set_encoding(before.encoding());
  if (file.sheet().empty()) file.set_sheet(before.sheet());
  if (file.decimal_mark() == v1::DECIMAL_MARK_UNSPECIFIED)
    file.set_decimal_mark(before.decimal_mark());
}

absl::Status TakeModelFiles(const v1::ModelFiles& given, const v1::StoredModel& live,
                            v1::CostPrediction& job) {
  if (job.problem_case() != v1::CostPrediction::PROBLEM_NOT_SET && !job.has_models()) {
    return given.files().empty()
               ? absl::OkStatus()
               : BadInput("the model is of a built-in problem, and takes no `models`");
  }
  v1::ModelFiles& models = *job.mutable_models();
  if (given.files().empty() && models.files_size() > 1) {
    return BadInput("the model was trained on ", models.files_size(),
                    " model files, and holds only the first; give them with `models`");
  }
  *models.mutable_files() = given.files();
  models.clear_cost_map();
  if (given.has_cost_map()) *models.mutable_cost_map() = given.cost_map();
  models.set_known_costs(KnownCostsOf(live));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::JobSpec> RetrainingSpec(const v1::JobSpec& given, const v1::StoredModel& live) {
  const v1::CostPrediction& asked = given.cost_prediction();
  if (live.has_graph())
    return BadInput("a model of values or sets has no table to be trained on again");
  if (!asked.has_table()) return BadInput("`retrain` needs a history: give `table`");
  const v1::CostPrediction& before = live.provenance().spec().cost_prediction();
  v1::JobSpec spec = live.provenance().spec();
  v1::CostPrediction& job = *spec.mutable_cost_prediction();
  SOLVENT_RETURN_IF_ERROR(TakeModelFiles(asked.models(), live, job));
  job.set_retrain(true);
  *job.mutable_initial_model() = asked.initial_model();
  *job.mutable_table() = asked.table();
  ReadAsBefore(before.table(), *job.mutable_table());
  *job.mutable_infeasible_lines() = asked.infeasible_lines();
  job.mutable_table_options()->set_no_test(true);
  if (asked.table_options().skip_incomplete())
    job.mutable_table_options()->set_skip_incomplete(true);
  if (asked.training().max_seconds() != 0)
    job.mutable_training()->set_max_seconds(asked.training().max_seconds());
  job.clear_backtest();
  job.mutable_evaluation()->clear_larger_knapsack();
  // The job takes the model's own network.
  if (PartsOf(live).network != nullptr) job.clear_network();
  return spec;
}

}  // namespace solvent
