#include "trainer/evaluation/recourse_batch.h"

#include <utility>

#include "common/quadratic.h"
#include "trainer/solving/job_solves.h"
#include "trainer/tasks/recourse_program.h"
#include "trainer/tasks/scenarios/marginals.h"

namespace solvent {

RecourseBatch::RecourseBatch(v1::SolveOptions options) : options_(std::move(options)) {
  // The tier was chosen for the whole task, which is far harder than what is left of it.
  options_.clear_first_tier();
}

void RecourseBatch::Add(const Program& outcome, const Stages& stages,
                        std::vector<double> decision) {
  const v1::Milp& milp = outcome.task->milp();
  const bool is_broken = BrokenBound(milp, stages, decision) || BrokenRow(milp, stages, decision);
  std::optional<size_t> item;
  if (!is_broken && !stages.recourse.empty()) {
    item = items_.size();
    const Program rest = RecourseProgram(outcome, stages, decision);
    AddObjective(rest.objective, {}, items_.emplace_back(rest.task, options_));
  }
  added_.push_back({stages, std::move(decision), is_broken, item,
                    options_.return_duals() ? outcome : Program()});
}

Ticket& RecourseBatch::Submit(PoolLane& lane) {
  ticket_ = lane.Submit(std::exchange(items_, {}), Urgency::kNow);
  return *ticket_;
}

std::optional<std::vector<double>> RecourseBatch::Completed(size_t index) const {
  const Added& added = added_[index];
  if (added.is_broken) return std::nullopt;
  std::vector<double> completed = added.decision;
  if (!added.item) return completed;
  const Doubles recourse = View(ticket_->entries[*added.item].result.results(0).values());
  if (recourse.empty()) return std::nullopt;
  for (size_t i = 0; i < recourse.size(); ++i) completed[added.stages.recourse[i]] = recourse[i];
  return completed;
}

std::optional<RecourseBatch::Sensitivity> RecourseBatch::SensitivityOf(size_t index) const {
  const Added& added = added_[index];
  const std::optional<std::vector<double>> completed = Completed(index);
  if (!completed) return std::nullopt;
  const v1::Milp& milp = added.outcome.task->milp();
  std::vector<double> duals(RowCount(milp));
  if (added.item) {
    const Doubles own = View(ticket_->entries[*added.item].result.results(0).duals());
    const std::vector<int> rows = RecourseRows(milp, added.stages);
    if (own.size() != rows.size()) return std::nullopt;
    for (size_t i = 0; i < rows.size(); ++i) duals[rows[i]] = own[i];
  }
  return Sensitivity{
      MinimizingSign(milp) * ObjectiveAt(milp, added.outcome.objective, *completed),
      Marginals(added.outcome, added.stages, *completed, duals, /*commitments_were_fixed=*/true)};
}

v1::SolveOptions ForDuals(v1::SolveOptions options) {
  options.set_relax(true);
  options.set_return_duals(true);
  options.clear_first_tier();
  return options;
}

}  // namespace solvent
