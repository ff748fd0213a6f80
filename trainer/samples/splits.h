#ifndef SOLVENT_TRAINER_SAMPLES_SPLITS_H_
#define SOLVENT_TRAINER_SAMPLES_SPLITS_H_

#include <vector>

#include "absl/status/statusor.h"
#include "trainer/samples/raw_samples.h"

namespace solvent {

// Indices of samples, by their use. There are always some in `train`.
struct SampleSplit {
  std::vector<int> train;
  std::vector<int> validation;
  std::vector<int> test;
};

// Splits for a period of a backtest or for no test, if the request says so. Otherwise it splits by
// the column `split` or, without one, 80/10/10 in the samples' order.
absl::StatusOr<SampleSplit> SplitSamples(const RawSamples& raw, const TableRequest& request,
                                         Diagnostics& notes);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_SPLITS_H_
