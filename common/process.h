// What each of the programs does for its process as a whole.
#ifndef SOLVENT_COMMON_PROCESS_H_
#define SOLVENT_COMMON_PROCESS_H_

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/time/time.h"

namespace solvent {

inline constexpr int kBadInputExitCode = 2;

std::string_view Version();

// Call first in main, before any thread starts: it blocks the stop signals so that
// WaitForStopSignal can take them. Without `verbose`, nothing is logged.
void InitializeProcess(bool verbose);

// Whether SIGINT or SIGTERM arrived in time.
bool WaitForStopSignal(absl::Duration timeout = absl::InfiniteDuration());

// The lesser of the affinity mask and the container's CPU quota, at least 1.
int AvailableCpus();

// Users' text with its control characters spelled out, so that it cannot steer a terminal.
std::string Printable(std::string_view text);

// Prints a failure, and gives 0, kBadInputExitCode or 1.
int ExitCodeFor(std::string_view program, const absl::Status& status);

}  // namespace solvent

#endif  // SOLVENT_COMMON_PROCESS_H_
