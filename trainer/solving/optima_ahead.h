#ifndef SOLVENT_TRAINER_SOLVING_OPTIMA_AHEAD_H_
#define SOLVENT_TRAINER_SOLVING_OPTIMA_AHEAD_H_

#include <deque>
#include <span>

#include "absl/status/status.h"
#include "trainer/solving/true_optima.h"

namespace solvent {

// Solves true optima before they are needed, in the time that the lane's other solves leave, and
// puts them among the job's shared optima. Only so many are in flight as fit a bounded memory.
class OptimaAhead {
 public:
  // The problem and the solves must outlive this.
  OptimaAhead(const ProblemData& problem, const v1::SolveOptions& options, JobSolves& solves)
      : solves_(solves), optima_(problem, options, solves, /*remember=*/false) {}

  void Add(std::span<const Case> cases);

  // Waits for all that were added.
  absl::Status Await();

 private:
  void StartWhatFits();

  JobSolves& solves_;
  TrueOptima optima_;
  std::deque<Case> waiting_;
  std::deque<ReferenceRequest> started_;
};

// How many cases to take at a time, if each holds that many objectives or points of this task.
// Twice as many keep the pool busy.
size_t CasesAtOnce(const SharedTask& task, size_t vectors_each, int pool_threads);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SOLVING_OPTIMA_AHEAD_H_
