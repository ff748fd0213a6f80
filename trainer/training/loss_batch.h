#ifndef SOLVENT_TRAINER_TRAINING_LOSS_BATCH_H_
#define SOLVENT_TRAINER_TRAINING_LOSS_BATCH_H_

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "solvent/v1/solve.pb.h"
#include "trainer/losses/loss_run.h"
#include "trainer/solving/job_solves.h"
#include "trainer/solving/known_solutions.h"
#include "trainer/solving/warm_starts.h"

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
    // Whether its objectives are solved. If not, known solutions stand in for the solves.
    bool solved = true;
    LossRun run;
  };

  // Submits the first round. The options must outlive this.
  LossBatch(std::vector<Sample> samples, const v1::SolveOptions& options, bool task_changes,
            JobSolves& solves);

  // Starts the next round, if this one has ended and needs no known solutions.
  absl::Status AdvanceIfReady();
  // Runs the remaining rounds, and calls `meanwhile` after it has started each.
  absl::StatusOr<std::vector<LossOutput>> Finish(const KnownSolutions& known,
                                                 absl::FunctionRef<absl::Status()> meanwhile);
  // Adds the step's solutions to `known`, if its loss drew on them or `as_stand_ins` is set.
  void Remember(KnownSolutions& known, bool as_stand_ins = false) const;
  // Once Finish has returned, this is a sample's first solve, or null if it had none.
  const v1::SolveResult* FirstResult(int index) const { return first_results_[index]; }

 private:
  void Submit();
  // Waits for the latest round, and answers the questions that it was for.
  absl::Status Advance(const KnownSolutions& known);
  void Answer(Sample& sample, SolutionList optima, const KnownSolutions& known);

  std::vector<Sample> samples_;
  const v1::SolveOptions& options_;
  const bool task_changes_;
  JobSolves& solves_;

  // The tickets of all rounds are kept, since the losses hold on to the solutions in them.
  std::vector<std::shared_ptr<Ticket>> tickets_;
  // The sample that each item of the latest round is for. It is empty once no solve is outstanding.
  std::vector<int> sample_of_item_;
  std::vector<const v1::SolveResult*> first_results_;
  bool wants_solution_pool_ = false;
  // The known solutions that fit the one task, once a loss has asked for them.
  std::optional<SolutionList> known_pool_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TRAINING_LOSS_BATCH_H_
