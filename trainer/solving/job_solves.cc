#include "trainer/solving/job_solves.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "common/cost_map.h"
#include "common/status_macros.h"

namespace solvent {

v1::Objective& AddObjective(Doubles coefficients, Doubles incumbent, WorkItem& item) {
  v1::Objective& objective = *item.objectives.Add();
  objective.mutable_coefficients()->Assign(coefficients.begin(), coefficients.end());
  objective.mutable_incumbent()->Assign(incumbent.begin(), incumbent.end());
  return objective;
}

void OfferCosts(Doubles costs, WorkItem& item) {
  const v1::Task& task = item.task->task();
  if (item.task->travels_as_costs() && costs.size() == task.cost_map().cost_count() &&
      std::ranges::equal(ObjectiveFor(task, costs), item.objectives.rbegin()->coefficients()))
    item.costs.emplace_back().mutable_values()->Assign(costs.begin(), costs.end());
}

bool HasIntegers(const v1::Milp& milp, const v1::SolveOptions& options) {
  return !options.relax() && std::ranges::count(milp.integer(), true) > 0;
}

void AddCounts(const v1::SolveCounts& more, v1::SolveCounts& sum) {
  const google::protobuf::Reflection& reflection = *v1::SolveCounts::GetReflection();
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  reflection.ListFields(more, &fields);
  for (const auto* field : fields)
    reflection.SetInt64(&sum, field,
                        reflection.GetInt64(sum, field) + reflection.GetInt64(more, field));
}

TaskPtr BoxAround(const v1::Task& task, Doubles true_solution) {
  double radius = 1;
  for (const double value : true_solution) radius = std::max(radius, std::abs(value));
  v1::Task boxed = task;
  v1::Milp& milp = *boxed.mutable_milp();
  for (int j = 0; j < VariableCount(milp); ++j) {
    if (milp.variable_lower(j) <= -kInfiniteBound)
      milp.set_variable_lower(j, true_solution[j] - radius);
    if (milp.variable_upper(j) >= kInfiniteBound)
      milp.set_variable_upper(j, true_solution[j] + radius);
  }
  return Share(std::move(boxed));
}

absl::StatusOr<std::int64_t> JobSolves::CollectBoxed(
    Ticket& ticket, absl::FunctionRef<Doubles(int)> true_solution_of) {
  SOLVENT_RETURN_IF_ERROR(lane_.Wait(ticket));
  std::vector<WorkItem> retries;
  std::vector<v1::SolveResult*> unbounded;
  for (int i = 0; i < ticket.entries.size(); ++i) {
    const WorkItem& item = ticket.entries[i].item;
    for (int k = 0; k < item.objectives.size(); ++k) {
      v1::SolveResult& result = *ticket.entries[i].result.mutable_results(k);
      if (result.status() != v1::SOLVE_STATUS_UNBOUNDED) {
        SOLVENT_RETURN_IF_ERROR(Accept(item, result));
        continue;
      }
      WorkItem& retry =
          retries.emplace_back(BoxAround(item.task->task(), true_solution_of(i)), item.options);
      *retry.objectives.Add() = item.objectives[k];
      unbounded.push_back(&result);
    }
  }
  if (retries.empty()) return 0;

  const std::shared_ptr<Ticket> boxed = lane_.Submit(std::move(retries), Urgency::kNow);
  SOLVENT_RETURN_IF_ERROR(lane_.Wait(*boxed));
  for (int i = 0; i < unbounded.size(); ++i) {
    *unbounded[i] = boxed->entries[i].result.results(0);
    SOLVENT_RETURN_IF_ERROR(Accept(boxed->entries[i].item, *unbounded[i]));
  }
  return std::ssize(unbounded);
}

absl::Status JobSolves::CollectDecisions(Ticket& ticket, bool may_be_infeasible) {
  SOLVENT_RETURN_IF_ERROR(lane_.Wait(ticket));
  for (const Ticket::Entry& entry : ticket.entries) {
    for (const v1::SolveResult& result : entry.result.results()) {
      if (result.status() == v1::SOLVE_STATUS_UNBOUNDED) {
        counts_.set_unbounded_in_evaluation(counts_.unbounded_in_evaluation() + 1);
      } else if (may_be_infeasible && result.status() == v1::SOLVE_STATUS_INFEASIBLE) {
        counts_.set_solved(counts_.solved() + 1);
      } else {
        SOLVENT_RETURN_IF_ERROR(Accept(entry.item, result));
      }
    }
  }
  return absl::OkStatus();
}

absl::Status JobSolves::Accept(const WorkItem& item, const v1::SolveResult& result) {
  counts_.set_solved(counts_.solved() + 1);
  if (result.limit() == v1::LIMIT_NODES) counts_.set_hit_node_limit(counts_.hit_node_limit() + 1);
  if (result.limit() == v1::LIMIT_TIME) counts_.set_hit_time_limit(counts_.hit_time_limit() + 1);
  if (!result.values().empty()) return absl::OkStatus();
  if (result.status() == v1::SOLVE_STATUS_LIMIT) {
    return absl::FailedPreconditionError(
        absl::StrCat("a solve reached its ", result.limit() == v1::LIMIT_TIME ? "time" : "node",
                     " limit before it found a feasible point; raise the limit"));
  }
  return Blame(item, absl::InternalError(
                         absl::StrCat("a solve ended with ", v1::SolveStatus_Name(result.status()),
                                      result.detail().empty() ? "" : ": ", result.detail())));
}

}  // namespace solvent
