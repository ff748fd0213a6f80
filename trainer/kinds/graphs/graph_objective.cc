#include "trainer/kinds/graphs/graph_objective.h"

#include <algorithm>
#include <deque>
#include <utility>

namespace solvent {

absl::Status GraphObjective::FitAll(bool will_be_solved, std::span<Instance> instances) const {
  for (Instance& instance : instances)
    SOLVENT_RETURN_IF_ERROR(Within(instance.name, Fit(will_be_solved, instance)));
  return absl::OkStatus();
}

absl::StatusOr<std::vector<double>> GraphObjective::SolveAll(std::span<const Instance> instances,
                                                             JobSolves& solves) const {
  const auto work_for = [&](const Instance& instance) {
    WorkItem item{instance.task, solve_options()};
    if (item.task == nullptr) {
      v1::Task task;
      *task.mutable_milp() = ProgramOf(instance.graph);
      item.task = Share(std::move(task));
    }
    AddObjective(View(item.task->milp().objective()), {}, item);
    return item;
  };
  PoolLane& lane = solves.lane();
  const size_t most_in_flight = 64 + 4 * lane.pool_threads();
  std::deque<std::shared_ptr<Ticket>> tickets;
  std::vector<double> optima;
  while (optima.size() < instances.size()) {
    while (tickets.size() < std::min(most_in_flight, instances.size() - optima.size()))
      tickets.push_back(
          lane.Submit({work_for(instances[optima.size() + tickets.size()])}, Urgency::kNow));
    SOLVENT_RETURN_IF_ERROR(lane.Wait(*tickets.front()));
    const Ticket::Entry& entry = tickets.front()->entries[0];
    const v1::SolveResult& result = entry.result.results(0);
    if (result.status() == v1::SOLVE_STATUS_INFEASIBLE ||
        result.status() == v1::SOLVE_STATUS_UNBOUNDED) {
      return BadInput(instances[optima.size()].name, " is ",
                      result.status() == v1::SOLVE_STATUS_INFEASIBLE ? "infeasible" : "unbounded",
                      ", so it has no optimal value");
    }
    SOLVENT_RETURN_IF_ERROR(solves.Accept(entry.item, result));
    optima.push_back(result.objective());
    tickets.pop_front();
  }
  return optima;
}

}  // namespace solvent
