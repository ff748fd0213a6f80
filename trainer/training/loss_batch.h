#ifndef SOLVENT_TRAINER_TRAINING_LOSS_BATCH_H_
#define SOLVENT_TRAINER_TRAINING_LOSS_BATCH_H_

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "solvent/v1/job_spec.pb.h"
#include "trainer/losses/loss_run.h"
#include "trainer/training/job_solves.h"
#include "trainer/training/known_solutions.h"
#include "trainer/training/warm_starts.h"

namespace solvent {

// The losses of one step's samples. Their questions go to the pool together, round by round.
//
// Known solutions are read only in Finish, once every earlier step has added its own. So they are
// the same however the steps overlap, and a checkpoint needs only their latest state.
class LossBatch {
 public:
  struct Sample {
    TaskPtr task;
    Doubles true_solution;
    // Where its solves start: at its own last one or, without that, at its true optimum's basis.
    WarmStarts::Start start;
    std::string_view true_basis;
    // Otherwise known solutions stand in for its solves.
    bool solved = true;
    LossRun run;
  };

  // Submits the first round.
  LossBatch(std::vector<Sample> samples, const v1::TrainingSpec& training, bool task_changes,
            JobSolves& solves);

  // Starts the next round, if this one has ended and needs no known solutions.
  absl::Status AdvanceIfReady();
  // Runs the remaining rounds, and calls `meanwhile` after it has started each.
  absl::StatusOr<std::vector<LossOutput>> Finish(const KnownSolutions& known,
                                                 absl::FunctionRef<absl::Status()> meanwhile);
  // Adds the step's solutions, if later steps have a use for them.
  void Remember(KnownSolutions& known) const;
  // After Finish: the answer to a sample's first question, or null if it solved nothing.
  const v1::SolveResult* FirstResult(int index) const { return first_results_[index]; }

 private:
  void Submit();
  // Waits for the latest round, and answers the questions that it was for.
  absl::Status Advance(const KnownSolutions& known);
  void Answer(Sample& sample, SolutionList optima, const KnownSolutions& known);

  std::vector<Sample> samples_;
  const v1::TrainingSpec& training_;
  const bool task_changes_;
  JobSolves& solves_;

  // Every round's, since the losses hold on to the solutions.
  std::vector<std::shared_ptr<Ticket>> tickets_;
  // For each item of the latest round. Empty once no solve is outstanding.
  std::vector<int> sample_of_item_;
  std::vector<const v1::SolveResult*> first_results_;
  bool wants_rivals_ = false;
  // The known solutions that fit the one task, once a loss has asked for them.
  std::optional<SolutionList> known_rivals_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TRAINING_LOSS_BATCH_H_
