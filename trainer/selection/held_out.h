#ifndef SOLVENT_TRAINER_SELECTION_HELD_OUT_H_
#define SOLVENT_TRAINER_SELECTION_HELD_OUT_H_

#include <cstdint>
#include <span>
#include <vector>

#include "solvent/v1/stored_model.pb.h"
#include "trainer/samples/dataset.h"

namespace solvent {

// What each of the folds' held-out samples is used for. Every list is oldest first, and the
// timeline's gap lies before `stopping` and before `judged`.
struct HeldOut {
  std::vector<int> all;
  // The first of them, which were known before the judged ones. They give the weights and scenarios
  // that are judged. Those that are kept then come from all.
  std::vector<int> early;
  // The latest of `early`, on which the forecasters' decisions are scored.
  std::vector<int> weighed;
  // Networks learn from the first of these, and their epoch and settings are chosen on the second.
  std::vector<int> training;
  std::vector<int> stopping;
  // No candidate takes a setting or a weight from these before the choice is made.
  std::vector<int> judged;
};

// The more counted `work` a solve takes, the fewer samples are scored. Those that `earlier` was
// trained on neither stop nor judge a network. It may be null.
HeldOut ShareOutSamples(const Dataset& data, std::int64_t work, const v1::StoredModel* earlier);

// Whether enough samples are new to a model to judge its network by.
bool CanJudge(const v1::StoredModel& earlier, const Dataset& data);

// How many of some samples a predictor is scored on, where a solve takes this much counted work.
size_t AffordableSamples(size_t samples, std::int64_t work);
// Returns the latest so many.
std::vector<int> LatestAffordable(std::span<const int> samples, std::int64_t work);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_HELD_OUT_H_
