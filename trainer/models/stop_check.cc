#include "trainer/models/stop_check.h"

#include <algorithm>
#include <utility>

#include "absl/time/clock.h"

namespace solvent {

StopCheck StopAt(std::stop_token stop, absl::Time deadline) {
  return [stop = std::move(stop), deadline] {
    if (stop.stop_requested()) return absl::CancelledError("cancelled");
    return absl::Now() < deadline ? absl::OkStatus()
                                  : absl::DeadlineExceededError("the time for fitting ran out");
  };
}

StopCheck StopSoonAfter(std::stop_token stop, absl::Time deadline) {
  return [stop = std::move(stop), deadline, check = StopCheck()]() mutable {
    constexpr absl::Duration kMoment = absl::Milliseconds(400);
    if (!check) check = StopAt(stop, std::max(deadline, absl::Now() + kMoment));
    return check();
  };
}

}  // namespace solvent
