#ifndef SOLVENT_TRAINER_SELECTION_SELECTION_H_
#define SOLVENT_TRAINER_SELECTION_SELECTION_H_

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "solvent/v1/stored_model.pb.h"
#include "trainer/evaluation/regret.h"
#include "trainer/selection/scenarios/rival.h"
#include "trainer/training/training_loop.h"

namespace solvent {

// A model that a job has fitted or trained, and how it did.
struct TrainedCandidate {
  // Returns a candidate with no scores yet.
  static TrainedCandidate Named(const std::string& name, v1::StoredModel model);
  // The score of the epoch whose weights were kept, on the samples that chose that epoch.
  ValidationScore stopping_score() const;
  // Puts that epoch into the summary and, where the data holds decisions, its score too.
  void RecordKeptEpoch();

  v1::Candidate summary;
  v1::StoredModel model;
  TrainingOutcome outcome;
};

// All the candidates of a job.
struct Selection {
  // Two candidates that are both tested, to say whether the second's refinement helps. One of them
  // is the chosen one.
  struct Contest {
    size_t point_forecast;
    size_t refined;
  };

  // Returns the new candidate's index.
  size_t Add(TrainedCandidate candidate);

  std::vector<TrainedCandidate> candidates;
  size_t chosen = 0;
  std::optional<Contest> contest;
  // Scenarios, and the same after tuning. Both are tested too.
  std::optional<std::pair<size_t, size_t>> tuning;
  // The seconds of training, summed over the candidates.
  v1::Timing effort;
  // Whether the time ran out while candidates were being scored.
  bool out_of_time = false;
  // They are here if the recipe has fitted them anyway.
  std::optional<v1::StoredBaselines> baselines;
  // The same for the held-out samples' forecasts: by the baselines, and by the mixture of least
  // error.
  std::optional<BaselineForecasts> held_out;
  std::shared_ptr<const ForecastTable> held_out_forecast;
  // The chosen policy's on the latest of them. It is empty unless they were decided exactly.
  std::vector<CaseRegret> held_out_regrets;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_SELECTION_H_
