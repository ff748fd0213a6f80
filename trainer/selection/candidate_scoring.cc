#include "trainer/selection/candidate_scoring.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "common/status_macros.h"
#include "trainer/models/policies/policy.h"
#include "trainer/selection/case_scores.h"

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
  std::vector<std::unique_ptr<Policy>> models;
  models.reserve(candidates.size());
  for (const TrainedCandidate* candidate : candidates)
    models.push_back(MakePolicy(candidate->model, context.device));
  std::vector<Case> cases;
  for (int round = 0; round < SelectionRounds(*problem.tasks); ++round) {
    SOLVENT_ASSIGN_OR_RETURN(const std::vector<Case> more,
                             SelectionCases(problem, training.seed, round));
    cases.insert(cases.end(), more.begin(), more.end());
  }
  stage.solves = static_cast<double>(cases.size() * (1 + models.size()));
  context.observer.OnStage(stage);
  const absl::StatusOr<std::vector<CaseScores>> scores = ScoreCases(
      problem, training.validation_solves, std::move(models), cases, stage.deadline, solves);
  if (absl::IsDeadlineExceeded(scores.status())) return false;
  SOLVENT_RETURN_IF_ERROR(scores.status());
  for (size_t i = 0; i < candidates.size(); ++i) {
    RecordScore(MeanOver((*scores)[i]), *SupervisionOf(problem),
                training.validation_solves.decisions.relax(), candidates[i]->summary);
  }
  return true;
}

}  // namespace solvent
