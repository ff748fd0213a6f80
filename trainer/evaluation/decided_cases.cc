#include "trainer/evaluation/decided_cases.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/status_macros.h"
#include "trainer/samples/uncertainty.h"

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
    if (taken != predicted[k] && !problem.data.IsCertain(where.sample, k))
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

// For a program whose own objective has more in it than the user's.
void SetObjective(double objective, v1::Decision& decision) {
  v1::SolveResult& result = *decision.mutable_result();
  result.set_bound(result.bound() - result.objective() + objective);
  result.set_objective(objective);
  decision.set_expected_objective(objective);
}

// Such a model decides under its mixture of least error, so its own objective is the one to expect.
void HandOn(const ProblemData& problem, const Case& where, double objective,
            v1::Decision& decision) {
  SetObjective(objective, decision);
  const v1::SolveResult& result = decision.result();
  const std::vector<double> state =
      HandedOnBy(problem.carried, where.task->milp(), View(result.values()));
  for (size_t i = 0; i < state.size(); ++i) {
    v1::HandedOn& handed_on = *decision.add_handed_on();
    handed_on.set_entry(problem.carried[i].entry_name);
    handed_on.set_amount(state[i]);
  }
}

// Weighted scenarios lean to where the cost is, so what to expect of a plan that was made over them
// comes from the distribution's own.
void AddWhatMayHappen(const Expectation& possible, bool was_weighted, v1::Decision& decision) {
  if (was_weighted && !possible.values.empty()) SetValues(possible.values, decision);
  if (!possible.objectives.empty()) {
    *decision.mutable_objective_interval() = possible.Interval();
    if (was_weighted) SetObjective(possible.Mean(), decision);
  } else if (was_weighted && !decision.result().values().empty()) {
    decision.add_notes("in some scenarios, no recourse can repair this plan");
  }
}

}  // namespace

absl::StatusOr<std::vector<v1::Decision>> CollectDecisions(const ProblemData& problem,
                                                           const ForeseenCases& foreseen,
                                                           Plans& plans,
                                                           const v1::SolveOptions& options,
                                                           PoolLane& lane, Abandoned abandoned) {
  const auto await = [&](Ticket& ticket) { return AwaitAnswers(lane, ticket, abandoned); };
  SOLVENT_RETURN_IF_ERROR(plans.Await(lane, await));
  const auto& [cases, outlook, forecast, distribution] = foreseen;
  const bool has_stages = problem.uncertainty != nullptr;
  std::vector<v1::Decision> decisions(cases.size());
  std::vector<std::vector<double>> all(cases.size());
  // The plans that were not made under what is expected.
  std::vector<std::vector<double>> leaning(cases.size());
  for (size_t i = 0; i < cases.size(); ++i) {
    v1::Decision& decision = decisions[i];
    *decision.mutable_result() = plans.SolveOf(i);
    if (has_stages) {
      const std::vector<int>& recourse = StagesOf(problem, cases[i]).recourse;
      decision.mutable_recourse_variables()->Assign(recourse.begin(), recourse.end());
    }
    const std::vector<double>& values = all[i] = plans.ValuesOf(i);
    if (values.empty()) continue;
    SetValues(values, decision);
    if (!problem.carried.empty()) {
      HandOn(problem, cases[i], plans.ObjectiveOf(i), decision);
      continue;
    }
    if (has_stages && outlook.is_certain())
      NoteMovedEntries(problem, cases[i], outlook.scenarios[0][i], decision);
    if (!forecast || outlook.stance) continue;
    if (has_stages &&
        std::ranges::equal(outlook.Of(i), foreseen.expected().Of(i), std::ranges::equal)) {
      decision.set_expected_objective(decision.result().objective());
    } else {
      leaning[i] = values;
    }
  }
  if (!forecast) return decisions;
  SOLVENT_ASSIGN_OR_RETURN(
      const std::vector<Expectation> expectations,
      Expect(problem, {cases, leaning}, foreseen.expected(), options, lane, abandoned));
  for (size_t i = 0; i < cases.size(); ++i) {
    const Expectation& expected = expectations[i];
    if (!expected.values.empty()) SetValues(expected.values, decisions[i]);
    if (!expected.objectives.empty()) decisions[i].set_expected_objective(expected.Mean());
    if (expected.values.empty() && !leaning[i].empty())
      decisions[i].add_notes("if the forecast comes true, no recourse can repair this plan");
  }
  if (distribution == nullptr) return decisions;
  SOLVENT_ASSIGN_OR_RETURN(const std::vector<Expectation> possible,
                           Expect(problem, {cases, all}, *distribution, forecast->scenarios.front(),
                                  options, lane, abandoned));
  for (size_t i = 0; i < cases.size(); ++i)
    AddWhatMayHappen(possible[i], outlook.stance.has_value(), decisions[i]);
  return decisions;
}

}  // namespace solvent
