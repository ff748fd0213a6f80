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
      optima_(job.problem, tuning_.solves, job.solves, /*remember=*/false) {}

absl::Status TrainingOptima::Start(std::span<const int> samples) {
  // Each part is stored once it has been awaited, so that a stop loses little.
  constexpr size_t kPart = 128;
  for (size_t first = 0; wanted_ && first < samples.size(); first += kPart) {
    std::vector<Case> cases;
    for (const int sample : samples.subspan(first, std::min(kPart, samples.size() - first))) {
      SOLVENT_ASSIGN_OR_RETURN(
          TaskPtr task, tuning_.tasks->ForTraining(sample, {tuning_.seed, Purpose::kTrainingTask}));
      cases.push_back({sample, std::move(task)});
    }
    started_.push_back(optima_.Start(std::move(cases), Urgency::kAhead));
  }
  return absl::OkStatus();
}

absl::Status TrainingOptima::Complete(std::span<const int> samples) {
  if (!wanted_) return absl::OkStatus();
  job_.context.observer.OnStage({"solving true optima", static_cast<double>(samples.size())});
  SOLVENT_RETURN_IF_ERROR(AwaitStarted());
  SOLVENT_RETURN_IF_ERROR(Start(samples));
  return AwaitStarted();
}

absl::Status TrainingOptima::AwaitStarted() {
  for (; !started_.empty(); started_.pop_front())
    SOLVENT_RETURN_IF_ERROR(optima_.Await(started_.front()));
  return absl::OkStatus();
}

}  // namespace solvent
