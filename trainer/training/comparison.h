#ifndef SOLVENT_TRAINER_TRAINING_COMPARISON_H_
#define SOLVENT_TRAINER_TRAINING_COMPARISON_H_

#include <optional>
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

// Nothing if no sample has a relative regret under both.
std::optional<v1::Comparison> Compare(const TestScores& challenger, const TestScores& reference,
                                      TestDesign design);

// The 97.5th percentile of Student's t.
double StudentQuantile(int degrees_of_freedom);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TRAINING_COMPARISON_H_
