#ifndef SOLVENT_TRAINER_EVALUATION_COMPARISON_H_
#define SOLVENT_TRAINER_EVALUATION_COMPARISON_H_

#include <span>
#include <string>
#include <vector>

#include "solvent/v1/job.pb.h"
#include "trainer/evaluation/regret.h"
#include "trainer/evaluation/tail_measure.h"

namespace solvent {

// One predictor's regrets on the test samples.
struct TestScores {
  // The predictor's name, as it reads in the middle of a sentence.
  std::string name;
  // The means on the base task, and over the test tasks.
  MeanRegret base;
  MeanRegret general;
  // Each sample's mean over the test tasks, or over the only task. Then each test task's mean.
  std::vector<MeanRegret> by_sample;
  std::vector<MeanRegret> by_task;
};

// What else is random about a test, beside the samples themselves, and what it measures.
struct TestDesign {
  // Each sample's block, as in Timeline::Blocks. It is empty if the samples are independent.
  std::vector<int> blocks;
  // Whether the tasks are draws from a distribution, which all the samples share.
  bool drawn_tasks = false;
  TailMeasure measure;
};

// Compares two predictors on the samples that both decided. They must have had the same samples.
v1::Comparison Compare(const TestScores& challenger, const TestScores& reference,
                       const TestDesign& design);

// Returns how sure the same test makes it that the challenger is the better on some cases, in
// standard deviations of a normal distribution. It is negative where the reference leads, and
// infinite where one has fewer failed decisions. `blocks` is as in TestDesign.
double Evidence(std::span<const CaseRegret> challenger, std::span<const CaseRegret> reference,
                std::span<const int> blocks);

// Half the width of a 95% interval for the mean of some values. `blocks` is as in TestDesign.
double MarginOfMean(Doubles values, std::span<const int> blocks);

// The evidence at which a 95% interval leaves out zero, so that a verdict names a winner.
inline constexpr double kClearEvidence = 1.959964;

// Returns 1 where the challenger is the better, -1 where the reference is, and 0 where it is not
// clear.
int Advantage(const v1::Comparison& comparison);

// Makes the result's verdict the one of its comparisons that is hardest on the model. Where the
// result has a service level, a baseline that does not aim at it is no rival.
void SetVerdict(v1::JobResult& result);

// Returns a difference between two regrets, or zero if it is only the rounding of their objectives.
double BeyondRounding(double difference, double objective);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_EVALUATION_COMPARISON_H_
