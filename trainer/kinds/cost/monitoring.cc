#include "trainer/kinds/cost/monitoring.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "common/status_macros.h"
#include "trainer/evaluation/live/held_out_record.h"
#include "trainer/evaluation/live/reliance.h"
#include "trainer/evaluation/live/staleness.h"
#include "trainer/evaluation/live/usual.h"
#include "trainer/files/tables/table.h"
#include "trainer/models/forecasters/forecaster.h"
#include "trainer/models/policies/policy.h"
#include "trainer/selection/averaging/forecaster_specs.h"

namespace solvent {
namespace {

// The first fold's model had few samples, so its errors are larger than the kept model's.
std::span<const int> LatestOf(std::span<const int> samples) {
  constexpr size_t kFewestToSpare = 80;
  constexpr size_t kMostRecorded = 1000;
  const size_t count = samples.size() < kFewestToSpare ? samples.size() : 3 * samples.size() / 4;
  return samples.last(std::min(count, kMostRecorded));
}

// A job that trains one network has no folds, and that network's outputs need not be forecasts. So
// its ridge baseline is watched, after one more fit that leaves out the latest samples.
absl::StatusOr<std::optional<v1::HeldOutRecord>> RecordOfRidge(const Dataset& data,
                                                               const v1::StoredModel& model,
                                                               const StopCheck& check) {
  std::optional<Tuning> tuning = RecordedTuning(model.baselines().ridge());
  const std::vector<int> all = data.timeline.InOrder(data.Fitted());
  const size_t first = data.timeline.StartOfTime(all, 6 * all.size() / 10);
  const FitRequest request{.samples = data.timeline.KnownAt(all, first), .check = check};
  if (!tuning || request.samples.empty()) return std::nullopt;
  const absl::StatusOr<v1::Forecaster> ridge =
      FitForecaster(BaselineSpecs(data)[kRidgeForecaster], data, request, *tuning);
  if (absl::IsDeadlineExceeded(ridge.status())) return std::nullopt;
  SOLVENT_RETURN_IF_ERROR(ridge.status());
  const std::span<const int> samples = LatestOf(std::span(all).subspan(first));
  std::optional<v1::HeldOutRecord> record =
      RecordHeldOut(data, samples, MakeForecaster(*ridge)->Predict(data, WithoutTasks(samples)));
  if (record) record->set_of_ridge(true);
  return record;
}

// Regrets on drawn or several tasks say nothing of those on the one task that new samples have.
bool RegretsAreComparable(const TaskSource& tasks) {
  return !tasks.varies() || (!tasks.own_tasks().empty() && !tasks.draws());
}

void RecordRegrets(std::vector<double> regrets, v1::HeldOutRecord& record) {
  v1::Usual usual = UsualOf(std::move(regrets));
  if (usual.count() >= kFewestWatched) *record.mutable_regret() = std::move(usual);
}

absl::StatusOr<std::optional<v1::HeldOutRecord>> RecordOf(const ProblemData& problem,
                                                          const Selection& selection,
                                                          const v1::StoredModel& model,
                                                          const StopCheck& check) {
  const Dataset& data = problem.data;
  if (data.holds_decisions) return std::nullopt;
  if (!selection.held_out || selection.held_out_forecast == nullptr || model.has_network_alone())
    return RecordOfRidge(data, model, check);
  const std::span<const int> samples = LatestOf(selection.held_out->samples);
  std::optional<v1::HeldOutRecord> record = RecordHeldOut(
      data, samples, selection.held_out_forecast->Predict(data, WithoutTasks(samples)));
  // Where risk counts, candidates are scored in another measure than the regret.
  if (!record || !RegretsAreComparable(*problem.tasks) || problem.aims.mind_risk()) return record;
  std::vector<double> regrets;
  regrets.reserve(selection.held_out_regrets.size());
  for (const CaseRegret& one : selection.held_out_regrets)
    regrets.push_back(one.failed ? kMissing : one.shortfall);
  RecordRegrets(std::move(regrets), *record);
  return record;
}

}  // namespace

absl::Status AddMonitoring(const ProblemData& problem, const Selection& selection,
                           const Evaluation& test, const JobContext& context,
                           FinishedJob& finished) {
  const Dataset& data = problem.data;
  // Generated samples have no successors.
  if (data.file_name.empty()) return absl::OkStatus();
  v1::StoredModel& model = finished.model;
  v1::Provenance& provenance = *model.mutable_provenance();
  provenance.set_samples_at_choice(provenance.fitted_samples());
  provenance.clear_samples_since_choice();
  provenance.clear_held_out();
  SOLVENT_ASSIGN_OR_RETURN(
      std::optional<v1::HeldOutRecord> record,
      RecordOf(problem, selection, model, StopSoonAfter(context.stop, context.deadline)));
  if (record) *provenance.mutable_held_out() = *std::move(record);

  const v1::Mixture* mixture = PartsOf(model).mixture;
  const std::unique_ptr<Policy> decider = mixture != nullptr
                                              ? MakeMixture(model.forecast(), *mixture)
                                              : MakePolicy(model, context.device);
  const std::vector<float> reliances = MeasureReliances(problem, *decider);
  provenance.mutable_reliances()->Assign(reliances.begin(), reliances.end());

  if (!provenance.has_held_out() || test.scores.empty()) return absl::OkStatus();
  std::vector<double> regrets = RegretsBySample(test.scores.front().by_sample);
  JudgeStaleness(model, data, data.test, regrets, finished.result);
  if (!provenance.held_out().has_regret() && !finished.result.stale() &&
      RegretsAreComparable(*problem.tasks))
    RecordRegrets(std::move(regrets), *provenance.mutable_held_out());
  return absl::OkStatus();
}

}  // namespace solvent
