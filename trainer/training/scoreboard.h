#ifndef SOLVENT_TRAINER_TRAINING_SCOREBOARD_H_
#define SOLVENT_TRAINER_TRAINING_SCOREBOARD_H_

#include <deque>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "solvent/v1/stored_model.pb.h"
#include "trainer/training/job_context.h"
#include "trainer/training/regret.h"

namespace solvent {

using Predictor = std::function<Predictions(std::span<const Case>)>;

// Both arguments outlive the result.
Predictor PredictorOf(const v1::StoredModel& model, const Dataset& data, Device device);

// Scores several predictors on a stream of cases, with enough in the pool to keep it busy and no
// more in memory.
class Scoreboard {
 public:
  // Hears the regrets of the case at an index, one for each predictor.
  using Listener = std::function<void(size_t index, std::span<const CaseRegret>)>;

  Scoreboard(const Workload& workload, std::vector<Predictor> predictors, JobSolves& solves,
             const JobContext& context);

  // The listener has heard all of the cases once Flush returns.
  absl::Status Add(std::span<const Case> cases, const Listener& listener);
  absl::Status Flush(size_t keep = 0);

 private:
  struct Part {
    Scoring scoring;
    size_t first_index;
    Listener listener;
  };

  const Workload& workload_;
  const std::vector<Predictor> predictors_;
  JobSolves& solves_;
  TrueOptima optima_;
  std::deque<Part> in_flight_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TRAINING_SCOREBOARD_H_
