#include "common/allocator.h"

#include <jemalloc/jemalloc.h>

#include <cstdint>
#include <string>

// jemalloc reads this at start-up. By default it unmaps each block of 8 MiB or more once it is
// free, so every step on large graphs would fault its tensors in again.
const char* malloc_conf = "oversize_threshold:0";

namespace solvent {

void KeepFreedBlocksMapped() {
#ifndef __SANITIZE_ADDRESS__
  // jemalloc 5.3 makes its first arena before it applies the option above.
  size_t never = SIZE_MAX;
  mallctl("arena.0.oversize_threshold", nullptr, nullptr, &never, sizeof never);
#endif
}

void ReleaseFreeMemory() {
#ifndef __SANITIZE_ADDRESS__
  const std::string purge = "arena." + std::to_string(MALLCTL_ARENAS_ALL) + ".purge";
  mallctl(purge.c_str(), nullptr, nullptr, nullptr, 0);
#endif
}

}  // namespace solvent
