#include "trainer/training/regret.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/cost_map.h"

namespace solvent {

void MeanRegret::Add(const v1::Milp& milp, Doubles true_objective, const v1::SolveResult& optimum,
                     Doubles decision) {
  // Terms that cancel leave rounding errors, which are no basis for a ratio.
  double magnitude = std::abs(milp.objective_constant());
  for (int j = 0; j < decision.size(); ++j)
    magnitude += std::abs(true_objective[j] * optimum.values(j));
  const double sign = MinimizingSign(milp);
  const double achieved = sign * (Dot(true_objective, decision) + milp.objective_constant());
  const double best = std::min(sign * optimum.objective(), achieved);
  if (std::min(std::abs(best), std::abs(optimum.objective())) <= 1e-12 * magnitude) {
    ++zero_optima_;
    return;
  }
  const double regret = (achieved - best) / std::abs(best);
  double low = regret;
  double high = regret;
  if (optimum.bound() != optimum.objective()) {
    inexact_ = true;
    const double bound = std::min(sign * optimum.bound(), best);
    const double at_bound = std::isinf(bound) ? 1 : (achieved - bound) / std::abs(bound);
    low = std::min(regret, at_bound);
    high = bound * best > 0 ? std::max(regret, at_bound) : kInfinity;
  }
  sum_ += regret;
  low_sum_ += low;
  high_sum_ += high;
  ++count_;
}

std::optional<double> MeanRegret::mean() const {
  return count_ > 0 ? std::optional(sum_ / count_) : std::nullopt;
}

std::optional<v1::Interval> MeanRegret::interval() const {
  if (!inexact_) return std::nullopt;
  v1::Interval interval;
  interval.set_low(low_sum_ / count_);
  interval.set_high(high_sum_ / count_);
  return interval;
}

absl::Status CheckFinite(const Predictions& predictions) {
  if (std::ranges::all_of(predictions.costs, [](double cost) { return std::isfinite(cost); })) {
    return absl::OkStatus();
  }
  return absl::FailedPreconditionError(
      "the predictions overflowed; lower the learning rate, or rescale very large features and "
      "costs");
}

Scoring::Scoring(const Workload& workload, JobSolves& solves, TrueOptima& optima,
                 std::vector<Case> cases, std::span<const Predictions> predictors, Urgency urgency)
    : workload_(workload),
      solves_(solves),
      optima_(optima),
      request_(optima.Start(std::move(cases), urgency)),
      predictors_(static_cast<int>(predictors.size())) {
  std::vector<WorkItem> items;
  for (int i = 0; i < request_.cases.size(); ++i) {
    const TaskPtr& task = request_.cases[i].task;
    for (const Predictions& predictions : predictors) {
      // No incumbent: the true optimum would break ties in the predictor's favour.
      AddObjective(DecisionObjectiveFor(task->task(), predictions[i]), {},
                   items.emplace_back(task, workload.job().evaluation().decisions()));
    }
  }
  decisions_ = solves.lane().Submit(std::move(items), urgency);
}

absl::Status Scoring::AddTo(std::span<MeanRegret> means) {
  SOLVENT_RETURN_IF_ERROR(optima_.Await(request_));
  SOLVENT_ASSIGN_OR_RETURN(const std::int64_t unbounded,
                           solves_.CollectBoxed(*decisions_, [&](int item) {
                             return request_.solution(item / predictors_);
                           }));
  solves_.counts().set_unbounded_in_evaluation(solves_.counts().unbounded_in_evaluation() +
                                               unbounded);
  auto decision = decisions_->entries.begin();
  for (int i = 0; i < request_.cases.size(); ++i) {
    const auto& [sample, task] = request_.cases[i];
    const std::vector<double> objective = ObjectiveFor(task->task(), workload_.data.Costs(sample));
    for (MeanRegret& mean : means) {
      mean.Add(task->milp(), objective, *request_.optima[i],
               View((decision++)->result.results(0).values()));
    }
  }
  return absl::OkStatus();
}

}  // namespace solvent
