#ifndef SOLVENT_TRAINER_EVALUATION_TAIL_MEASURE_H_
#define SOLVENT_TRAINER_EVALUATION_TAIL_MEASURE_H_

#include <span>
#include <string>
#include <vector>

#include "trainer/evaluation/regret.h"
#include "trainer/samples/problem_data.h"

namespace solvent {

// What decisions are judged by: a mix of their mean objective and the mean of the worst of them.
struct TailMeasure {
  static TailMeasure Of(const ProblemData& problem) {
    return {problem.aims.tail_share, problem.aims.tail_weight,
            MinimizingSign(problem.tasks->base()->milp())};
  }

  // These take one or more objectives. The first returns the loss at which their tail begins, and
  // the second the tail's mean objective.
  double Threshold(Doubles objectives) const;
  double TailMean(Doubles objectives) const;
  // Returns a loss for each objective, whose mean is the measure. Two predictors' can be compared
  // in pairs, as their objectives can.
  std::vector<double> Losses(Doubles objectives) const;
  // The same for a tail that is taken to begin elsewhere. Their mean is at least the measure.
  std::vector<double> Losses(Doubles objectives, double threshold) const;
  // Makes the mean shortfall of one predictor's cases its regret in this measure.
  void Rescore(std::span<CaseRegret> regrets) const;
  // For the middle of a sentence. It is empty for the plain mean.
  std::string Name() const;

  // As in Aims.
  double share = 0.1;
  double weight = 0;
  // What turns an objective into a loss.
  double sign = 1;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_EVALUATION_TAIL_MEASURE_H_
