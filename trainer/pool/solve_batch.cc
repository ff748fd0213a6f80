#include "trainer/pool/solve_batch.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/cord.h"
#include "common/milp.h"
#include "common/quadratic.h"
#include "common/status_macros.h"

namespace solvent {
namespace {

absl::Status CheckResult(const WorkItem& item, const v1::Objective& objective,
                         const v1::SolveResult& result) {
  const v1::Milp& milp = item.task->milp();
  const bool relax = item.options.relax();
  if (result.status() == v1::SOLVE_STATUS_UNSPECIFIED ||
      !v1::SolveStatus_IsValid(result.status())) {
    return absl::InternalError("it gave an unknown status");
  }
  if (result.status() == v1::SOLVE_STATUS_INFEASIBLE &&
      IsFeasible(milp, View(objective.incumbent()), relax)) {
    return absl::InternalError("it called a program with a known solution infeasible");
  }
  if (result.values().empty() && result.status() != v1::SOLVE_STATUS_OPTIMAL)
    return absl::OkStatus();
  if (!IsFeasible(milp, View(result.values()), relax)) {
    return absl::InternalError("it gave an infeasible point");
  }
  // Equal, since every build sums in the same order.
  if (result.objective() !=
      ObjectiveAt(milp, View(objective.coefficients()), View(result.values()))) {
    return absl::InternalError("it gave an objective that is not its point's");
  }
  return absl::OkStatus();
}

}  // namespace

bool HasWork(Lane& lane) {
  for (std::deque<Slot>& queue : lane.queues) {
    while (!queue.empty() && queue.front().settled()) queue.pop_front();
  }
  return !lane.queues[0].empty() || !lane.queues[1].empty();
}

absl::Status Blame(const WorkItem& item, absl::Status status) {
  v1::SolveItem copy;
  *copy.mutable_milp() = item.task->milp();
  *copy.mutable_options() = item.options;
  *copy.mutable_objectives() = item.objectives;
  status.SetPayload(kFailedItemPayload, copy.SerializeAsCord());
  return status;
}

void CompleteOracleAnswer(const WorkItem& item, v1::ItemResult& answer) {
  const v1::Milp& milp = item.task->milp();
  const double sign = MinimizingSign(milp);
  for (int i = 0; i < std::min(answer.results_size(), item.objectives.size()); ++i) {
    v1::SolveResult& result = *answer.mutable_results(i);
    const auto loss_of = [&](const google::protobuf::RepeatedField<double>& point) {
      return point.size() == VariableCount(milp)
                 ? sign * ObjectiveAt(milp, View(item.objectives[i].coefficients()), View(point))
                 : kInfinity;
    };
    const bool is_optimal = result.status() == v1::SOLVE_STATUS_OPTIMAL;
    if ((is_optimal || result.limit() == v1::LIMIT_TIME) &&
        loss_of(item.objectives[i].incumbent()) < loss_of(result.values()))
      *result.mutable_values() = item.objectives[i].incumbent();
    if (!result.values().empty()) result.set_objective(sign * loss_of(result.values()));
    result.set_bound(is_optimal ? result.objective() : -sign * kInfinity);
    result.set_tier(v1::TIER_ORACLE);
    result.set_work(milp.oracle().work());
  }
}

absl::Status CheckAnswer(const WorkItem& item, const v1::ItemResult& answer) {
  if (answer.unknown_milp()) return absl::OkStatus();
  if (answer.results_size() != item.objectives.size() || !std::isfinite(answer.seconds()) ||
      answer.seconds() < 0) {
    return absl::InternalError("it gave a malformed answer");
  }
  for (int i = 0; i < answer.results_size(); ++i) {
    SOLVENT_RETURN_IF_ERROR(CheckResult(item, item.objectives[i], answer.results(i)));
  }
  return absl::OkStatus();
}

}  // namespace solvent
