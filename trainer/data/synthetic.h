#ifndef SOLVENT_TRAINER_DATA_SYNTHETIC_H_
#define SOLVENT_TRAINER_DATA_SYNTHETIC_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "solvent/v1/synthetic.pb.h"
#include "trainer/data/dataset.h"
#include "trainer/problems/task_family.h"

namespace solvent {

// Fills in the spec's defaults, checks it, and generates data for the family's costs.
absl::StatusOr<Dataset> MakeSyntheticData(v1::SyntheticData& spec, const TaskFamily& family,
                                          std::uint64_t seed, std::int64_t max_values);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_DATA_SYNTHETIC_H_
