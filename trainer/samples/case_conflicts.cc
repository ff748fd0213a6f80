#include "trainer/samples/case_conflicts.h"

#include <algorithm>

#include "trainer/samples/uncertainty.h"
#include "trainer/tasks/conflict.h"
#include "trainer/tasks/feasibility.h"

namespace solvent {
namespace {

// Returns the listed task that has a case's variables and rows, or null if that cannot be told.
const v1::Milp* FileOf(const TaskSource& tasks, const Case& where) {
  const auto listed = std::ranges::find(tasks.listed(), where.task, &NamedTask::task);
  if (listed != tasks.listed().end()) return &listed->task->milp();
  if (tasks.own_tasks().empty() && tasks.listed().size() > 1) return nullptr;
  const v1::Milp& file = tasks.OriginOf(where.sample).task->milp();
  const v1::Milp& milp = where.task->milp();
  return VariableCount(file) == VariableCount(milp) && RowCount(file) == RowCount(milp) ? &file
                                                                                        : nullptr;
}

}  // namespace

std::string DescribeConflict(const ProblemData& problem, const Case& where, const v1::Milp& milp) {
  const v1::Milp* file = FileOf(*problem.tasks, where);
  return file != nullptr ? DescribeConflict(milp, *file) : std::string(kUnnamedConflict);
}

std::string DescribePredictedConflict(const ProblemData& problem, const Case& where,
                                      std::span<const Doubles> scenarios) {
  for (const Doubles scenario : scenarios) {
    const Program program = ProgramToDecide(problem, where, scenario);
    if (scenarios.size() == 1 || RelaxationIsInfeasible(program.task->milp()))
      return DescribeConflict(problem, where, program.task->milp());
  }
  return absl::StrCat(kUnnamedConflict, " in every scenario at once");
}

std::string NameBreach(const ProblemData& problem, const Case& where, Doubles decision) {
  const Uncertainty::Origin& origin = problem.uncertainty->OriginOf(*problem.tasks, where);
  return NameBreach(TrueProgram(problem, where).task->milp(), origin.listed.task->milp(),
                    origin.stages, decision);
}

}  // namespace solvent
