#ifndef SOLVENT_TRAINER_EVALUATION_SCOREBOARD_H_
#define SOLVENT_TRAINER_EVALUATION_SCOREBOARD_H_

#include <deque>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "trainer/evaluation/scoring.h"

namespace solvent {

// Scores several models on a stream of cases. It keeps enough solves in the pool to keep the
// workers busy, and no more in memory.
class Scoreboard {
 public:
  // Hears the regrets of the case at an index, one for each model, and the first model's decision.
  using Listener = std::function<void(size_t index, std::span<const CaseRegret>, Doubles decision)>;

  Scoreboard(const ProblemData& problem, const ScoringSolves& options,
             std::vector<std::unique_ptr<Policy>> models, JobSolves& solves);

  const Supervision& supervision() const { return scorer_.supervision(); }

  // The listener has heard all of the cases once Flush returns.
  absl::Status Add(std::span<const Case> cases, const Listener& listener);
  // Waits until no more than `keep` parts are in flight.
  absl::Status Flush(size_t keep = 0);

 private:
  struct Part {
    PolicyRun::Batch batch;
    size_t first_index;
    Listener listener;
  };

  const Dataset& data_;
  const std::vector<std::unique_ptr<Policy>> models_;
  JobSolves& solves_;
  PolicyRun scorer_;
  std::deque<Part> in_flight_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_EVALUATION_SCOREBOARD_H_
