#include "trainer/training/side_by_side.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <deque>
#include <future>
#include <memory>
#include <numeric>
#include <stop_token>

#include "absl/cleanup/cleanup.h"
#include "absl/time/clock.h"
#include "trainer/training/checkpoint.h"
#include "trainer/training/job_size.h"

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

// Whether the epochs since the last comparison were worth their solves.
bool Gained(const ValidationScore& before, const ValidationScore& after) {
  constexpr double kLeastGain = 0.02;
  return after.failures < before.failures ||
         before.regret - after.regret > kLeastGain * std::abs(before.regret);
}

}  // namespace

// One candidate's run, with the lane and the folder that it uses.
class SideBySide::Runner : public JobObserver {
 public:
  Runner(SideBySide& all, Entrant& entrant, int index, const JobContext& group)
      : all_(all),
        entrant_(entrant),
        index_(index),
        context_{*this,
                 group.device,
                 group.stop,
                 group.stored_optima,
                 group.directory.empty()
                     ? Path()
                     : group.directory / kCandidatesFolder / absl::StrCat(index),
                 group.checkpoint_interval,
                 group.deadline,
                 group.shared_optima},
        lane_(all.solves_.lane(),
              absl::StrCat("candidate ", index + 1, " of ", group.directory.filename().string()),
              group.stop) {}

  Entrant& entrant() { return entrant_; }
  bool concluded() const { return concluded_; }
  // Its best so far, and whether that is clearly better than at the pause before.
  const ValidationScore& score() const { return score_; }
  bool gained() const { return !previous_score_ || Gained(*previous_score_, score_); }

  absl::Status TrainThrough(int epoch) {
    const absl::Time start = absl::Now();
    if (run_ == nullptr) {
      if (!context_.directory.empty()) SOLVENT_RETURN_IF_ERROR(MakeDirectories(context_.directory));
      SOLVENT_ASSIGN_OR_RETURN(
          run_, TrainingRun::Start(entrant_.workload, solves_, context_, entrant_.model));
    } else {
      previous_score_ = score_;
    }
    SOLVENT_RETURN_IF_ERROR(run_->TrainThrough(epoch));
    seconds_ += absl::ToDoubleSeconds(absl::Now() - start);
    score_ = run_->BestScore(epoch);
    if (!run_->GoesOnAfter(epoch)) Conclude();
    return absl::OkStatus();
  }

  // Makes its epochs, from the first, the job's.
  void Lead() {
    if (std::exchange(leads_, true) || run_ == nullptr) return;
    for (const v1::EpochReport& report : run_->epochs()) OnEpoch(report);
  }

  void Conclude() {
    if (std::exchange(concluded_, true)) return;
    entrant_.outcome = run_->Conclude(entrant_.model);
    run_.reset();
    lane_.DropWork();
    all_.SetSteps(index_, all_.steps_each_);
    const absl::MutexLock lock(all_.mutex_);
    AddCounts(solves_.counts(), all_.solves_.counts());
    v1::Timing& effort = all_.effort_;
    effort.set_training_seconds(effort.training_seconds() + seconds_);
    effort.set_network_seconds(effort.network_seconds() + entrant_.outcome.network_seconds);
    effort.set_waiting_seconds(effort.waiting_seconds() + lane_.waiting_seconds());
    effort.set_solving_seconds(effort.solving_seconds() + lane_.solving_seconds());
  }

  void OnStep(std::int64_t steps_done, std::int64_t /*steps*/) override {
    all_.SetSteps(index_, steps_done);
  }

