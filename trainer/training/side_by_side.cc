#include "trainer/training/side_by_side.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <numeric>
#include <stop_token>

#include "absl/cleanup/cleanup.h"
#include "absl/time/clock.h"
#include "trainer/training/checkpoint.h"

namespace solvent {
namespace {

void AddCounts(const v1::SolveCounts& more, v1::SolveCounts& sum) {
  const google::protobuf::Reflection& reflection = *v1::SolveCounts::GetReflection();
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  reflection.ListFields(more, &fields);
  for (const auto* field : fields)
    reflection.SetInt64(&sum, field,
                        reflection.GetInt64(sum, field) + reflection.GetInt64(more, field));
}

}  // namespace

class SideBySide::Observer : public JobObserver {
 public:
  Observer(SideBySide& all, int index, bool report_epochs)
      : all_(all), index_(index), report_epochs_(report_epochs) {}

  void OnStep(std::int64_t steps_done, std::int64_t /*steps*/) override {
    all_.SetSteps(index_, steps_done);
  }

  void OnEpoch(const v1::EpochReport& report) override {
    const absl::MutexLock lock(all_.mutex_);
    if (report_epochs_) all_.context_.observer.OnEpoch(report);
  }

  void OnCheckpoint() override {
    const absl::MutexLock lock(all_.mutex_);
    all_.context_.observer.OnCheckpoint();
  }

  void OnWarning(const std::string& warning) override {
    const absl::MutexLock lock(all_.mutex_);
    all_.context_.observer.OnWarning(warning);
  }

 private:
  SideBySide& all_;
  const int index_;
  const bool report_epochs_;
};

SideBySide::SideBySide(const Workload& workload, int entrants, JobSolves& solves,
                       const JobContext& context)
    : solves_(solves),
      context_(context),
      steps_each_(((std::ssize(workload.data.train) - 1) / workload.training().batch_size() + 1) *
                  workload.training().epochs()),
      steps_done_(entrants) {}

absl::Status SideBySide::Train(std::span<Entrant> group, absl::Time deadline, bool report_epochs) {
  std::stop_source stop;
  const std::stop_callback pass_on(context_.stop, [&] { stop.request_stop(); });
  JobContext context = context_;
  context.stop = stop.get_token();
  context.deadline = deadline;
  std::atomic<int> next = 0;
  const auto work = [&] {
    // A failure, be it a status or LibTorch's exception, stops the others.
    absl::Cleanup stop_the_others = [&] { stop.request_stop(); };
    for (int i = next++; i < group.size(); i = next++)
      SOLVENT_RETURN_IF_ERROR(TrainOne(group[i], started_ + i, context, report_epochs && i == 0));
    std::move(stop_the_others).Cancel();
    return absl::OkStatus();
  };
  // Under a deadline all start at once, so that each gets its share of the time.
  const int room =
      deadline == absl::InfiniteFuture() ? std::max(1, solves_.lane().pool_threads()) : INT32_MAX;
  std::vector<std::future<absl::Status>> threads;
  while (threads.size() < std::min<size_t>(room, group.size()))
    threads.push_back(std::async(std::launch::async, work));
  absl::Status status;
  for (std::future<absl::Status>& thread : threads) {
    const absl::Status ended = thread.get();
    if (!ended.ok() && (status.ok() || absl::IsCancelled(status))) status = ended;
  }
  started_ += static_cast<int>(group.size());
  return status;
}

absl::Status SideBySide::TrainOne(Entrant& entrant, int index, const JobContext& context,
                                  bool report_epochs) {
  const absl::Time start = absl::Now();
  Observer observer(*this, index, report_epochs);
  JobContext own{observer,
                 context.device,
                 context.stop,
                 context.stored_optima,
                 {},
                 context.checkpoint_interval,
                 context.deadline};
  if (!context.directory.empty()) {
    own.directory = context.directory / kCandidatesFolder / absl::StrCat(index);
    SOLVENT_RETURN_IF_ERROR(MakeDirectories(own.directory));
  }
  PoolLane lane(
      solves_.lane(),
      absl::StrCat("candidate ", index + 1, " of ", context.directory.filename().string()),
      own.stop);
  JobSolves solves(lane);
  SOLVENT_ASSIGN_OR_RETURN(entrant.outcome,
                           solvent::Train(entrant.workload, solves, own, entrant.model));
  SetSteps(index, steps_each_);

  const absl::MutexLock lock(mutex_);
  AddCounts(solves.counts(), solves_.counts());
  effort_.set_training_seconds(effort_.training_seconds() +
                               absl::ToDoubleSeconds(absl::Now() - start));
  effort_.set_network_seconds(effort_.network_seconds() + entrant.outcome.network_seconds);
  effort_.set_waiting_seconds(effort_.waiting_seconds() + lane.waiting_seconds());
  effort_.set_solving_seconds(effort_.solving_seconds() + lane.solving_seconds());
  return absl::OkStatus();
}

void SideBySide::SetSteps(int index, std::int64_t steps_done) {
  const absl::MutexLock lock(mutex_);
  steps_done_[index] = steps_done;
  context_.observer.OnStep(std::accumulate(steps_done_.begin(), steps_done_.end(), std::int64_t{0}),
                           steps_each_ * std::ssize(steps_done_));
}

}  // namespace solvent
