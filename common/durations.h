#ifndef SOLVENT_COMMON_DURATIONS_H_
#define SOLVENT_COMMON_DURATIONS_H_

#include <string>

#include "absl/strings/str_format.h"

namespace solvent {

// For people: "350 ms", "12.5 s", "14 min" or "2.5 h".
inline std::string RoughDuration(double seconds) {
  if (seconds < 1) return absl::StrFormat("%.3g ms", seconds * 1e3);
  if (seconds < 120) return absl::StrFormat("%.3g s", seconds);
  if (seconds < 7200) return absl::StrFormat("%.0f min", seconds / 60);
  return absl::StrFormat("%.1f h", seconds / 3600);
}

}  // namespace solvent

#endif  // SOLVENT_COMMON_DURATIONS_H_
