#include "trainer/selection/recipe_context.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "common/status_macros.h"
#include "trainer/solving/solve_strategy.h"
#include "trainer/solving/true_optima.h"

namespace solvent {

CostTraining RecipeContext::Tuning() const {
  CostTraining training = space.training;
  if (!strategy().relaxed()) return training;
  for (v1::SolveOptions* options : {&training.solves, &training.validation_solves.optima,
                                    &training.validation_solves.decisions})
    Relax(strategy(), *options);
  return training;
}

absl::Status RecipeContext::SolveSharedOptima(const CostTraining& tuning) const {
  // Under a time limit, training had better start as soon as the first optima are back.
  if (solves.caches().shared == nullptr || !tuning.tasks->repeats() ||
      tuning.SolvesPerSample() == 0 || space.timed) {
    return absl::OkStatus();
  }
  const std::span<const int> train = tuning.train;
  context.observer.OnStage({"solving true optima", static_cast<double>(train.size())});
  TrueOptima optima(problem, tuning.solves, solves, /*remember=*/false);
  // Each part is stored once it is solved, so that a stop loses little.
  const size_t part = std::max(128, 4 * solves.lane().pool_threads());
  for (size_t first = 0; first < train.size(); first += part) {
    std::vector<Case> cases;
    for (const int sample : train.subspan(first, std::min(part, train.size() - first))) {
      SOLVENT_ASSIGN_OR_RETURN(
          TaskPtr task, tuning.tasks->ForTraining(sample, {tuning.seed, Purpose::kTrainingTask}));
      cases.push_back({sample, std::move(task)});
    }
    ReferenceRequest request = optima.Start(std::move(cases), Urgency::kNow);
    SOLVENT_RETURN_IF_ERROR(optima.Await(request));
  }
  return absl::OkStatus();
}

}  // namespace solvent
