#ifndef SOLVENT_TRAINER_SELECTION_NETWORKS_H_
#define SOLVENT_TRAINER_SELECTION_NETWORKS_H_

#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "trainer/selection/averaging/point_forecast.h"
#include "trainer/selection/parallel_trainer.h"
#include "trainer/selection/scenarios/scenario_candidate.h"

namespace solvent {

struct TrainedNetworks {
  // One for each of NetworksToTrain.
  std::vector<TrainedCandidate> candidates;
  // The one that did best on the stopping samples.
  size_t best = 0;
};

// Trains a job's networks for decisions. Corrections learn from the errors of held-out forecasts. A
// forecaster's errors on the samples that it was fitted to are smaller, and unlike those in use.
class NetworkTrainer {
 public:
  // `point` is null where the data holds decisions. With `scenarios`, which must be on trial, the
  // networks tune those. All the arguments must outlive this.
  NetworkTrainer(const RecipeContext& job, const HeldOut& samples, const PointForecast* point,
                 const ScenarioCandidate* scenarios = nullptr);

  absl::StatusOr<TrainedNetworks> TrainAll();
  // Returns a trained network as it decides held-out samples. The candidate must outlive it.
  std::unique_ptr<Policy> OnTrial(const TrainedCandidate& network) const;
  // The best goes on briefly with the samples that it has not learned from, which are the latest.
  // Its rate falls to zero, which also settles the noise of the steps before.
  absl::Status Finish(TrainedNetworks& networks);

  // Gives a network its first weights again.
  void Undo(TrainedNetworks& networks, size_t index) const;

  bool tunes_scenarios() const { return scenarios_ != nullptr; }
  const v1::Timing& effort() const { return trainer_.effort(); }

 private:
  // Whether a network is kept only if it beats the forecast that it corrects.
  bool MustBeatStart() const;
  // Solves these optima once, which candidates side by side would otherwise each solve.
  absl::Status ShareOptimaOf(std::span<const Case> cases) const;
  // Returns nothing if there is no time to score it.
  absl::StatusOr<std::optional<ValidationScore>> ScoreOfStart(std::span<const Case> cases) const;
  TrainedCandidate Untrained(const NetworkPlan& plan) const;
  TrainedCandidate Untuned(const NetworkPlan& plan) const;

  const RecipeContext& job_;
  const HeldOut& samples_;
  const PointForecast* const point_;
  const ScenarioCandidate* const scenarios_;
  const std::vector<NetworkPlan> plans_;
  CostTraining training_;
  ParallelTrainer trainer_;
};

// What TrainAll and Finish take.
ExpectedWork NetworksWork(const Dataset& data, const SearchSpace& space, const HeldOut& samples,
                          const v1::SolveStrategy& strategy);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_NETWORKS_H_
