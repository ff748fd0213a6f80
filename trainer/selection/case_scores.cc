#include "trainer/selection/case_scores.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/status_macros.h"
#include "trainer/evaluation/comparison.h"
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

double Evidence(std::span<const CaseRegret> challenger, std::span<const CaseRegret> reference) {
  const std::int64_t fewer_failures =
      MeanOver(reference).failures() - MeanOver(challenger).failures();
  if (fewer_failures != 0) return fewer_failures > 0 ? kInfinity : -kInfinity;
  double count = 0;
  double sum = 0;
  double squares = 0;
  bool differs = false;
  for (size_t i = 0; i < challenger.size(); ++i) {
    if (challenger[i].failed || reference[i].failed) continue;
    const double gain = reference[i].shortfall - challenger[i].shortfall;
    // Only the verdict on all the gains may depend on the objective's size, or a constant in it
    // would change the last digits of the weights.
    differs |= BeyondRounding(gain, reference[i].objective) != 0;
    ++count;
    sum += gain;
    squares += gain * gain;
  }
  if (count < 2 || sum == 0 || !differs) return 0;
  const double variance = std::max(0.0, squares - sum * sum / count) / (count - 1);
  return sum / std::sqrt(count * variance);
}

// The best of many epochs or candidates leads by about one standard error through luck alone.
double SupportedShare(double evidence) { return std::clamp((evidence - 1) / 1.5, 0.0, 1.0); }

absl::StatusOr<std::vector<CaseScores>> ScoreCases(const ProblemData& problem,
                                                   const ScoringSolves& options,
                                                   std::vector<std::unique_ptr<CostModel>> models,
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
