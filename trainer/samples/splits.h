#ifndef SOLVENT_TRAINER_SAMPLES_SPLITS_H_
#define SOLVENT_TRAINER_SAMPLES_SPLITS_H_

#include <algorithm>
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

// How many samples are left out before the validation samples, and before the test samples. Costs
// that are not known yet when a sample is decided cannot have been trained on.
inline int GapOf(const v1::TableOptions& options) {
  return std::max(options.time_gap(), options.cost_delay() - 1);
}

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_SPLITS_H_
