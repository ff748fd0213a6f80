#include "trainer/solving/common_basis.h"

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "common/cost_map.h"
#include "common/quadratic.h"
#include "common/status_macros.h"
#include "trainer/solving/solve_strategy.h"

namespace solvent {
namespace {

constexpr size_t kMostAveraged = 32;
constexpr size_t kTrials = 3;

bool HasOneLinearTask(const ProblemData& problem) {
  const SharedTask& task = *problem.tasks->base();
  return !problem.tasks->varies() && problem.uncertainty == nullptr && problem.carried.empty() &&
         task.oracle().empty() && !HasQuadratic(task.milp()) && !HasIntegers(task.milp(), {});
}

std::vector<double> MeanCosts(const Dataset& data, std::span<const int> samples) {
  std::vector<double> mean(data.cost_count());
  for (const int sample : samples) {
    for (size_t k = 0; k < mean.size(); ++k)
      mean[k] += data.Costs(sample)[k] / static_cast<double>(samples.size());
  }
  return mean;
}

}  // namespace

absl::StatusOr<std::string> FindCommonBasis(const ProblemData& problem,
                                            const v1::SolveStrategy& strategy,
                                            v1::SolveOptions options, absl::Time deadline,
                                            JobSolves& solves) {
  if (strategy.work() < kDearWork || strategy.work() == kUnfinishedWork ||
      !HasOneLinearTask(problem))
    return "";
  const Dataset& data = problem.data;
  const std::vector<int> samples = data.timeline.InOrder(data.Scorable(data.train));
  // A start decides among ties, so it must know nothing of the latest samples, which are scored.
  // Nor does it then change as a long history grows, and stored optima are found again.
  const size_t averaged = std::min(kMostAveraged, samples.size() / 4);
  if (averaged < kTrials) return "";
  const TaskPtr& task = problem.tasks->base();
  options.set_return_basis(true);

  // Each solve's result, or none if the time runs out.
  const auto solve = [&](std::span<const Doubles> costs,
                         const std::string& basis) -> absl::StatusOr<std::vector<v1::SolveResult>> {
    std::vector<WorkItem> items;
    for (const Doubles own : costs) {
      AddObjective(ObjectiveFor(task->task(), own), {}, items.emplace_back(task, options))
          .set_basis(basis);
    }
    const std::shared_ptr<Ticket> ticket = solves.lane().Submit(std::move(items), Urgency::kNow);
    const absl::Status status = solves.lane().Wait(*ticket, deadline);
    std::vector<v1::SolveResult> results;
    if (absl::IsDeadlineExceeded(status)) {
      solves.lane().DropWork();
      return results;
    }
    SOLVENT_RETURN_IF_ERROR(status);
    for (Ticket::Entry& entry : ticket->entries)
      results.push_back(std::move(*entry.result.mutable_results(0)));
    solves.counts().set_solved(solves.counts().solved() + std::ssize(results));
    return results;
  };
  const std::vector<double> mean = MeanCosts(data, std::span(samples).first(averaged));
  SOLVENT_ASSIGN_OR_RETURN(const std::vector<v1::SolveResult> cold, solve({{mean}}, ""));
  if (cold.empty() || cold.front().basis().empty()) return "";

  std::vector<Doubles> later;
  for (const int sample : std::span(samples).subspan(averaged, kTrials))
    later.push_back(data.Costs(sample));
  SOLVENT_ASSIGN_OR_RETURN(const std::vector<v1::SolveResult> warm,
                           solve(later, cold.front().basis()));
  std::int64_t work = 0;
  for (const v1::SolveResult& result : warm) work += result.work();
  // A unit of the simplex method's work can take twice as long as one of the interior point method.
  const bool pays = !warm.empty() && 3 * work <= std::ssize(warm) * cold.front().work();
  return pays ? cold.front().basis() : "";
}

}  // namespace solvent
