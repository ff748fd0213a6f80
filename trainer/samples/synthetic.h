#ifndef SOLVENT_TRAINER_SAMPLES_SYNTHETIC_H_
#define SOLVENT_TRAINER_SAMPLES_SYNTHETIC_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "solvent/v1/synthetic.pb.h"
#include "trainer/samples/dataset.h"

namespace solvent {

// Fills in the spec's defaults, checks it, and generates data for some costs. Each cost is
// multiplied by its entry of `scales`, which may be empty.
absl::StatusOr<Dataset> MakeSyntheticData(v1::SyntheticData& spec,
                                          const std::vector<std::string>& cost_names,
                                          Doubles scales, std::uint64_t seed,
                                          std::int64_t max_values);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_SYNTHETIC_H_
