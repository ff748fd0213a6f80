#include "trainer/solving/client_cancellation.h"

#include "absl/time/clock.h"
#include "common/status_macros.h"

namespace solvent {
namespace {

constexpr absl::Duration kCheckInterval = absl::Milliseconds(50);

}  // namespace

absl::Status AwaitAnswers(PoolLane& lane, Ticket& ticket, Abandoned abandoned) {
  absl::Status status;
  do {
    status = lane.Wait(ticket, absl::Now() + kCheckInterval);
  } while (absl::IsDeadlineExceeded(status) && !abandoned());
  SOLVENT_RETURN_IF_ERROR(status);
  for (const Ticket::Entry& entry : ticket.entries) {
    for (const v1::SolveResult& result : entry.result.results()) {
      if (result.status() == v1::SOLVE_STATUS_INVALID) return BadInput(result.detail());
      if (result.status() == v1::SOLVE_STATUS_FAILED) return absl::InternalError(result.detail());
    }
  }
  return absl::OkStatus();
}

StopOnHangUp::StopOnHangUp(Abandoned abandoned)
    : watcher_([this, abandoned](const std::stop_token& done) {
        while (!done.stop_requested() && !abandoned()) absl::SleepFor(kCheckInterval);
        stop_.request_stop();
      }) {}

}  // namespace solvent
