#include "trainer/selection/recipe_context.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "common/status_macros.h"
#include "trainer/solving/solve_strategy.h"

namespace solvent {

CostTraining TuningOf(CostTraining training, const v1::SolveStrategy& strategy) {
  if (!strategy.relaxed()) return training;
  for (v1::SolveOptions* options : {&training.solves, &training.validation_solves.optima,
                                    &training.validation_solves.decisions})
    Relax(strategy, *options);
  return training;
}

TrainingOptima::TrainingOptima(const RecipeContext& job)
    : job_(job),
      tuning_(job.Tuning()),
      // Under a time limit, training had better start as soon as the first optima are back.
      wanted_(job.solves.caches().shared != nullptr && tuning_.tasks->repeats() &&
              tuning_.SolvesPerSample() > 0 && !job.space.timed),
      optima_(job.problem, tuning_.solves, job.solves) {}

absl::Status TrainingOptima::Start(std::span<const int> samples) {
  if (!wanted_) return absl::OkStatus();
  std::vector<Case> cases;
  for (const int sample : samples) {
    SOLVENT_ASSIGN_OR_RETURN(
        TaskPtr task, tuning_.tasks->ForTraining(sample, {tuning_.seed, Purpose::kTrainingTask}));
    cases.push_back({sample, std::move(task)});
  }
  optima_.Add(cases);
  return absl::OkStatus();
}

absl::Status TrainingOptima::Complete(std::span<const int> samples) {
  if (!wanted_) return absl::OkStatus();
  job_.context.observer.OnStage({"solving true optima", static_cast<double>(samples.size())});
  SOLVENT_RETURN_IF_ERROR(optima_.Await());
  SOLVENT_RETURN_IF_ERROR(Start(samples));
  return optima_.Await();
}

}  // namespace solvent
