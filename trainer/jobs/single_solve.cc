#include "trainer/jobs/single_solve.h"

#include <utility>

#include "absl/time/clock.h"
#include "common/validation.h"
#include "trainer/problems/building.h"

namespace solvent {
namespace {

absl::StatusOr<v1::Milp> ProgramOf(const Workshop& workshop, const v1::SolveRequest& request) {
  if (request.has_file()) return workshop.uploads.ReadProgram(request.file());
  SOLVENT_RETURN_IF_ERROR(
      CheckNonzeros(request.milp().matrix().values_size(), workshop.options.limits.max_nonzeros));
  SOLVENT_RETURN_IF_ERROR(Within("milp", ValidateMilp(request.milp())));
  return request.milp();
}

}  // namespace

absl::StatusOr<v1::SolveResponse> SolveOne(Workshop& workshop, const v1::SolveRequest& request,
                                           absl::FunctionRef<bool()> abandoned) {
  SOLVENT_RETURN_IF_ERROR(ValidateSolveOptions(request.options()));
  v1::Task task;
  SOLVENT_ASSIGN_OR_RETURN(*task.mutable_milp(), ProgramOf(workshop, request));
  WorkItem item{Share(std::move(task)), request.options()};
  const v1::Milp& milp = item.task->milp();
  AddObjective(View(milp.objective()), View(request.incumbent()), item);
  SOLVENT_RETURN_IF_ERROR(ValidateObjective(item.objectives[0], VariableCount(milp)));
  SOLVENT_RETURN_IF_ERROR(workshop.pool->AwaitWorker());

  PoolLane lane(*workshop.pool, "a single solve", {});
  const std::shared_ptr<Ticket> ticket = lane.Submit({item}, Urgency::kNow);
  absl::Status status;
  do {
    status = lane.Wait(*ticket, absl::Now() + absl::Milliseconds(50));
  } while (absl::IsDeadlineExceeded(status) && !abandoned());
  SOLVENT_RETURN_IF_ERROR(status);

  v1::SolveResponse response;
  const v1::SolveResult& result = *response.mutable_result() = ticket->entries[0].result.results(0);
  if (result.status() == v1::SOLVE_STATUS_INVALID) return BadInput(result.detail());
  if (result.status() == v1::SOLVE_STATUS_FAILED) return absl::InternalError(result.detail());
  for (int j = 0; j < VariableCount(milp); ++j) response.add_variable_names(VariableName(milp, j));
  return response;
}

}  // namespace solvent
