// How a long fit learns that it has to end.
#ifndef SOLVENT_TRAINER_MODELS_STOP_CHECK_H_
#define SOLVENT_TRAINER_MODELS_STOP_CHECK_H_

#include <functional>
#include <stop_token>

#include "absl/status/status.h"
#include "absl/time/time.h"

namespace solvent {

// A fit calls this between steps that each take a fraction of a second. On an error it ends with
// that error, and gives no model.
using StopCheck = std::function<absl::Status()>;

inline absl::Status NeverStop() { return absl::OkStatus(); }

// Gives Cancelled once a stop is requested, and otherwise DeadlineExceeded from the deadline on.
StopCheck StopAt(std::stop_token stop, absl::Time deadline = absl::InfiniteFuture());

// The same for a fit that may begin when the time is up. It has a moment from its first check on,
// which is all that most tables need. For one thread only.
StopCheck StopSoonAfter(std::stop_token stop, absl::Time deadline);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_STOP_CHECK_H_
