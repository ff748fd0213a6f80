#ifndef SOLVENT_TRAINER_SAMPLES_SPLITS_H_
#define SOLVENT_TRAINER_SAMPLES_SPLITS_H_

#include <vector>

#include "absl/status/statusor.h"
#include "trainer/samples/raw_samples.h"

namespace solvent {

// Indices of samples, by their use. Only `validation` may be empty.
struct SampleSplit {
  std::vector<int> train;
  std::vector<int> validation;
  std::vector<int> test;
};

// Splits by the column `split` or, without one, 80/10/10 in the samples' order. It leaves out `gap`
// samples before the validation samples, and as many before the test samples.
absl::StatusOr<SampleSplit> SplitSamples(const RawSamples& raw, int gap, Diagnostics& notes);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_SPLITS_H_
