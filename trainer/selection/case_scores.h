// Scores that are kept case by case, so that predictors can be compared in pairs.
#ifndef SOLVENT_TRAINER_SELECTION_CASE_SCORES_H_
#define SOLVENT_TRAINER_SELECTION_CASE_SCORES_H_

#include <memory>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "trainer/evaluation/comparison.h"
#include "trainer/evaluation/scoring.h"

namespace solvent {

// One predictor's regret on each of some cases.
using CaseScores = std::vector<CaseRegret>;

MeanRegret MeanOver(std::span<const CaseRegret> scores);
ValidationScore ScoreOver(std::span<const CaseRegret> scores);

// Returns how much of a change such evidence supports, from 0 to 1.
double SupportedShare(double evidence);

// Scores each model's decisions on the cases. It returns DeadlineExceeded, with the lane's work
// dropped, if that takes past the deadline.
absl::StatusOr<std::vector<CaseScores>> ScoreCases(const ProblemData& problem,
                                                   const ScoringSolves& options,
                                                   std::vector<std::unique_ptr<Policy>> models,
                                                   std::span<const Case> cases, absl::Time deadline,
                                                   JobSolves& solves);

// Puts a validation score into a candidate's summary, as one on the relaxation if it is.
void RecordScore(const MeanRegret& score, const Supervision& supervision, bool relaxed,
                 v1::Candidate& summary);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_CASE_SCORES_H_
