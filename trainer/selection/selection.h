#ifndef SOLVENT_TRAINER_SELECTION_SELECTION_H_
#define SOLVENT_TRAINER_SELECTION_SELECTION_H_

#include <optional>
#include <string>
#include <vector>

#include "solvent/v1/stored_model.pb.h"
#include "trainer/training/training_loop.h"

namespace solvent {

// A model that a job has fitted or trained, and how it did.
struct TrainedCandidate {
  // Returns a candidate with no scores yet.
  static TrainedCandidate Named(const std::string& name, v1::StoredModel model);
  // The score that the choice among candidates rests on.
  ValidationScore score() const;
  // Puts the epoch whose weights were kept into the summary, with that epoch's validation score.
  void RecordKeptEpoch(bool relaxed);

  v1::Candidate summary;
  v1::StoredModel model;
  TrainingOutcome outcome;
  // Whether it reached the final choice. The others lost a race, or lost on the relaxation.
  bool finalist = false;
};

// All the candidates of a job, of which exactly one is chosen.
struct Selection {
  // The solver-free ones come first.
  std::vector<TrainedCandidate> candidates;
  // The seconds of training, summed over the candidates.
  v1::Timing effort;
  // Whether the time ran out while candidates were being scored.
  bool out_of_time = false;
  // They are here if the recipe has fitted them anyway.
  std::optional<v1::StoredBaselines> baselines;
};

// Returns the first eligible candidate with the best score, or null if none is eligible.
template <typename Candidates, typename Eligible>
auto* BestCandidate(Candidates&& candidates, Eligible eligible) {
  decltype(candidates.data()) best = nullptr;
  for (auto& candidate : candidates) {
    if (eligible(candidate) && (best == nullptr || candidate.score() < best->score()))
      best = &candidate;
  }
  return best;
}

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_SELECTION_H_
