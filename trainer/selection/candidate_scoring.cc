#include "trainer/selection/candidate_scoring.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "common/status_macros.h"
#include "trainer/evaluation/scoreboard.h"

namespace solvent {
namespace {

constexpr int kMostSelectionRounds = 4;
// This many training samples stand in where there are none to validate on.
constexpr size_t kMostStandIns = 100;

absl::StatusOr<std::vector<Case>> SelectionCases(const ProblemData& problem, std::uint64_t seed,
                                                 int round) {
  const Dataset& data = problem.data;
  std::span<const int> samples = data.validation;
  if (samples.empty())
    samples = std::span(data.train).last(std::min(kMostStandIns, data.train.size()));
  const std::span<const NamedTask> common = problem.tasks->common_tasks();
  // Drawn tasks are other ones than early stopping saw, whose best epoch was partly luck.
  if (common.size() != SelectionRounds(*problem.tasks))
    return ValidationCases(*problem.tasks, samples, seed, round + 1);
  std::vector<Case> cases;
  cases.reserve(samples.size());
  for (const int sample : samples) cases.push_back({sample, common[round].task});
  return cases;
}

}  // namespace

int SelectionRounds(const TaskSource& tasks) {
  if (!tasks.own_tasks().empty()) return 1;
  if (tasks.draws()) return kMostSelectionRounds;
  return std::min(kMostSelectionRounds, static_cast<int>(tasks.common_tasks().size()));
}

absl::StatusOr<bool> ScoreCandidates(const ProblemData& problem, const CostTraining& training,
                                     std::span<TrainedCandidate* const> candidates, Stage stage,
                                     JobSolves& solves, const JobContext& context) {
  std::vector<std::unique_ptr<CostModel>> models;
  models.reserve(candidates.size());
  for (const TrainedCandidate* candidate : candidates)
    models.push_back(MakeCostModel(candidate->model, context.device));
  Scoreboard board(problem, training.validation_solves, std::move(models), solves);
  std::vector<MeanRegret> means(candidates.size());
  const auto score_all = [&]() -> absl::Status {
    const int rounds = SelectionRounds(*problem.tasks);
    for (int round = 0; round < rounds; ++round) {
      SOLVENT_ASSIGN_OR_RETURN(const std::vector<Case> cases,
                               SelectionCases(problem, training.seed, round));
      if (round == 0) {
        stage.solves = static_cast<double>(rounds * cases.size() * (1 + means.size()));
        context.observer.OnStage(stage);
      }
      SOLVENT_RETURN_IF_ERROR(board.Add(cases, [&](size_t, std::span<const CaseRegret> regrets) {
        for (size_t i = 0; i < means.size(); ++i) means[i].Add(regrets[i]);
      }));
    }
    return board.Flush();
  };
  solves.lane().set_deadline(stage.deadline);
  const absl::Status status = score_all();
  if (absl::IsDeadlineExceeded(status)) {
    solves.lane().DropWork();
    return false;
  }
  SOLVENT_RETURN_IF_ERROR(status);
  for (size_t i = 0; i < means.size(); ++i) {
    v1::Candidate& summary = candidates[i]->summary;
    summary.set_validation_failed_decisions(static_cast<int>(means[i].failures()));
    if (!training.validation_solves.decisions.relax()) {
      board.supervision().Report(means[i], summary);
    } else if (means[i].decided() > 0) {
      summary.set_relaxed_validation_regret(means[i].mean_shortfall());
    }
  }
  return true;
}

}  // namespace solvent
