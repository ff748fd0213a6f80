#ifndef SOLVENT_TRAINER_FILES_RESOURCE_LIMITS_H_
#define SOLVENT_TRAINER_FILES_RESOURCE_LIMITS_H_

#include <cstdint>

#include "absl/status/status.h"
#include "common/status_macros.h"

namespace solvent {

// What a client may ask of a trainer. Each limit is set by the flag of the same name.
struct ResourceLimits {
  std::int64_t max_upload_mb = 2048;
  std::int64_t max_model_file_mb = 512;
  // The memory that a file may take once it is read, however small it is. See MemoryBudget.
  std::int64_t max_expanded_mb = 640;
  // This counts the nonzeros of one task's constraints.
  std::int64_t max_nonzeros = 20'000'000;
  std::int64_t max_parameters = 20'000'000;
  // This counts the numbers in a data set, or in the steps that are in flight at once.
  std::int64_t max_data_values = 500'000'000;
  std::int64_t max_queued_jobs = 1000;
};

inline absl::Status CheckNonzeros(std::int64_t nonzeros, std::int64_t limit) {
  if (nonzeros <= limit) return absl::OkStatus();
  return BadInput("a task has ", nonzeros, " nonzeros; the trainer's --max-nonzeros is ", limit);
}

inline absl::Status CheckParameterCount(std::int64_t parameters, std::int64_t limit) {
  if (parameters <= limit) return absl::OkStatus();
  return BadInput("the network would have ", parameters,
                  " parameters; the trainer's --max-parameters is ", limit);
}

}  // namespace solvent

#endif  // SOLVENT_TRAINER_FILES_RESOURCE_LIMITS_H_
