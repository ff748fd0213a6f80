#include "common/allocator.h"

#include <jemalloc/jemalloc.h>

#include <string>

namespace solvent {

void ReleaseFreeMemory() {
#ifndef __SANITIZE_ADDRESS__
  const std::string purge = "arena." + std::to_string(MALLCTL_ARENAS_ALL) + ".purge";
  mallctl(purge.c_str(), nullptr, nullptr, nullptr, 0);
#endif
}

}  // namespace solvent
