#include "trainer/service/direct_solves.h"

#include <utility>
#include <vector>

#include "common/milp.h"
#include "common/validation.h"
#include "trainer/solving/job_solves.h"

namespace solvent {
namespace {

absl::StatusOr<v1::Milp> Checked(const TrainerResources& resources, const v1::Milp& milp) {
  SOLVENT_RETURN_IF_ERROR(CheckNonzeros(NonzeroCount(milp), resources.options.limits.max_nonzeros));
  SOLVENT_RETURN_IF_ERROR(Within("milp", ValidateMilp(milp)));
  return milp;
}

TaskPtr TaskOf(v1::Milp milp) {
  v1::Task task;
  *task.mutable_milp() = std::move(milp);
  return Share(std::move(task));
}

// Adds an item for each objective, so that the pool can spread them.
absl::Status AddItems(const TrainerResources& resources, const v1::ProgramObjectives& program,
                      const v1::SolveOptions& options, std::vector<WorkItem>& items) {
  SOLVENT_ASSIGN_OR_RETURN(v1::Milp milp, Checked(resources, program.milp()));
  const TaskPtr task = TaskOf(std::move(milp));
  for (int i = 0; i < program.objectives_size(); ++i) {
    const absl::Status valid =
        ValidateObjective(program.objectives(i), VariableCount(task->milp()));
    if (!valid.ok()) return Within(absl::StrCat("objectives[", i, "]"), valid);
    *items.emplace_back(task, options).objectives.Add() = program.objectives(i);
  }
  return absl::OkStatus();
}

// The items have one objective each.
absl::StatusOr<v1::SolveManyResponse> SolveItems(TrainerResources& resources,
                                                 std::vector<WorkItem> items, Abandoned abandoned) {
  PoolLane lane(*resources.pool, "a client's solves", {});
  for (const WorkItem& item : items) {
    SOLVENT_RETURN_IF_ERROR(CheckOptionsSuit(item.task->milp(), item.options));
    if (!item.task->oracle().empty() && !item.objectives[0].incumbent().empty())
      return BadInput(
          "an oracle takes no incumbent, since nothing could check that it is feasible");
    SOLVENT_RETURN_IF_ERROR(lane.AwaitWorker(item.task->oracle()));
  }
  const std::shared_ptr<Ticket> ticket = lane.Submit(std::move(items), Urgency::kNow);
  SOLVENT_RETURN_IF_ERROR(AwaitAnswers(lane, *ticket, abandoned));
  v1::SolveManyResponse response;
  for (Ticket::Entry& entry : ticket->entries)
    *response.add_results() = std::move(*entry.result.mutable_results(0));
  return response;
}

}  // namespace

absl::StatusOr<v1::SolveResponse> SolveOne(TrainerResources& resources,
                                           const v1::SolveRequest& request, Abandoned abandoned) {
  SOLVENT_RETURN_IF_ERROR(ValidateSolveOptions(request.options()));
  ModelFile file;
  if (request.has_file()) {
    SOLVENT_ASSIGN_OR_RETURN(file, resources.uploads.ReadModel(request.file()));
  } else {
    SOLVENT_ASSIGN_OR_RETURN(file.milp, Checked(resources, request.milp()));
  }
  if (file.sense_is_lost)
    file.notes.push_back(request.file().name() +
                         " does not say whether to maximize, so it is minimized");
  WorkItem item{TaskOf(std::move(file.milp)), request.options()};
  const v1::Milp& milp = item.task->milp();
  AddObjective(View(milp.objective()), View(request.incumbent()), item);
  item.objectives[0].set_basis(request.basis());
  SOLVENT_RETURN_IF_ERROR(ValidateObjective(item.objectives[0], VariableCount(milp)));
  SOLVENT_ASSIGN_OR_RETURN(const v1::SolveManyResponse solved,
                           SolveItems(resources, {item}, abandoned));
  v1::SolveResponse response;
  response.mutable_notes()->Assign(file.notes.begin(), file.notes.end());
  *response.mutable_result() = solved.results(0);
  for (int j = 0; j < VariableCount(milp); ++j) response.add_variable_names(VariableName(milp, j));
  return response;
}

absl::StatusOr<v1::SolveManyResponse> SolveAll(TrainerResources& resources,
                                               const v1::SolveManyRequest& request,
                                               Abandoned abandoned) {
  SOLVENT_RETURN_IF_ERROR(ValidateSolveOptions(request.options()));
  std::vector<WorkItem> items;
  for (int i = 0; i < request.programs_size(); ++i) {
    SOLVENT_RETURN_IF_ERROR(
        Within(absl::StrCat("programs[", i, "]"),
               AddItems(resources, request.programs(i), request.options(), items)));
  }
  return SolveItems(resources, std::move(items), abandoned);
}

}  // namespace solvent
