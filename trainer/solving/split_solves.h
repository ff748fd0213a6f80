#ifndef SOLVENT_TRAINER_SOLVING_SPLIT_SOLVES_H_
#define SOLVENT_TRAINER_SOLVING_SPLIT_SOLVES_H_

#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "trainer/pool/solver_pool.h"
#include "trainer/tasks/scenarios/split_program.h"

namespace solvent {

// Waits for a ticket in whatever way its caller must.
using AwaitTicket = absl::FunctionRef<absl::Status(Ticket&)>;

struct SplitRequest {
  SplitProgram program;
  // The commitments to try first. Without any, the program is solved whole.
  std::vector<double> start;
};

// Solves programs part by part on the pool, all of them round by round together. Each answer
// follows from its request alone, and its work is that of all its solves. Where the method fails,
// as when some commitments leave a part infeasible, the program is solved whole. The options must
// have no limits.
absl::StatusOr<std::vector<v1::SolveResult>> SolveInParts(std::vector<SplitRequest> requests,
                                                          const v1::SolveOptions& options,
                                                          PoolLane& lane, AwaitTicket await);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SOLVING_SPLIT_SOLVES_H_
