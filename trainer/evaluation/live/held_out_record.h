#ifndef SOLVENT_TRAINER_EVALUATION_LIVE_HELD_OUT_RECORD_H_
#define SOLVENT_TRAINER_EVALUATION_LIVE_HELD_OUT_RECORD_H_

#include <optional>
#include <span>

#include "solvent/v1/monitoring.pb.h"
#include "trainer/models/cost_model.h"

namespace solvent {

// With fewer samples than this on either side, chance and change cannot be told apart.
inline constexpr size_t kFewestWatched = 20;

// Sums up the forecasts of some held-out samples, oldest first, each by a model that had not been
// fitted to it. It returns nothing if they are too few. The record has no regret yet.
std::optional<v1::HeldOutRecord> RecordHeldOut(const Dataset& data, std::span<const int> samples,
                                               const Predictions& forecasts);

// Sets the record's level and features to those of the data's training and validation samples.
void RecordFittedLevels(const Dataset& data, v1::HeldOutRecord& record);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_EVALUATION_LIVE_HELD_OUT_RECORD_H_
