#include "trainer/selection/case_scores.h"

#include <deque>
#include <ranges>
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
  std::vector<ScoreRequest> requests;
  requests.push_back({std::move(models), cases});
  SOLVENT_ASSIGN_OR_RETURN(
      std::vector<std::vector<CaseScores>> scores,
      ScoreSideBySide(problem, options, std::move(requests), deadline, solves));
  return std::move(scores.front());
}

absl::StatusOr<std::vector<std::vector<CaseScores>>> ScoreSideBySide(
    const ProblemData& problem, const ScoringSolves& options, std::vector<ScoreRequest> requests,
    absl::Time deadline, JobSolves& solves) {
  std::vector<std::vector<CaseScores>> scores(requests.size());
  std::deque<Scoreboard> boards;
  solves.lane().set_deadline(deadline);
  absl::Status status;
  for (size_t at = 0; at < requests.size() && status.ok(); ++at) {
    auto& [models, cases] = requests[at];
    scores[at].assign(models.size(), CaseScores(cases.size()));
    const auto record = [own = &scores[at]](size_t index, std::span<const CaseRegret> regrets,
                                            Doubles /*decision*/) {
      for (size_t i = 0; i < regrets.size(); ++i) (*own)[i][index] = regrets[i];
    };
    status = boards.emplace_back(problem, options, std::move(models), solves).Add(cases, record);
  }
  for (Scoreboard& board : boards) {
    if (status.ok()) status = board.Flush();
  }
  if (absl::IsDeadlineExceeded(status)) solves.lane().DropWork();
  SOLVENT_RETURN_IF_ERROR(status);
  for (CaseScores& own : std::views::join(scores)) TailMeasure::Of(problem).Rescore(own);
  return scores;
}

absl::StatusOr<std::vector<Case>> ComparedCases(const ProblemData& problem,
                                                const CostTraining& training,
                                                std::span<const int> samples) {
  // Drawn tasks are other ones than early stopping saw.
  return ValidationCases(*problem.tasks, samples, training.seed, /*round=*/1);
}

absl::StatusOr<std::vector<CaseScores>> ScoreSamples(const ProblemData& problem,
                                                     const CostTraining& training,
                                                     std::vector<std::unique_ptr<Policy>> models,
                                                     std::span<const int> samples,
                                                     absl::Time deadline, JobSolves& solves) {
  SOLVENT_ASSIGN_OR_RETURN(const std::vector<Case> cases,
                           ComparedCases(problem, training, samples));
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
