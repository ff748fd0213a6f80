// Which samples have enough history for their lags, and what a user should know about that history.
#ifndef SOLVENT_TRAINER_SAMPLES_TIME_LAG_CHECKS_H_
#define SOLVENT_TRAINER_SAMPLES_TIME_LAG_CHECKS_H_

#include "absl/status/status.h"
#include "trainer/samples/raw_samples.h"
#include "trainer/samples/time/earlier_values.h"

namespace solvent {

// Takes the samples with too little history out of their splits, if their own costs are known and
// so serve the others, and otherwise refuses them. It notes what the lags count, and what is
// missing.
absl::Status CheckHistory(const EarlierValues& earlier, const TableRequest& request,
                          RawSamples& raw);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_TIME_LAG_CHECKS_H_
