#ifndef SOLVENT_TRAINER_EVALUATION_REGRET_H_
#define SOLVENT_TRAINER_EVALUATION_REGRET_H_

#include <compare>
#include <cstdint>
#include <optional>

#include "common/milp.h"
#include "solvent/v1/job.pb.h"
#include "solvent/v1/report.pb.h"
#include "solvent/v1/solve.pb.h"

namespace solvent {

// How one decision did.
struct CaseRegret {
  // Whether the predictions left the task with no optimum. The numbers then mean nothing.
  bool failed = false;
  // Whether it failed for want of a feasible plan, and not by being unbounded.
  bool infeasible = false;
  // The objectives of the decision and of the best known point, under the true costs.
  double objective = 0;
  double optimum = 0;
  // The distance between those two.
  double absolute = 0;
  // How much worse the decision is than the solver's optimum. Unlike `absolute`, it is negative
  // where the decision beats an inexact optimum or an oracle's, so it ranks predictors as their
  // objectives do.
  double shortfall = 0;
  // `absolute` over the optimum's magnitude. It is absent where the optimum is zero.
  std::optional<double> relative;
  // Where `relative` lies, if the optimum is inexact.
  bool inexact = false;
  double low = 0;
  double high = 0;
  // How many variables a service level holds, and how many of them were not zero.
  int served = 0;
  int missed = 0;
};

// `optimum` was solved for `true_objective`. If it is inexact, the regret is taken against the best
// known point, and its interval reaches to the optimum's bound.
CaseRegret RegretOf(const v1::Milp& milp, Doubles true_objective, const v1::SolveResult& optimum,
                    Doubles decision);

// The means of many cases. Failed decisions are counted, and are in none of the means.
class MeanRegret {
 public:
  void Add(const CaseRegret& regret);
  // Adds all the cases of another mean, from its Sums.
  void Add(const v1::RegretSums& sums);
  v1::RegretSums Sums() const;

  std::int64_t decided() const { return decided_; }
  std::int64_t failures() const { return failures_; }
  std::int64_t infeasible_failures() const { return infeasible_failures_; }
  // These four are zero if no case was decided.
  double absolute_mean() const { return PerDecision(absolute_sum_); }
  double mean_shortfall() const { return PerDecision(shortfall_sum_); }
  double mean_objective() const { return PerDecision(objective_sum_); }
  double mean_optimum() const { return PerDecision(optimum_sum_); }
  // The sum of the regrets over the sum of the optima's magnitudes. It is absent if all are zero.
  std::optional<double> total() const;

  // The mean of the relative regrets. It is absent if every optimum was zero.
  std::optional<double> mean() const;
  // Where that mean lies. It is absent if every optimum was exact.
  std::optional<v1::Interval> interval() const;
  std::int64_t zero_optima() const { return decided_ - nonzero_optima_; }
  // The share of the served variables that were zero. It is absent if there were none.
  std::optional<double> service_level() const;
  // Whether some optima are so near zero that their ratios could swamp that mean.
  bool optima_near_zero() const;

 private:
  double PerDecision(double sum) const;

  std::int64_t decided_ = 0;
  std::int64_t failures_ = 0;
  std::int64_t infeasible_failures_ = 0;
  std::int64_t nonzero_optima_ = 0;
  std::int64_t served_ = 0;
  std::int64_t missed_ = 0;
  double absolute_sum_ = 0;
  double shortfall_sum_ = 0;
  double objective_sum_ = 0;
  double optimum_sum_ = 0;
  double magnitude_sum_ = 0;
  double least_optimum_ = kInfinity;
  double greatest_optimum_ = -kInfinity;
  double relative_sum_ = 0;
  double low_sum_ = 0;
  double high_sum_ = 0;
  bool inexact_ = false;
};

// What epochs and candidates are chosen by; less is better. No regret makes up for a failure.
struct ValidationScore {
  std::int64_t failures = 0;
  double regret = kInfinity;

  auto operator<=>(const ValidationScore&) const = default;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_EVALUATION_REGRET_H_
