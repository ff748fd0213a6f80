#ifndef SOLVENT_TRAINER_TRAINING_RESOURCE_LIMITS_H_
#define SOLVENT_TRAINER_TRAINING_RESOURCE_LIMITS_H_

#include <cstdint>

namespace solvent {

// What a client may ask of a trainer. Each is the flag of the same name.
struct ResourceLimits {
  std::int64_t max_upload_mb = 2048;
  std::int64_t max_model_file_mb = 512;
  // In one task.
  std::int64_t max_nonzeros = 10'000'000;
  std::int64_t max_parameters = 20'000'000;
  // Numbers in a data set, or in the steps that are in flight at once.
  std::int64_t max_data_values = 500'000'000;
  std::int64_t max_queued_jobs = 1000;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TRAINING_RESOURCE_LIMITS_H_
