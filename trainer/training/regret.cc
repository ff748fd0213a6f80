#include "trainer/training/regret.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/cost_map.h"

namespace solvent {
namespace {

CaseRegret DistanceBetween(Doubles decision, Doubles recorded) {
  double distance = 0;
  double length = 0;
  for (int j = 0; j < decision.size(); ++j) {
    distance += std::abs(decision[j] - recorded[j]);
    length += std::abs(decision[j]) + std::abs(recorded[j]);
  }
  return {.absolute = distance, .relative = length > 0 ? distance / length : 0};
}

}  // namespace

CaseRegret RegretOf(const v1::Milp& milp, Doubles true_objective, const v1::SolveResult& optimum,
                    Doubles decision) {
  // Terms that cancel leave rounding errors, which are no basis for a ratio.
  double magnitude = std::abs(milp.objective_constant());
  for (int j = 0; j < decision.size(); ++j)
    magnitude += std::abs(true_objective[j] * optimum.values(j));
  const double sign = MinimizingSign(milp);
  const double achieved = sign * (Dot(true_objective, decision) + milp.objective_constant());
  const double best = std::min(sign * optimum.objective(), achieved);
  CaseRegret regret{.absolute = achieved - best};
  if (std::min(std::abs(best), std::abs(optimum.objective())) <= 1e-12 * magnitude) return regret;
  const double relative = regret.absolute / std::abs(best);
  regret.relative = regret.low = regret.high = relative;
  if (optimum.bound() != optimum.objective()) {
    regret.inexact = true;
    const double bound = std::min(sign * optimum.bound(), best);
    const double at_bound = std::isinf(bound) ? 1 : (achieved - bound) / std::abs(bound);
    regret.low = std::min(relative, at_bound);
    regret.high = bound * best > 0 ? std::max(relative, at_bound) : kInfinity;
  }
  return regret;
}

void MeanRegret::Add(const CaseRegret& regret) {
  absolute_sum_ += regret.absolute;
  if (!regret.relative) {
    ++zero_optima_;
    return;
  }
  sum_ += *regret.relative;
  low_sum_ += regret.low;
  high_sum_ += regret.high;
  inexact_ = inexact_ || regret.inexact;
  ++count_;
}

double MeanRegret::absolute_mean() const {
  return absolute_sum_ / std::max(1.0, count_ + static_cast<double>(zero_optima_));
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
      request_(workload.data.holds_decisions ? TrueOptima::Request{std::move(cases)}
                                             : optima.Start(std::move(cases), urgency)),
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

bool Scoring::HasEnded() {
  return (workload_.data.holds_decisions || optima_.HasEnded(request_)) &&
         solves_.lane().HasEnded(*decisions_);
}

absl::StatusOr<std::vector<CaseRegret>> Scoring::Collect() {
  const bool recorded = workload_.data.holds_decisions;
  if (!recorded) SOLVENT_RETURN_IF_ERROR(optima_.Await(request_));
  // Each case's true objective or, through the same map, its recorded decision.
  std::vector<std::vector<double>> truths;
  truths.reserve(request_.cases.size());
  for (const auto& [sample, task] : request_.cases)
    truths.push_back(ObjectiveFor(task->task(), workload_.data.Costs(sample)));
  SOLVENT_ASSIGN_OR_RETURN(const std::int64_t unbounded,
                           solves_.CollectBoxed(*decisions_, [&](int item) {
                             const int index = item / predictors_;
                             return recorded ? Doubles(truths[index]) : request_.solution(index);
                           }));
  solves_.counts().set_unbounded_in_evaluation(solves_.counts().unbounded_in_evaluation() +
                                               unbounded);
  std::vector<CaseRegret> regrets;
  for (const Ticket::Entry& entry : decisions_->entries) {
    const size_t index = regrets.size() / predictors_;
    const Doubles decision = View(entry.result.results(0).values());
    regrets.push_back(recorded ? DistanceBetween(decision, truths[index])
                               : RegretOf(request_.cases[index].task->milp(), truths[index],
                                          *request_.optima[index], decision));
  }
  return regrets;
}

}  // namespace solvent
