#ifndef SOLVENT_TRAINER_TRAINING_REGRET_H_
#define SOLVENT_TRAINER_TRAINING_REGRET_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "trainer/training/true_optima.h"

namespace solvent {

// The mean of the relative regrets of decisions.
class MeanRegret {
 public:
  // `optimum` was solved for `true_objective`. If it is inexact, the regret is taken against the
  // best known point, and its interval reaches to the optimum's bound.
  void Add(const v1::Milp& milp, Doubles true_objective, const v1::SolveResult& optimum,
           Doubles decision);

  // Nothing if every optimum was zero.
  std::optional<double> mean() const;
  // Nothing if every optimum was exact.
  std::optional<v1::Interval> interval() const;
  std::int64_t zero_optima() const { return zero_optima_; }

 private:
  double sum_ = 0;
  double low_sum_ = 0;
  double high_sum_ = 0;
  double count_ = 0;
  bool inexact_ = false;
  std::int64_t zero_optima_ = 0;
};

// Fails if training has diverged.
absl::Status CheckFinite(const Predictions& predictions);

// The decisions of several predictors on the same cases, solved while the caller does other work.
class Scoring {
 public:
  Scoring(const Workload& workload, JobSolves& solves, TrueOptima& optima, std::vector<Case> cases,
          std::span<const Predictions> predictors, Urgency urgency);

  bool HasEnded() { return optima_.HasEnded(request_) && solves_.lane().HasEnded(*decisions_); }
  // Waits, then adds each decision to the mean of its predictor.
  absl::Status AddTo(std::span<MeanRegret> means);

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
