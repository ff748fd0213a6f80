#include "trainer/solving/preflight.h"

#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/time/clock.h"
#include "common/status_macros.h"
#include "trainer/samples/uncertainty.h"
#include "trainer/solving/true_optima.h"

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
  Checks(const ProblemData& problem, PoolLane& lane) : problem_(problem), lane_(lane) {}

  bool out_of_time() const { return absl::Now() > deadline_; }

  absl::Status Feasible(const Case& where) {
    // A file's own numbers for its uncertain entries are only placeholders.
    if (HasUncertainEntries(problem_) || !checked_.insert(where.task).second)
      return absl::OkStatus();
    return Add(where, {where.task, std::vector<double>(VariableCount(where.task->milp()))},
               /*relax=*/false);
  }

  absl::Status Bounded(const Case& where) {
    if (problem_.data.holds_decisions || !problem_.data.CanScore(where.sample))
      return absl::OkStatus();
    const Program truth = TrueProgram(problem_, where);
    // Uncertain entries can also leave a task infeasible, whatever its objective.
    if (!HasUncertainEntries(problem_) &&
        !PushesTowardAnInfiniteBound(where.task->milp(), truth.objective))
      return absl::OkStatus();
    return Add(where, truth, /*relax=*/true);
  }

  // Other jobs may hold the pool, or it may lose its workers: a submission does not wait for them.
  absl::Status Flush() {
    const std::vector<Case> cases = std::exchange(cases_, {});
    const std::shared_ptr<Ticket> ticket = lane_.Submit(std::exchange(items_, {}), Urgency::kNow);
    if (!lane_.Wait(*ticket, deadline_).ok()) return absl::OkStatus();
    for (int i = 0; i < cases.size(); ++i) {
      SOLVENT_RETURN_IF_ERROR(
          CheckHasOptimum(problem_, cases[i], ticket->entries[i].result.results(0)));
    }
    return absl::OkStatus();
  }

 private:
  absl::Status Add(const Case& where, const Program& program, bool relax) {
    WorkItem& item = items_.emplace_back(program.task);
    item.options.set_relax(relax);
    item.options.set_node_limit(1000);
    item.options.set_time_limit_seconds(1);
    AddObjective(program.objective, {}, item);
    cases_.push_back(where);
    return items_.size() < kCasesAtOnce ? absl::OkStatus() : Flush();
  }

  const ProblemData& problem_;
  PoolLane& lane_;
  const absl::Time deadline_ = absl::Now() + kBudget;
  std::vector<WorkItem> items_;
  std::vector<Case> cases_;
  absl::flat_hash_set<TaskPtr> checked_;
};

}  // namespace

absl::Status Preflight(const ProblemData& problem, std::uint64_t seed, int test_tasks,
                       PoolLane& lane) {
  Checks checks(problem, lane);
  const TaskSource& tasks = *problem.tasks;
  const std::span<const TaskPtr> own = tasks.own_tasks();
  // A file that samples name is checked as their task, unless they were left out.
  for (const auto& [name, task] :
       std::span(tasks.listed()).first(own.empty() ? tasks.listed().size() : 1))
    SOLVENT_RETURN_IF_ERROR(checks.Feasible({0, task}));
  // The last samples go first. They are tested, so their faults would only show at the job's end.
  for (int sample = static_cast<int>(own.size()) - 1; sample >= 0 && !checks.out_of_time();
       --sample) {
    SOLVENT_RETURN_IF_ERROR(checks.Feasible({sample, own[sample]}));
    SOLVENT_RETURN_IF_ERROR(checks.Bounded({sample, own[sample]}));
  }
  const size_t base_too = HasUncertainEntries(problem) ? 0 : 1;
  for (const auto& [name, task] :
       std::span(tasks.listed()).first(own.empty() ? tasks.listed().size() : base_too)) {
    for (int sample = 0; sample < problem.data.sample_count() && !checks.out_of_time(); ++sample)
      SOLVENT_RETURN_IF_ERROR(checks.Bounded({sample, task}));
  }
  for (int i = 0; i < tasks.TestTaskCount(test_tasks) && !checks.out_of_time(); ++i) {
    SOLVENT_ASSIGN_OR_RETURN(const NamedTask test, tasks.TestTask(i, seed));
    SOLVENT_RETURN_IF_ERROR(checks.Feasible({0, test.task}));
  }
  return checks.Flush();
}

}  // namespace solvent
