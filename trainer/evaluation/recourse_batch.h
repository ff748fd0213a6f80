#ifndef SOLVENT_TRAINER_EVALUATION_RECOURSE_BATCH_H_
#define SOLVENT_TRAINER_EVALUATION_RECOURSE_BATCH_H_

#include <memory>
#include <optional>
#include <vector>

#include "trainer/pool/solver_pool.h"
#include "trainer/tasks/stages.h"

namespace solvent {

// Completes decisions: it fixes their commitments, and solves for the best recourse.
class RecourseBatch {
 public:
  explicit RecourseBatch(v1::SolveOptions options);

  // `outcome` is the task under the numbers that the recourse responds to. `stages` must outlive
  // this.
  void Add(const Program& outcome, const Stages& stages, std::vector<double> decision);

  // The caller waits for the ticket.
  Ticket& Submit(PoolLane& lane);

  // Once it has ended, this returns the decision that was added at an index, with its best
  // recourse. It returns nothing if none was found.
  std::optional<std::vector<double>> Completed(size_t index) const;

  // The loss of such a decision, and its Marginals. The options must ask for duals.
  struct Sensitivity {
    double loss = 0;
    std::vector<double> marginals;
  };
  std::optional<Sensitivity> SensitivityOf(size_t index) const;

 private:
  struct Added {
    const Stages& stages;
    std::vector<double> decision;
    // Whether the commitments break something that no recourse variable has a part in.
    bool is_broken;
    // Its place in the ticket, unless it needs no solve.
    std::optional<size_t> item;
    // It is kept only for duals.
    Program outcome;
  };

  v1::SolveOptions options_;
  std::vector<Added> added_;
  std::vector<WorkItem> items_;
  std::shared_ptr<Ticket> ticket_;
};

// Returns options that give duals: those of the relaxation, where there are integers.
v1::SolveOptions ForDuals(v1::SolveOptions options);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_EVALUATION_RECOURSE_BATCH_H_
