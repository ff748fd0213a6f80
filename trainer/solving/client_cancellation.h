// Ends the work of a call once its client has hung up.
#ifndef SOLVENT_TRAINER_SOLVING_CLIENT_CANCELLATION_H_
#define SOLVENT_TRAINER_SOLVING_CLIENT_CANCELLATION_H_

#include <stop_token>
#include <thread>

#include "absl/functional/function_ref.h"
#include "trainer/pool/solver_pool.h"

namespace solvent {

// Says whether the caller has gone. Any thread may call it.
using Abandoned = absl::FunctionRef<bool()>;

// Waits for solves whose results go to the caller, who may be given infeasible, unbounded or a
// limit. A result that is invalid or failed is an error.
absl::Status AwaitAnswers(PoolLane& lane, Ticket& ticket, Abandoned abandoned);

// Requests a stop soon after the caller has gone. It costs a thread, so it is for long calls.
class StopOnHangUp {
 public:
  explicit StopOnHangUp(Abandoned abandoned);
  std::stop_token token() const { return stop_.get_token(); }

 private:
  std::stop_source stop_;
  std::jthread watcher_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SOLVING_CLIENT_CANCELLATION_H_
