// Runs a library that cannot be relied on to stop in a process of its own, which can be killed.
#ifndef SOLVENT_COMMON_CHILD_PROCESS_H_
#define SOLVENT_COMMON_CHILD_PROCESS_H_

#include <cstddef>
#include <span>
#include <type_traits>

#include "absl/functional/function_ref.h"

namespace solvent {

// Zeroed memory in which a child's writes reach its parent.
class SharedMemory {
 public:
  explicit SharedMemory(size_t bytes);
  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;
  ~SharedMemory();

  template <typename T>
  std::span<T> As() const {
    static_assert(std::is_trivially_copyable_v<T>);
    return {static_cast<T*>(data_), bytes_ / sizeof(T)};
  }

 private:
  size_t bytes_;
  void* data_;
};

// Calls `work` in a copy of this process, and kills that as soon as `interrupted` is true. The
// copy has only the calling thread, so `work` must take no lock that another may hold; allocating
// is safe. Returns whether `work` returned.
bool RunInChild(absl::FunctionRef<bool()> interrupted, absl::FunctionRef<void()> work);

// For a child: ends it unless it calls this again within so many seconds of its own CPU time.
void EndUnlessCalledAgainWithin(double seconds);

}  // namespace solvent

#endif  // SOLVENT_COMMON_CHILD_PROCESS_H_
