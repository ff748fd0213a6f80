#include "trainer/training/batch_source.h"

#include <algorithm>
#include <utility>

#include "common/status_macros.h"

namespace solvent {

int SpareSteps(double step_seconds, std::int64_t step_bytes) {
  constexpr double kMostSteps = 12;
  // A job that stops early has solved them in vain.
  constexpr double kMostSeconds = 0.5;
  constexpr double kMostBytes = 8 << 20;
  if (step_seconds == 0) return 0;
  return static_cast<int>(std::min(
      {kMostSteps, kMostSeconds / step_seconds, kMostBytes / static_cast<double>(step_bytes)}));
}

BatchSource::BatchSource(const Supervision& supervision, const CostTraining& training,
                         JobSolves& solves)
    : train_(training.train),
      training_(training),
      steps_per_epoch_(training.StepsPerEpoch()),
      steps_(steps_per_epoch_ * training.loop.epochs),
      solves_(solves),
      references_(training.loss->NeedsSolves()
                      ? supervision.NewReferences(training.solves, solves,
                                                  /*remember=*/!training.tasks->draws())
                      : nullptr) {}

absl::StatusOr<ReferenceRequest> BatchSource::Take(std::int64_t step) {
  if (references_ == nullptr) {
    SOLVENT_ASSIGN_OR_RETURN(std::vector<Case> cases, CasesOf(step));
    return ReferenceRequest{std::move(cases)};
  }
  next_step_ = std::max(next_step_, step);
  SOLVENT_RETURN_IF_ERROR(LookAheadOf(step - 1));
  Group& group = ahead_.front();
  SOLVENT_RETURN_IF_ERROR(references_->Await(group.request));
  const int start = group.taken;
  group.taken += group.sizes.front();
  group.sizes.pop_front();
  const ReferenceRequest& all = group.request;
  ReferenceRequest batch{{all.cases.begin() + start, all.cases.begin() + group.taken},
                         {all.optima.begin() + start, all.optima.begin() + group.taken}};
  if (group.sizes.empty()) ahead_.pop_front();
  return batch;
}

absl::Status BatchSource::LookAheadOf(std::int64_t step) {
  if (references_ == nullptr) return absl::OkStatus();
  const int batch_size = training_.loop.batch_size;
  const int spare =
      SpareSteps(solves_.lane().mean_solve_seconds() * batch_size, task_bytes_ * batch_size);
  // An optimum needs as long to come back as a step in flight does.
  constexpr std::int64_t kHugeTaskBytes = 16 << 20;
  const int lead = task_bytes_ < kHugeTaskBytes ? 4 : 2;
  const std::int64_t horizon = std::min(step + training_.loop.staleness + lead + spare, steps_);
  while (next_step_ < horizon) SOLVENT_RETURN_IF_ERROR(StartGroup());
  return absl::OkStatus();
}

absl::Status BatchSource::StartGroup() {
  constexpr size_t kFewestCases = 256;
  // Larger tasks take longer to draw and to solve, and a step waits for its whole group.
  constexpr std::int64_t kMostBytes = 1536 << 10;
  Group& group = ahead_.emplace_back();
  std::vector<Case> cases;
  do {
    SOLVENT_ASSIGN_OR_RETURN(const std::vector<Case> more, CasesOf(next_step_++));
    cases.insert(cases.end(), more.begin(), more.end());
    group.sizes.push_back(static_cast<int>(more.size()));
    task_bytes_ = cases.front().task->approximate_bytes();
  } while (next_step_ < steps_ && cases.size() < kFewestCases &&
           (std::ssize(cases) + group.sizes.back()) * task_bytes_ < kMostBytes);
  group.request = references_->Start(std::move(cases), Urgency::kAhead);
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Case>> BatchSource::CasesOf(std::int64_t step) {
  const std::uint64_t seed = training_.seed;
  const std::int64_t epoch = step / steps_per_epoch_;
  if (std::exchange(ordered_epoch_, epoch) != epoch) {
    order_ = KeyedRandom(seed, Purpose::kSampleOrder, epoch)
                 .Permutation(static_cast<int>(train_.size()));
  }
  const size_t batch_size = training_.loop.batch_size;
  const size_t start = step % steps_per_epoch_ * batch_size;
  std::vector<Case> cases;
  for (size_t i = start; i < std::min(start + batch_size, train_.size()); ++i) {
    const int sample = train_[order_[i]];
    SOLVENT_ASSIGN_OR_RETURN(TaskPtr task,
                             training_.tasks->ForTraining(
                                 sample, KeyedRandom(seed, Purpose::kTrainingTask, epoch, sample)));
    cases.push_back({sample, std::move(task)});
  }
  return cases;
}

}  // namespace solvent
