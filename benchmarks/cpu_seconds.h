#ifndef SOLVENT_BENCHMARKS_CPU_SECONDS_H_
#define SOLVENT_BENCHMARKS_CPU_SECONDS_H_

#include <sys/resource.h>

#include "absl/time/time.h"

namespace solvent {

// Of this process and of its children that have ended, since HiGHS runs in those.
inline double CpuSeconds() {
  absl::Duration total;
  for (const int who : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
    rusage usage{};
    getrusage(who, &usage);
    total += absl::DurationFromTimeval(usage.ru_utime) + absl::DurationFromTimeval(usage.ru_stime);
  }
  return absl::ToDoubleSeconds(total);
}

}  // namespace solvent

#endif  // SOLVENT_BENCHMARKS_CPU_SECONDS_H_
