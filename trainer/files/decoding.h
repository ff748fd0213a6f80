// Undoes how a file was saved: its compression, and the encoding of its text.
#ifndef SOLVENT_TRAINER_FILES_DECODING_H_
#define SOLVENT_TRAINER_FILES_DECODING_H_

#include <cstdint>
#include <limits>
#include <string>

#include "absl/status/statusor.h"
#include "trainer/files/memory_budget.h"

namespace solvent {

// The most bytes that a file may expand to.
struct SizeLimit {
  absl::Status Check(double expanded_bytes) const;

  std::int64_t megabytes = std::numeric_limits<std::int32_t>::max();
  // The name of the trainer's flag that sets the limit. A refusal mentions it.
  std::string flag;
};

// Expands the bytes if they begin as a gzip file does, and otherwise returns them as they are.
absl::StatusOr<std::string> Decompress(std::string bytes, const SizeLimit& limit,
                                       MemoryBudget& budget);

// Converts text from `encoding`, which may be any that iconv knows, spelled as it or Python does.
// If `encoding` is empty, the bytes are returned as they are.
absl::StatusOr<std::string> ToUtf8(std::string bytes, const std::string& encoding,
                                   const SizeLimit& limit, MemoryBudget& budget);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_FILES_DECODING_H_
