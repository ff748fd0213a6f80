// The one place where an outlook becomes a decision, whether that is then scored or given to a
// user.
#ifndef SOLVENT_TRAINER_EVALUATION_PLANS_H_
#define SOLVENT_TRAINER_EVALUATION_PLANS_H_

#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "trainer/models/carry/future.h"
#include "trainer/models/cost_model.h"
#include "trainer/pool/solver_pool.h"
#include "trainer/samples/problem_data.h"
#include "trainer/solving/warm_starts.h"
#include "trainer/tasks/stages.h"

namespace solvent {

// The decisions of several policies on the same cases, solved while the caller does other work.
class Plans {
 public:
  // `outlooks` has that of each policy. `starts` is empty or has, for each case, the first policy's
  // earlier decision or null. A `future` takes one policy, and may be null. The problem must
  // outlive this.
  Plans(const ProblemData& problem, std::span<const Case> cases, std::span<const Outlook> outlooks,
        v1::SolveOptions options, PoolLane& lane, Urgency urgency = Urgency::kNow,
        std::span<const WarmStarts::Start> starts = {}, const Future* future = nullptr);

  size_t policies() const { return policies_; }
  // The caller waits for this before it asks for any plan.
  Ticket& ticket() const { return *ticket_; }

  // A forecast of later periods may admit no plan where the case itself has one. This decides those
  // cases again with no future, once the ticket has ended.
  absl::Status DecideAloneWhereInfeasible(PoolLane& lane,
                                          absl::FunctionRef<absl::Status(Ticket&)> await);

  // The solve of the program that decided a case.
  const v1::SolveResult& SolveOf(size_t index, size_t policy = 0) const;
  // A value for each variable of the case's task, with any recourse at its mean over the scenarios.
  // Under a stance the recourse means nothing. It is empty if there is no plan.
  std::vector<double> ValuesOf(size_t index, size_t policy = 0) const;
  // The objective of the first policy's plan, which must exist, without what the future adds to it.
  double ObjectiveOf(size_t index) const;

 private:
  size_t policies_;
  std::shared_ptr<Ticket> ticket_;
  // The item and the objective of each solve, by case and then by policy.
  std::vector<std::pair<size_t, int>> places_;
  // For each policy, whether it plans over the weighted scenarios of a stance.
  std::vector<bool> is_weighted_;
  // For each case.
  std::vector<int> variable_counts_;
  // For each case, if the problem has an uncertainty.
  std::vector<const Stages*> stages_;
  // Each case's program before its future was added, if there is one.
  std::vector<Program> alone_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_EVALUATION_PLANS_H_
