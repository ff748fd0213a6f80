// Whether a model does on new samples as it did on its held-out ones.
#ifndef SOLVENT_TRAINER_EVALUATION_LIVE_STALENESS_H_
#define SOLVENT_TRAINER_EVALUATION_LIVE_STALENESS_H_

#include <span>

#include "solvent/v1/job.pb.h"
#include "solvent/v1/stored_model.pb.h"
#include "trainer/evaluation/regret.h"
#include "trainer/samples/dataset.h"

namespace solvent {

// Returns each sample's mean regret, or NaN where a decision failed.
std::vector<double> RegretsBySample(std::span<const MeanRegret> by_sample);

// Sets a result's `stale` and `staleness`. The samples are new to the model, and have their true
// costs. `regrets` has one for each of them, or none.
void JudgeStaleness(const v1::StoredModel& model, const Dataset& data, std::span<const int> samples,
                    Doubles regrets, v1::JobResult& result);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_EVALUATION_LIVE_STALENESS_H_
