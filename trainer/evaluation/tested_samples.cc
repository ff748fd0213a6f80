#include "trainer/evaluation/tested_samples.h"

#include <utility>

namespace solvent {

void TestedSamples::Add(const ProblemData& problem, int sample, const CaseRegret& regret,
                        Doubles decision, Doubles state) {
  // Beyond this the table would take a hundred megabytes, and no spreadsheet would open it.
  constexpr std::int64_t kMostValues = 10'000'000;
  const Dataset& data = problem.data;
  v1::TestedSample& tested = *samples_.Add();
  tested.mutable_ids()->Assign(data.Ids(sample).begin(), data.Ids(sample).end());
  if (data.id_names.empty())
    tested.add_ids(absl::StrCat(data.lines.empty() ? sample : data.lines[sample]));
  tested.mutable_state()->Assign(state.begin(), state.end());
  tested.set_failed(regret.failed);
  if (regret.failed) return;
  if (!data.holds_decisions) {
    tested.set_objective(regret.objective);
    tested.set_hindsight(regret.optimum);
  }
  values_ += std::ssize(decision);
  if (values_ > kMostValues) return;
  tested.mutable_values()->Assign(decision.begin(), decision.end());
  const SharedTask* named = problem.tasks->OriginOf(sample).task.get();
  if (std::exchange(last_named_, named) == named) return;
  for (int j = 0; j < VariableCount(named->milp()); ++j)
    tested.add_variable_names(VariableName(named->milp(), j));
}

void TestedSamples::MoveTo(const ProblemData& problem, v1::JobReport& report) && {
  const Dataset& data = problem.data;
  *report.mutable_tested() = std::move(samples_);
  report.mutable_id_names()->Assign(data.id_names.begin(), data.id_names.end());
  if (data.id_names.empty()) report.add_id_names(data.lines.empty() ? "sample" : data.line_word);
  for (const CarriedAmount& amount : problem.carried) report.add_state_names(amount.entry_name);
}

}  // namespace solvent
