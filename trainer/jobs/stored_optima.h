#ifndef SOLVENT_TRAINER_JOBS_STORED_OPTIMA_H_
#define SOLVENT_TRAINER_JOBS_STORED_OPTIMA_H_

#include <memory>

#include "absl/status/statusor.h"
#include "common/files.h"
#include "trainer/solving/optimum_caches.h"

namespace solvent {

// Keeps optima in a SQLite file of their own, which drops the oldest once it passes `max_bytes`.
absl::StatusOr<std::unique_ptr<OptimumStore>> OpenOptimumStore(const Path& path,
                                                               std::int64_t max_bytes);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_JOBS_STORED_OPTIMA_H_
