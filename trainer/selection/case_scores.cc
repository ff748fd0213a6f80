#include "trainer/selection/case_scores.h"

#include <algorithm>
#include <utility>

#include "common/status_macros.h"
#include "trainer/evaluation/scoreboard.h"

namespace solvent {

MeanRegret MeanOver(std::span<const CaseRegret> scores) {
  MeanRegret mean;
  for (const CaseRegret& score : scores) mean.Add(score);
  return mean;
}

ValidationScore ScoreOver(std::span<const CaseRegret> scores) {
  const MeanRegret mean = MeanOver(scores);
  return {mean.failures(), mean.mean_shortfall()};
}

// The best of many epochs or candidates leads by about one standard error through luck alone.
double SupportedShare(double evidence) { return std::clamp((evidence - 1) / 1.5, 0.0, 1.0); }

absl::StatusOr<std::vector<CaseScores>> ScoreCases(const ProblemData& problem,
                                                   const ScoringSolves& options,
                                                   std::vector<std::unique_ptr<Policy>> models,
                                                   std::span<const Case> cases, absl::Time deadline,
                                                   JobSolves& solves) {
  std::vector<CaseScores> scores(models.size(), CaseScores(cases.size()));
  Scoreboard board(problem, options, std::move(models), solves);
  solves.lane().set_deadline(deadline);
  absl::Status status = board.Add(cases, [&](size_t index, std::span<const CaseRegret> regrets) {
    for (size_t i = 0; i < scores.size(); ++i) scores[i][index] = regrets[i];
  });
  if (status.ok()) status = board.Flush();
  if (absl::IsDeadlineExceeded(status)) solves.lane().DropWork();
  SOLVENT_RETURN_IF_ERROR(status);
  return scores;
}

void RecordScore(const MeanRegret& score, const Supervision& supervision, bool relaxed,
                 v1::Candidate& summary) {
  summary.set_validation_failed_decisions(static_cast<int>(score.failures()));
  if (!relaxed) {
    supervision.Report(score, summary);
  } else if (score.decided() > 0) {
    summary.set_relaxed_validation_regret(score.mean_shortfall());
  }
}

}  // namespace solvent
