#include "trainer/training/batch_source.h"

#include <algorithm>
#include <utility>

#include "trainer/training/recorded_decisions.h"
#include "trainer/training/training_tasks.h"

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

BatchSource::BatchSource(const Workload& workload, const JobShape& shape, bool needs_optima,
                         JobSolves& solves, const JobContext& context)
    : workload_(workload),
      shape_(shape),
      needs_optima_(needs_optima),
      solves_optima_(needs_optima && !workload.data.holds_decisions),
      solves_(solves),
      optima_(workload, workload.training().solves(), solves, context,
              /*remember=*/!workload.samples_tasks() || workload.family.generate == nullptr) {}

absl::StatusOr<TrueOptima::Request> BatchSource::Take(std::int64_t step) {
  if (!solves_optima_) {
    TrueOptima::Request batch;
    SOLVENT_ASSIGN_OR_RETURN(batch.cases, CasesOf(step));
    if (!needs_optima_) return batch;
    for (const Case& recorded : batch.cases) {
      const std::vector<double> decision = RecordedDecision(workload_, recorded.sample);
      batch.optima.emplace_back(std::make_shared<v1::SolveResult>())
          ->mutable_values()
          ->Assign(decision.begin(), decision.end());
    }
    return batch;
  }
  next_step_ = std::max(next_step_, step);
  SOLVENT_RETURN_IF_ERROR(LookAheadOf(step - 1));
  Group& group = ahead_.front();
  SOLVENT_RETURN_IF_ERROR(optima_.Await(group.request));
  const int start = group.taken;
  group.taken += group.sizes.front();
  group.sizes.pop_front();
  const TrueOptima::Request& all = group.request;
  TrueOptima::Request batch{{all.cases.begin() + start, all.cases.begin() + group.taken},
                            {all.optima.begin() + start, all.optima.begin() + group.taken}};
  if (group.sizes.empty()) ahead_.pop_front();
  return batch;
}

absl::Status BatchSource::LookAheadOf(std::int64_t step) {
  if (!solves_optima_) return absl::OkStatus();
  const int batch_size = workload_.training().batch_size();
  const int spare =
      SpareSteps(solves_.lane().mean_solve_seconds() * batch_size, task_bytes_ * batch_size);
  // An optimum needs as long to come back as a step in flight does.
  const std::int64_t horizon = std::min(step + shape_.staleness + 4 + spare, shape_.steps());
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
  } while (next_step_ < shape_.steps() && cases.size() < kFewestCases &&
           (std::ssize(cases) + group.sizes.back()) * task_bytes_ < kMostBytes);
  group.request = optima_.Start(std::move(cases), Urgency::kAhead);
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Case>> BatchSource::CasesOf(std::int64_t step) {
  const std::vector<int>& train = workload_.data.train;
  const std::uint64_t seed = workload_.spec.seed();
  const std::int64_t epoch = step / shape_.steps_per_epoch;
  if (std::exchange(ordered_epoch_, epoch) != epoch) {
    order_ =
        KeyedRandom(seed, Purpose::kSampleOrder, epoch).Permutation(static_cast<int>(train.size()));
  }
  const size_t batch_size = workload_.training().batch_size();
  const size_t start = step % shape_.steps_per_epoch * batch_size;
  std::vector<Case> cases;
  for (size_t i = start; i < std::min(start + batch_size, train.size()); ++i) {
    Case& next = cases.emplace_back(train[order_[i]], FixedTaskOf(workload_, train[order_[i]]));
    if (!workload_.samples_tasks()) continue;
    SOLVENT_ASSIGN_OR_RETURN(
        next.task, workload_.family.ForTraining(
                       next.sample, KeyedRandom(seed, Purpose::kTrainingTask, epoch, next.sample)));
  }
  return cases;
}

}  // namespace solvent
