// Scores that are kept case by case, so that predictors can be compared in pairs.
#ifndef SOLVENT_TRAINER_SELECTION_CASE_SCORES_H_
#define SOLVENT_TRAINER_SELECTION_CASE_SCORES_H_

#include <memory>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "trainer/evaluation/comparison.h"
#include "trainer/training/cost_training.h"

namespace solvent {

// One predictor's regret on each of some cases.
using CaseScores = std::vector<CaseRegret>;

ValidationScore ScoreOver(std::span<const CaseRegret> scores);

struct ScoreRequest {
  std::vector<std::unique_ptr<Policy>> models;
  std::span<const Case> cases;
};

// Scores each model's decisions on the cases, with shortfalls in the problem's measure. It returns
// DeadlineExceeded, with the lane's work dropped, if that takes past the deadline.
absl::StatusOr<std::vector<CaseScores>> ScoreCases(const ProblemData& problem,
                                                   const ScoringSolves& options,
                                                   std::vector<std::unique_ptr<Policy>> models,
                                                   std::span<const Case> cases, absl::Time deadline,
                                                   JobSolves& solves);
// The same for several requests, none of which waits for another's last solve.
absl::StatusOr<std::vector<std::vector<CaseScores>>> ScoreSideBySide(
    const ProblemData& problem, const ScoringSolves& options, std::vector<ScoreRequest> requests,
    absl::Time deadline, JobSolves& solves);

// Gives each sample the task on which candidates are compared.
absl::StatusOr<std::vector<Case>> ComparedCases(const ProblemData& problem,
                                                const CostTraining& training,
                                                std::span<const int> samples);
// As ScoreCases on those cases, with the validation solves of `training`.
absl::StatusOr<std::vector<CaseScores>> ScoreSamples(const ProblemData& problem,
                                                     const CostTraining& training,
                                                     std::vector<std::unique_ptr<Policy>> models,
                                                     std::span<const int> samples,
                                                     absl::Time deadline, JobSolves& solves);

// Puts the mean of some regrets into a candidate's summary, as one on the relaxation if it is.
void RecordScore(std::span<const CaseRegret> regrets, const ProblemData& problem, bool relaxed,
                 v1::Candidate& summary);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_CASE_SCORES_H_
