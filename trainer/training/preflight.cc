#include "trainer/training/preflight.h"

#include <utility>
#include <vector>

#include "absl/time/clock.h"
#include "common/cost_map.h"
#include "trainer/training/true_optima.h"

namespace solvent {
namespace {

constexpr absl::Duration kBudget = absl::Seconds(3);
constexpr int kCasesAtOnce = 16;

bool PushesTowardAnInfiniteBound(const v1::Milp& milp, Doubles objective) {
  for (int j = 0; j < VariableCount(milp); ++j) {
    const double cost = MinimizingSign(milp) * objective[j];
    if (cost < 0 && milp.variable_upper(j) >= kInfiniteBound) return true;
    if (cost > 0 && milp.variable_lower(j) <= -kInfiniteBound) return true;
  }
  return false;
}

class Checks {
 public:
  Checks(const Workload& workload, PoolLane& lane) : workload_(workload), lane_(lane) {}

  bool out_of_time() const { return absl::Now() > deadline_; }

  absl::Status Add(const Case& where, Doubles objective, bool relax) {
    WorkItem& item = items_.emplace_back(where.task);
    item.options.set_relax(relax);
    item.options.set_node_limit(1000);
    item.options.set_time_limit_seconds(1);
    AddObjective(objective, {}, item);
    cases_.push_back(where);
    return items_.size() < kCasesAtOnce ? absl::OkStatus() : Flush();
  }

  // Other jobs may hold the pool, or it may lose its workers: a submission does not wait for them.
  absl::Status Flush() {
    const std::vector<Case> cases = std::exchange(cases_, {});
    const std::shared_ptr<Ticket> ticket = lane_.Submit(std::exchange(items_, {}), Urgency::kNow);
    if (!lane_.Wait(*ticket, deadline_).ok()) return absl::OkStatus();
    for (int i = 0; i < cases.size(); ++i) {
      SOLVENT_RETURN_IF_ERROR(
          CheckHasOptimum(workload_, cases[i], ticket->entries[i].result.results(0)));
    }
    return absl::OkStatus();
  }

 private:
  const Workload& workload_;
  PoolLane& lane_;
  const absl::Time deadline_ = absl::Now() + kBudget;
  std::vector<WorkItem> items_;
  std::vector<Case> cases_;
};

}  // namespace

absl::Status Preflight(const Workload& workload, PoolLane& lane) {
  if (!workload.job().has_models()) return absl::OkStatus();
  Checks checks(workload, lane);
  for (const auto& [name, task] : workload.family.listed) {
    SOLVENT_RETURN_IF_ERROR(
        checks.Add({0, task}, std::vector<double>(VariableCount(task->milp())), /*relax=*/false));
  }
  for (const auto& [name, task] : workload.family.listed) {
    for (int sample = 0; sample < workload.data.sample_count() && !checks.out_of_time(); ++sample) {
      const std::vector<double> objective = ObjectiveFor(task->task(), workload.data.Costs(sample));
      if (!PushesTowardAnInfiniteBound(task->milp(), objective)) continue;
      SOLVENT_RETURN_IF_ERROR(checks.Add({sample, task}, objective, /*relax=*/true));
    }
  }
  return checks.Flush();
}

}  // namespace solvent
