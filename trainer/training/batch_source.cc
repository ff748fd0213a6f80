#include "trainer/training/batch_source.h"

#include <algorithm>
#include <utility>

namespace solvent {

BatchSource::BatchSource(const Workload& workload, const JobShape& shape, bool needs_optima,
                         JobSolves& solves, OptimumStore* store)
    : workload_(workload),
      shape_(shape),
      needs_optima_(needs_optima),
      optima_(workload, workload.training().solves(), solves, store,
              /*remember=*/!workload.samples_tasks() || workload.family.generate == nullptr) {}

absl::StatusOr<TrueOptima::Request> BatchSource::Take(std::int64_t step) {
  if (!needs_optima_) {
    SOLVENT_ASSIGN_OR_RETURN(std::vector<Case> cases, CasesOf(step));
    return TrueOptima::Request{.cases = std::move(cases)};
  }
  // An optimum needs as long to come back as a step in flight does.
  const std::int64_t horizon = std::min(step + shape_.staleness + 3, shape_.steps());
  for (std::int64_t next = step + std::ssize(ahead_); next < horizon; ++next) {
    SOLVENT_ASSIGN_OR_RETURN(std::vector<Case> cases, CasesOf(next));
    ahead_.push_back(optima_.Start(std::move(cases), Urgency::kAhead));
  }
  TrueOptima::Request request = std::move(ahead_.front());
  ahead_.pop_front();
  SOLVENT_RETURN_IF_ERROR(optima_.Await(request));
  return request;
}

absl::StatusOr<std::vector<Case>> BatchSource::CasesOf(std::int64_t step) {
  const std::vector<int>& train = workload_.data.train;
  const std::uint64_t seed = workload_.spec.seed();
  const std::int64_t epoch = step / shape_.steps_per_epoch;
  if (std::exchange(ordered_epoch_, epoch) != epoch) {
    order_ = KeyedRandom(seed, Purpose::kSampleOrder, epoch).Permutation(static_cast<int>(train.size()));
  }
  const size_t batch_size = workload_.training().batch_size();
  const size_t start = step % shape_.steps_per_epoch * batch_size;
  std::vector<Case> cases;
  for (size_t i = start; i < std::min(start + batch_size, train.size()); ++i) {
    Case& next = cases.emplace_back(train[order_[i]], workload_.family.base());
    if (!workload_.samples_tasks()) continue;
    SOLVENT_ASSIGN_OR_RETURN(next.task,
                             workload_.family.Draw(KeyedRandom(seed, Purpose::kTrainingTask, epoch, next.sample)));
  }
  return cases;
}

}  // namespace solvent
