#include "trainer/kinds/cost/task_fit.h"

#include <algorithm>
#include <initializer_list>
#include <string_view>
#include <utility>

#include "common/quadratic.h"
#include "common/validation.h"
#include "trainer/samples/uncertainty.h"
#include "trainer/tasks/task_entries.h"

namespace solvent {

absl::Status CheckSuitsOracle(const v1::CostPrediction& job,
                              std::span<const NamedProgram> programs) {
  const v1::Milp& milp = programs.front().milp;
  if (!milp.has_oracle()) return absl::OkStatus();
  const v1::ModelFiles& models = job.models();
  for (const auto& [is_asked, why] : std::initializer_list<std::pair<bool, std::string_view>>{
           {!job.table_options().uncertain_columns().empty(),
            "`uncertain_columns` copies a task's rows for each scenario"},
           {!models.recourse().empty(),
            "`recourse` solves what is left of a task once some variables are fixed"},
           {!models.carry().empty(), "`carry` joins the tasks of several periods into one"},
           {job.risk().has_cvar(), "`cvar` adds a row to the task for each scenario"},
           {models.variation().ByteSizeLong() > 0, "models.variation changes a task's matrix"},
           {job.method() == v1::METHOD_EXPLICIT,
            "the explicit `method` shows a task's matrix to a GNN"},
           {job.training().has_solve_ratio() && job.training().solve_ratio() < 1,
            "solve_ratio checks known solutions against a task's rows"}}) {
    if (is_asked)
      return BadInput(why, ", and the oracle ", Quote(milp.oracle().name()), " has no matrix");
  }
  for (const v1::SolveOptions* options :
       {&job.training().solves(), &job.evaluation().solves(), &job.evaluation().decisions()})
    SOLVENT_RETURN_IF_ERROR(CheckOptionsSuit(milp, *options));
  return absl::OkStatus();
}

absl::Status CheckOracleTasks(const UserTasks& tasks, const TableSamples& samples) {
  const auto is_oracle = [](const NamedTask& one) { return !one.task->oracle().empty(); };
  const auto oracle = std::ranges::find_if(tasks.listed, is_oracle);
  if (oracle == tasks.listed.end()) return absl::OkStatus();
  if (tasks.listed.size() > 1)
    return BadInput(oracle->name,
                    " is an oracle, and must be the only task; its data can differ by sample");
  for (const TaskPtr& task : tasks.own.tasks)
    SOLVENT_RETURN_IF_ERROR(Within(samples.data.file_name, ValidateMilp(task->milp())));
  const EntryFinder finder(oracle->task->milp());
  for (const v1::FeatureColumn& column : samples.data.schema.columns()) {
    const auto sets_it = [&](const EntryColumn& entry) {
      return FoldName(entry.name) == "rhs_" + FoldName(column.name());
    };
    if (!finder.HasRow(column.name()) || std::ranges::any_of(samples.entries, sets_it)) continue;
    return BadInput(samples.data.file_name, ": column ", Quote(column.name()),
                    " is a feature, and would ",
                    "not reach the oracle's data of that name; add a column rhs:", column.name());
  }
  return absl::OkStatus();
}

absl::Status CheckTailIsLinear(const ProblemData& problem) {
  if (problem.aims.tail_weight == 0 || problem.uncertainty == nullptr) return absl::OkStatus();
  for (const Uncertainty::Origin& origin : problem.uncertainty->origins()) {
    const v1::Milp& milp = origin.listed.task->milp();
    int curved = -1;
    ForEachProduct(milp, [&](int i, int j, double) {
      if (curved < 0 && origin.stages.is_recourse[i]) curved = i;
      if (curved < 0 && origin.stages.is_recourse[j]) curved = j;
    });
    if (curved < 0) continue;
    return BadInput(
        "`cvar` bounds each scenario's loss by a row, which the quadratic term of the recourse "
        "variable ",
        Quote(VariableName(milp, curved)), " would make quadratic; replace that term by chords");
  }
  return absl::OkStatus();
}

}  // namespace solvent
