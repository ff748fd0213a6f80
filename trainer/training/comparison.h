#ifndef SOLVENT_TRAINER_TRAINING_COMPARISON_H_
#define SOLVENT_TRAINER_TRAINING_COMPARISON_H_

#include <string>
#include <vector>

#include "solvent/v1/job.pb.h"
#include "trainer/training/regret.h"

namespace solvent {

// One predictor's regrets on the test samples.
struct TestScores {
  // As it reads in a sentence.
  std::string name;
  MeanRegret base;
  MeanRegret general;
  // Over the test tasks or, in a job with one task, over that.
  std::vector<MeanRegret> by_sample;
  std::vector<MeanRegret> by_task;
};

// What is random about a test, beside each sample.
struct TestDesign {
  // Whether neighbouring samples may be correlated, as the days of a history are.
  bool serial = false;
  // Whether the tasks are draws from a distribution, which all the samples share.
  bool drawn_tasks = false;
};

// Pairs the samples that both decided. `by_sample` is as long in both.
v1::Comparison Compare(const TestScores& challenger, const TestScores& reference,
                       TestDesign design);

// 1 where the challenger is the better, -1 where the reference is, and 0 where it is not clear.
int Advantage(const v1::Comparison& comparison);

// The 97.5th percentile of Student's t.
double StudentQuantile(int degrees_of_freedom);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TRAINING_COMPARISON_H_
