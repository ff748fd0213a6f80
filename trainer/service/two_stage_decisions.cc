#include "trainer/service/two_stage_decisions.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/status_macros.h"
#include "trainer/evaluation/recourse_batch.h"
#include "trainer/samples/uncertainty.h"
#include "trainer/tasks/scenario_program.h"

namespace solvent {
namespace {

// Says which predicted entries had to be moved for the task to have a plan at all.
void NoteMovedEntries(const ProblemData& problem, const Case& where, Doubles predicted,
                      v1::Decision& decision) {
  const Stages& stages = StagesOf(problem, where);
  const Program program = ProgramToDecide(problem, where, predicted);
  const size_t first = predicted.size() - stages.places.size();
  std::vector<std::string> moves;
  for (size_t k = first; k < predicted.size(); ++k) {
    const std::optional<Place>& place = stages.places[k - first];
    const double taken = place ? place->Get(program.task->milp()) : predicted[k];
    if (taken != predicted[k])
      moves.push_back(absl::StrCat(problem.data.cost_names[k], " (", predicted[k], ", taken as ",
                                   taken + 0.0, ")"));
  }
  if (!moves.empty())
    decision.add_notes(
        "no plan could meet these predictions, so the nearest that one could were used: " +
        ListSome(moves));
}

void SetValues(const std::vector<double>& values, v1::Decision& decision) {
  decision.mutable_result()->mutable_values()->Assign(values.begin(), values.end());
}

}  // namespace

absl::Status FinishTwoStageDecisions(const ProblemData& problem, std::span<const Case> cases,
                                     const Predictions& predictions, const Predictions& forecasts,
                                     const v1::SolveOptions& options, PoolLane& lane,
                                     Abandoned abandoned, std::span<v1::Decision> decisions) {
  const bool has_scenarios = predictions.width > problem.data.cost_names.size();
  RecourseBatch recourse(options);
  // The decisions whose recourse is solved again, each with the objective under its forecast.
  std::vector<std::pair<size_t, std::vector<double>>> repeated;
  for (size_t i = 0; i < cases.size(); ++i) {
    v1::Decision& decision = decisions[i];
    const Stages& stages = StagesOf(problem, cases[i]);
    decision.mutable_recourse_variables()->Assign(stages.recourse.begin(), stages.recourse.end());
    decision.clear_expected_objective();
    if (decision.result().values().empty()) continue;
    if (!has_scenarios) NoteMovedEntries(problem, cases[i], predictions[i], decision);
    std::vector<double> values = MeanOverScenarios(stages, View(decision.result().values()));
    SetValues(values, decision);
    if (has_scenarios ||
        (!forecasts.costs.empty() && std::ranges::equal(predictions[i], forecasts[i]))) {
      decision.set_expected_objective(decision.result().objective());
    } else if (!forecasts.costs.empty()) {
      // Predictions that were tuned for decisions lean to the safe side, and are not what to
      // expect.
      Program expected = ProgramToDecide(problem, cases[i], forecasts[i]);
      recourse.Add(expected, stages, std::move(values));
      repeated.emplace_back(i, std::move(expected.objective));
    }
  }
  SOLVENT_RETURN_IF_ERROR(AwaitAnswers(lane, recourse.Submit(lane), abandoned));
  for (size_t r = 0; r < repeated.size(); ++r) {
    const auto& [i, objective] = repeated[r];
    const std::optional<std::vector<double>> values = recourse.Completed(r);
    if (!values) {
      decisions[i].add_notes("if the forecast comes true, no recourse can repair this plan");
      continue;
    }
    SetValues(*values, decisions[i]);
    decisions[i].set_expected_objective(Dot(objective, *values) +
                                        cases[i].task->milp().objective_constant());
  }
  return absl::OkStatus();
}

}  // namespace solvent