  void OnEpoch(const v1::EpochReport& report) override {
    const absl::MutexLock lock(all_.mutex_);
    if (leads_) all_.context_.observer.OnEpoch(report);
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
  Entrant& entrant_;
  const int index_;
  const JobContext context_;
  PoolLane lane_;
  JobSolves solves_{lane_};
  std::unique_ptr<TrainingRun> run_;
  ValidationScore score_;
  std::optional<ValidationScore> previous_score_;
  double seconds_ = 0;
  bool leads_ = false;
  bool concluded_ = false;
};

SideBySide::SideBySide(const Workload& workload, int entrants, JobSolves& solves,
                       const JobContext& context)
    : solves_(solves),
      context_(context),
      steps_each_(((std::ssize(workload.data.train) - 1) / workload.training().batch_size() + 1) *
                  workload.training().epochs()),
      steps_done_(entrants) {}

absl::Status SideBySide::Train(std::span<Entrant> group, const Rules& rules) {
  if (group.empty()) return absl::OkStatus();
  std::stop_source stop;
  const std::stop_callback pass_on(context_.stop, [&] { stop.request_stop(); });
  JobContext context = context_;
  context.stop = stop.get_token();
  context.deadline = rules.deadline;
  std::deque<Runner> runners;
  // Those that have not lost, best first. Some may have ended by themselves.
  std::vector<Runner*> field;
  for (Entrant& entrant : group)
    field.push_back(&runners.emplace_back(*this, entrant, started_++, context));

  const Workload& workload = group.front().workload;
  const int epochs = workload.training().epochs();
  // Without validation samples there is nothing to compare, and patience 0 asks for every epoch.
  const bool races =
      rules.race && !workload.data.validation.empty() && workload.training().patience() > 0;
  for (int done = 0, next = races ? rules.race->first_epoch : epochs; done < epochs; next *= 2) {
    const bool is_last =
        !races || (std::ssize(field) <= rules.race->finalists && !rules.race->needs_gains);
    next = is_last ? epochs : std::min(next, epochs);
    std::vector<Runner*> running;
    std::ranges::remove_copy_if(field, std::back_inserter(running), &Runner::concluded);
    if (running.empty()) break;
    const double epochs_ahead = static_cast<double>(running.size()) * (next - done);
    context_.observer.OnStage(
        {.name = races ? absl::StrCat(rules.stage, ", to epoch ", next) : rules.stage,
         .solves = epochs_ahead * SolvesInEpoch(workload),
         .steps = epochs_ahead * static_cast<double>(steps_each_) / epochs,
         .deadline = rules.deadline});
    if (rules.report_epochs) running.front()->Lead();
    SOLVENT_RETURN_IF_ERROR(TrainThrough(next, running, stop, rules.deadline));
    done = next;
    if (done == epochs) break;

    std::ranges::stable_sort(field, {}, [](const Runner* runner) { return runner->score(); });
    const auto kept = std::max<size_t>(rules.race->finalists, (field.size() + 1) / 2);
    while (field.size() > kept) {
      field.back()->Conclude();
      field.back()->entrant().dropped_after_epoch = done;
      field.pop_back();
    }
    for (Runner* runner : field) {
      if (rules.race->needs_gains && !runner->gained()) runner->Conclude();
    }
  }
  return absl::OkStatus();
}

absl::Status SideBySide::TrainThrough(int epoch, std::span<Runner* const> runners,
                                      std::stop_source& stop, absl::Time deadline) {
  std::atomic<int> next = 0;
  const auto work = [&] {
    // A failure, be it a status or LibTorch's exception, stops the others.
    absl::Cleanup stop_the_others = [&] { stop.request_stop(); };
    for (int i = next++; i < runners.size(); i = next++)
      SOLVENT_RETURN_IF_ERROR(runners[i]->TrainThrough(epoch));
    std::move(stop_the_others).Cancel();
    return absl::OkStatus();
  };
  // Under a deadline all start at once, so that each gets its share of the time.
  const int room =
      deadline == absl::InfiniteFuture() ? std::max(1, solves_.lane().pool_threads()) : INT32_MAX;
  std::vector<std::future<absl::Status>> threads;
  while (threads.size() < std::min<size_t>(room, runners.size()))
    threads.push_back(std::async(std::launch::async, work));
  absl::Status status;
  for (std::future<absl::Status>& thread : threads) {
    const absl::Status ended = thread.get();
    if (!ended.ok() && (status.ok() || absl::IsCancelled(status))) status = ended;
  }
  return status;
}

void SideBySide::SetSteps(int index, std::int64_t steps_done) {
  const absl::MutexLock lock(mutex_);
  steps_done_[index] = steps_done;
  context_.observer.OnStep(std::accumulate(steps_done_.begin(), steps_done_.end(), std::int64_t{0}),
                           steps_each_ * std::ssize(steps_done_));
}

}  // namespace solvent
