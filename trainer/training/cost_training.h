#ifndef SOLVENT_TRAINER_TRAINING_COST_TRAINING_H_
#define SOLVENT_TRAINER_TRAINING_COST_TRAINING_H_

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

#include "trainer/evaluation/scoring.h"
#include "trainer/losses/loss.h"
#include "trainer/models/distribution/planning.h"
#include "trainer/training/loop_settings.h"

namespace solvent {

// How one cost model is trained.
struct CostTraining {
  // About how many solves the loss asks for in one pass over one sample.
  double SolvesPerSample() const { return loss->Solves(tasks->varies()); }

  // How many solves an epoch takes, with those of its validation.
  double SolvesInEpoch() const {
    const double new_optima = SolvesPerSample() > 0 && tasks->draws() ? 1 : 0;
    return static_cast<double>(train.size()) * (SolvesPerSample() + new_optima) +
           static_cast<double>(validation.size());
  }

  // The most samples whose solves the loop can have in the pool at once.
  std::int64_t SamplesInFlight() const {
    return std::min<std::int64_t>(loop.batch_size, std::ssize(train)) * (loop.staleness + 1);
  }

  std::int64_t StepsPerEpoch() const { return loop.StepsPerEpoch(std::ssize(train)); }

  // What the network's outputs for some cases make of them.
  Outlook OutlookOf(const Dataset& data, std::span<const Case> cases, Predictions outputs) const {
    if (scenarios == nullptr) return Outlook::Certain(std::move(outputs));
    Outlook outlook = scenarios->Foresee(data, cases);
    if (outlook.stance) Tune(outputs, *outlook.stance);
    return outlook;
  }

  // The samples to train on, and those that each epoch is validated on.
  std::vector<int> train;
  std::vector<int> validation;
  // For a network that corrects an average: the forecasts of those samples, by models that were not
  // fitted to them. If it is null, the average itself forecasts them.
  std::shared_ptr<const CostModel> start;
  // For a network that tunes scenarios: those samples' scenarios, which have a stance.
  std::shared_ptr<const Policy> scenarios;
  // The seed keys the order of the samples, their tasks, and the loss's noise.
  std::uint64_t seed = 0;
  LoopSettings loop;
  // The tasks to train on. Validation always takes the problem's own source.
  TaskSourcePtr tasks;
  std::shared_ptr<const Loss> loss;
  // The options of the loss's solves and of their true optima.
  v1::SolveOptions solves;
  // The share of the samples whose objectives are solved. Known solutions stand in for the others.
  double solve_ratio = 1;
  ScoringSolves validation_solves;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TRAINING_COST_TRAINING_H_
