#include "trainer/selection/case_scores.h"

#include <utility>

#include "common/status_macros.h"
#include "trainer/evaluation/scoreboard.h"

namespace solvent {
namespace {

MeanRegret MeanOver(std::span<const CaseRegret> scores) {
  MeanRegret mean;
  for (const CaseRegret& score : scores) mean.Add(score);
  return mean;
}

}  // namespace

ValidationScore ScoreOver(std::span<const CaseRegret> scores) {
  const MeanRegret mean = MeanOver(scores);
  return {mean.failures(), mean.mean_shortfall()};
}

absl::StatusOr<std::vector<CaseScores>> ScoreCases(const ProblemData& problem,
                                                   const ScoringSolves& options,
                                                   std::vector<std::unique_ptr<Policy>> models,
                                                   std::span<const Case> cases, absl::Time deadline,
                                                   JobSolves& solves) {
  std::vector<CaseScores> scores(models.size(), CaseScores(cases.size()));
  Scoreboard board(problem, options, std::move(models), solves);
  solves.lane().set_deadline(deadline);
  absl::Status status = board.Add(
      cases, [&](size_t index, std::span<const CaseRegret> regrets, Doubles /*decision*/) {
        for (size_t i = 0; i < scores.size(); ++i) scores[i][index] = regrets[i];
      });
  if (status.ok()) status = board.Flush();
  if (absl::IsDeadlineExceeded(status)) solves.lane().DropWork();
  SOLVENT_RETURN_IF_ERROR(status);
  for (CaseScores& own : scores) TailMeasure::Of(problem).Rescore(own);
  return scores;
}

absl::StatusOr<std::vector<CaseScores>> ScoreSamples(const ProblemData& problem,
                                                     const CostTraining& training,
                                                     std::vector<std::unique_ptr<Policy>> models,
                                                     std::span<const int> samples,
                                                     absl::Time deadline, JobSolves& solves) {
  // Drawn tasks are other ones than early stopping saw.
  SOLVENT_ASSIGN_OR_RETURN(const std::vector<Case> cases,
                           ValidationCases(*problem.tasks, samples, training.seed, /*round=*/1));
  return ScoreCases(problem, training.validation_solves, std::move(models), cases, deadline,
                    solves);
}

void RecordScore(std::span<const CaseRegret> regrets, const ProblemData& problem, bool relaxed,
                 v1::Candidate& summary) {
  const MeanRegret score = MeanOver(regrets);
  summary.set_validation_failed_decisions(static_cast<int>(score.failures()));
  if (!relaxed) {
    SupervisionOf(problem)->Report(score, summary);
  } else if (score.decided() > 0) {
    summary.set_relaxed_validation_regret(score.mean_shortfall());
  }
}

}  // namespace solvent
