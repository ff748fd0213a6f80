#ifndef SOLVENT_TRAINER_TRAINING_REGRET_H_
#define SOLVENT_TRAINER_TRAINING_REGRET_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "trainer/training/true_optima.h"

namespace solvent {

// How one decision did.
struct CaseRegret {
  // In the objective's units.
  double absolute = 0;
  // Nothing where the optimum is zero.
  std::optional<double> relative;
  // Where `relative` lies, if the optimum is inexact.
  bool inexact = false;
  double low = 0;
  double high = 0;
};

// `optimum` was solved for `true_objective`. If it is inexact, the regret is taken against the best
// known point, and its interval reaches to the optimum's bound.
CaseRegret RegretOf(const v1::Milp& milp, Doubles true_objective, const v1::SolveResult& optimum,
                    Doubles decision);

class MeanRegret {
 public:
  void Add(const CaseRegret& regret);

  // Nothing if every optimum was zero.
  std::optional<double> mean() const;
  // Zero if nothing was added.
  double absolute_mean() const;
  // Nothing if every optimum was exact.
  std::optional<v1::Interval> interval() const;
  std::int64_t zero_optima() const { return zero_optima_; }

 private:
  double sum_ = 0;
  double absolute_sum_ = 0;
  double low_sum_ = 0;
  double high_sum_ = 0;
  double count_ = 0;
  bool inexact_ = false;
  std::int64_t zero_optima_ = 0;
};

// Fails if training has diverged.
absl::Status CheckFinite(const Predictions& predictions);

// The decisions of several predictors on the same cases, solved while the caller does other work.
// Where the data holds decisions and no costs, the distance from them stands in for the regret.
class Scoring {
 public:
  Scoring(const Workload& workload, JobSolves& solves, TrueOptima& optima, std::vector<Case> cases,
          std::span<const Predictions> predictors, Urgency urgency);

  bool HasEnded();
  // Waits, then returns each case's regrets, one for each predictor.
  absl::StatusOr<std::vector<CaseRegret>> Collect();

 private:
  const Workload& workload_;
  JobSolves& solves_;
  TrueOptima& optima_;
  TrueOptima::Request request_;
  const int predictors_;
  std::shared_ptr<Ticket> decisions_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TRAINING_REGRET_H_
