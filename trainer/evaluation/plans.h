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
#include "trainer/solving/job_solves.h"
#include "trainer/solving/split_solves.h"
#include "trainer/solving/warm_starts.h"
#include "trainer/tasks/stages.h"

namespace solvent {

// The decisions of several policies on the same cases, solved while the caller does other work.
class Plans {
 public:
  // `outlooks` has that of each policy. `starts` is empty or has, for each case, the first policy's
  // earlier decision or null. A `future` takes one policy, and may be null. With `chains_searches`,
  // each policy's search has the decision of the one before it to beat. The problem must outlive
  // this.
  Plans(const ProblemData& problem, std::span<const Case> cases, std::span<const Outlook> outlooks,
        v1::SolveOptions options, PoolLane& lane, Urgency urgency = Urgency::kNow,
        std::span<const WarmStarts::Start> starts = {}, const Future* future = nullptr,
        bool chains_searches = false);

  size_t policies() const { return policies_; }
  // The first round of solves. Most plans need no other.
  Ticket& ticket() const { return *ticket_; }
  bool HasEnded(PoolLane& lane) const { return lane.HasEnded(*ticket_); }

  // The caller does one of these before it asks for any plan. The second is as CollectDecisions.
  absl::Status Await(PoolLane& lane, AwaitTicket await);
  absl::Status Collect(JobSolves& solves, bool may_be_infeasible);

  // The solve of the program that decided a case.
  const v1::SolveResult& SolveOf(size_t index, size_t policy = 0) const;
  // A value for each variable of the case's task, with any recourse at its mean over the scenarios.
  // Under a stance the recourse means nothing. It is empty if there is no plan.
  std::vector<double> ValuesOf(size_t index, size_t policy = 0) const;
  // The objective of the first policy's plan, which must exist, without what the future adds to it.
  double ObjectiveOf(size_t index) const;

 private:
  absl::Status SolveSplitPrograms(PoolLane& lane, AwaitTicket await);
  // A forecast of later periods may admit no plan where the case itself has one. This decides those
  // cases again with no future.
  absl::Status DecideAloneWhereInfeasible(PoolLane& lane, AwaitTicket await);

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
  // The programs that are solved in parts, each with the item that plans for its point forecast.
  // That plan is their start, and their own then takes its place.
  std::vector<std::pair<size_t, SplitProgram>> split_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_EVALUATION_PLANS_H_
