#ifndef SOLVENT_TRAINER_FILES_MEMORY_BUDGET_H_
#define SOLVENT_TRAINER_FILES_MEMORY_BUDGET_H_

#include <algorithm>
#include <cstdint>
#include <limits>

#include "absl/status/status.h"
#include "common/status_macros.h"

namespace solvent {

// The memory that a file may take once it is read. A reader counts what the process will hold for
// the file's bytes, cells and terms before it holds them, so a small file that expands hugely is
// refused early. The counts are estimates that depend on the file alone, never on the machine.
class MemoryBudget {
 public:
  // Real files take less than this many times their size, so none is refused just for being large.
  static constexpr int kUsualExpansion = 48;

  // This budget has no limit.
  MemoryBudget() = default;
  MemoryBudget(std::int64_t max_expanded_mb, size_t file_bytes)
      : max_expanded_mb_(max_expanded_mb),
        left_(std::max(static_cast<double>(max_expanded_mb) * (1 << 20),
                       static_cast<double>(file_bytes) * kUsualExpansion)) {}

  double left() const { return left_; }

  // Counts `count` things of `bytes_each`, and refuses if they do not fit.
  absl::Status Hold(size_t count, size_t bytes_each = 1) {
    left_ -= static_cast<double>(count) * static_cast<double>(bytes_each);
    return left_ >= 0 ? absl::OkStatus() : Refusal();
  }

  // Refuses as Hold does, but counts nothing. It is for memory that is soon freed.
  absl::Status CheckRoom(size_t count, size_t bytes_each = 1) const {
    return MemoryBudget(*this).Hold(count, bytes_each);
  }

  absl::Status Refusal() const {
    return BadInput("the file expands to more than the trainer's --max-expanded-mb of ",
                    max_expanded_mb_, " in memory");
  }

 private:
  std::int64_t max_expanded_mb_ = 0;
  double left_ = std::numeric_limits<double>::infinity();
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_FILES_MEMORY_BUDGET_H_
