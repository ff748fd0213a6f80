#include "trainer/service/explanations.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "common/status_macros.h"
#include "trainer/evaluation/recourse_batch.h"
#include "trainer/evaluation/scoring.h"
#include "trainer/models/forecasters/forecaster.h"
#include "trainer/samples/uncertainty.h"
#include "trainer/tasks/task_entries.h"

namespace solvent {
namespace {

// The solver's own tolerance, as a share of the numbers' size.
constexpr double kTolerance = 1e-6;

struct BaselinePredictions {
  std::string name;
  Predictions predictions;
};

std::optional<BaselinePredictions> PredictBaseline(const ModelAndSamples& loaded,
                                                   std::span<const Case> cases,
                                                   const Predictions& forecasts) {
  const v1::StoredModel& model = loaded.model->stored;
  const Dataset& data = loaded.problem.data;
  if (model.has_scenarios()) return BaselinePredictions{"the point forecast", forecasts};
  if (!data.forecasts.empty())
    return BaselinePredictions{"your forecast", GivenForecast().Predict(data, cases)};
  if (!model.baselines().has_ridge()) return std::nullopt;
  return BaselinePredictions{"ridge",
                             MakeForecaster(model.baselines().ridge())->Predict(data, cases)};
}

// One case's task, of which only the commitments are explained. The values of recourse variables
// are only expected, so no row that holds one can be said to bind.
class TaskExplainer {
 public:
  TaskExplainer(const ProblemData& problem, const Case& where)
      : named_(problem.tasks->OriginOf(where.sample).task->milp()),
        stages_(problem.uncertainty != nullptr ? &StagesOf(problem, where) : nullptr) {}

  void AddBindingRows(const v1::Milp& milp, Doubles values, v1::Explanation& explanation) const {
    for (int row = 0; row < RowCount(milp); ++row) {
      double activity = 0;
      double size = 1;
      bool has_recourse = false;
      ForEachEntry(milp.matrix(), row, [&](int j, double coefficient) {
        activity += coefficient * values[j];
        size = std::max(size, std::abs(coefficient * values[j]));
        has_recourse |= IsRecourse(j);
      });
      const double slack = std::min(activity - milp.row_lower(row), milp.row_upper(row) - activity);
      if (has_recourse || milp.row_lower(row) == milp.row_upper(row) || slack > kTolerance * size)
        continue;
      explanation.add_binding_constraints(row < named_.row_names_size()
                                              ? std::string(PlainRowName(named_.row_names(row)))
                                              : absl::StrCat("row ", row + 1));
    }
  }

  void AddDifferences(Doubles values, Doubles baseline, v1::Explanation& explanation) const {
    for (int j = 0; j < values.size(); ++j) {
      if (IsRecourse(j) ||
          std::abs(values[j] - baseline[j]) <= kTolerance * std::max(1.0, std::abs(values[j])))
        continue;
      v1::Difference& difference = *explanation.add_differences();
      difference.set_variable(VariableName(named_, j));
      difference.set_value(values[j]);
      difference.set_baseline_value(baseline[j]);
    }
    std::ranges::stable_sort(
        *explanation.mutable_differences(), std::greater(),
        [](const v1::Difference& one) { return std::abs(one.value() - one.baseline_value()); });
  }

 private:
  bool IsRecourse(int variable) const {
    return stages_ != nullptr && stages_->is_recourse[variable];
  }

  const v1::Milp& named_;
  const Stages* const stages_;
};

// Returns a decision's mean objective over the rows of `outlook`, each with its best recourse.
absl::StatusOr<std::optional<double>> ExpectedObjective(const ProblemData& problem,
                                                        const Case& where, Doubles outlook,
                                                        Doubles values,
                                                        const v1::SolveOptions& options,
                                                        PoolLane& lane, Abandoned abandoned) {
  const double constant = where.task->milp().objective_constant();
  if (problem.uncertainty == nullptr)
    return Dot(ProgramToDecide(problem, where, outlook).objective, values) + constant;
  const size_t width = problem.data.cost_count();
  RecourseBatch recourse(options);
  std::vector<std::vector<double>> objectives;
  for (size_t first = 0; first < outlook.size(); first += width) {
    Program program = ProgramToDecide(problem, where, outlook.subspan(first, width));
    recourse.Add(program, StagesOf(problem, where), {values.begin(), values.end()});
    objectives.push_back(std::move(program.objective));
  }
  SOLVENT_RETURN_IF_ERROR(AwaitAnswers(lane, recourse.Submit(lane), abandoned));
  double sum = 0;
  for (size_t i = 0; i < objectives.size(); ++i) {
    const std::optional<std::vector<double>> completed = recourse.Completed(i);
    if (!completed) return std::nullopt;
    sum += Dot(objectives[i], *completed);
  }
  return sum / static_cast<double>(objectives.size()) + constant;
}

}  // namespace

absl::Status Explain(const ModelAndSamples& loaded, std::span<const Case> cases,
                     const Predictions& predictions, const Predictions& forecasts,
                     const v1::SolveOptions& options, PoolLane& lane, Abandoned abandoned,
                     std::span<v1::Decision> decisions) {
  const ProblemData& problem = loaded.problem;
  const bool has_scenarios = loaded.model->stored.has_scenarios();
  const std::optional<BaselinePredictions> baseline = PredictBaseline(loaded, cases, forecasts);
  std::shared_ptr<Ticket> ticket;
  if (baseline) {
    SOLVENT_RETURN_IF_ERROR(CheckFinite(baseline->predictions));
    std::vector<WorkItem> items;
    for (size_t i = 0; i < cases.size(); ++i) {
      const Program program = ProgramToDecide(problem, cases[i], baseline->predictions[i]);
      AddObjective(program.objective, {}, items.emplace_back(program.task, options));
    }
    ticket = lane.Submit(std::move(items), Urgency::kNow);
    SOLVENT_RETURN_IF_ERROR(AwaitAnswers(lane, *ticket, abandoned));
  }
  for (size_t i = 0; i < cases.size(); ++i) {
    v1::Decision& decision = decisions[i];
    const Doubles values = View(decision.result().values());
    if (values.empty()) continue;
    v1::Explanation& explanation = *decision.mutable_explanation();
    const TaskExplainer task(problem, cases[i]);
    const Program decided =
        ProgramToDecide(problem, cases[i], has_scenarios ? forecasts[i] : predictions[i]);
    task.AddBindingRows(decided.task->milp(), values, explanation);
    const Doubles theirs =
        baseline ? View(ticket->entries[i].result.results(0).values()) : Doubles();
    if (theirs.empty()) continue;
    explanation.set_baseline(baseline->name);
    task.AddDifferences(values, theirs, explanation);
    // A margin for uncertain entries would look like a loss under a forecast that is taken as
    // certain.
    if (!decision.has_expected_objective() || (HasUncertainEntries(problem) && !has_scenarios &&
                                               !std::ranges::equal(predictions[i], forecasts[i])))
      continue;
    SOLVENT_ASSIGN_OR_RETURN(
        const std::optional<double> expected,
        ExpectedObjective(problem, cases[i], has_scenarios ? predictions[i] : forecasts[i], theirs,
                          options, lane, abandoned));
    if (!expected) continue;
    const double gain =
        MinimizingSign(cases[i].task->milp()) * (*expected - decision.expected_objective());
    explanation.set_expected_gain(explanation.differences().empty() ? 0 : gain);
  }
  return absl::OkStatus();
}

}  // namespace solvent
