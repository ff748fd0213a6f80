#include "trainer/jobs/scheduler.h"

#include <algorithm>
#include <utility>

#include "absl/log/absl_log.h"
#include "absl/time/clock.h"
#include "common/process.h"
#include "common/sha256.h"
#include "common/status_macros.h"

namespace solvent {
namespace {

// A crash of the trainer counts against every running job. After a few, a job runs alone until it
// checkpoints, so that the one at fault is the only one to reach the last.
constexpr int kCrashesBeforeRunningAlone = 2;
constexpr int kCrashesToFail = 5;

void SetFailure(const absl::Status& status, v1::Job& job) {
  job.set_state(v1::JOB_STATE_FAILED);
  job.clear_result();
  job.mutable_error()->set_code(status.raw_code());
  job.mutable_error()->set_message(status.message());
}

void SetStage(const Stage& stage, v1::Progress& progress) {
  progress.set_stage(stage.name);
  progress.set_solves(static_cast<std::int64_t>(stage.solves));
  progress.clear_solves_done();
  progress.clear_seconds_left();
}

}  // namespace

class Scheduler::Observer : public JobObserver {
 public:
  Observer(Scheduler& scheduler, v1::JobRecord& record) : scheduler_(scheduler), record_(record) {}

  void OnStep(std::int64_t steps_done, std::int64_t steps) override {
    const absl::MutexLock lock(scheduler_.mutex_);
    record_.mutable_job()->mutable_progress()->set_steps_done(steps_done);
    record_.mutable_job()->mutable_progress()->set_steps(steps);
  }

  void OnEpoch(const v1::EpochReport& report) override {
    const absl::MutexLock lock(scheduler_.mutex_);
    *record_.mutable_job()->mutable_progress()->mutable_last_epoch() = report;
    const bool is_new = report.epoch() > record_.epochs_size();
    *(is_new ? record_.add_epochs() : record_.mutable_epochs(report.epoch() - 1)) = report;
  }

  void OnStage(const Stage& stage) override {
    const absl::MutexLock lock(scheduler_.mutex_);
    SetStage(stage, *record_.mutable_job()->mutable_progress());
  }

  void OnPace(std::int64_t solves_done, std::optional<double> seconds_left) override {
    const absl::MutexLock lock(scheduler_.mutex_);
    v1::Progress& progress = *record_.mutable_job()->mutable_progress();
    progress.set_solves_done(solves_done);
    if (seconds_left) progress.set_seconds_left(*seconds_left);
  }

  void OnCheckpoint() override {
    const absl::MutexLock lock(scheduler_.mutex_);
    if (record_.starts_without_checkpoint() == 0) return;
    record_.set_starts_without_checkpoint(0);
    // If this is lost, the count is only too cautious.
    scheduler_.store_.Update(record_).IgnoreError();
    scheduler_.changed_.SignalAll();
  }

  void OnWarning(const v1::Diagnostic& warning) override {
    const absl::MutexLock lock(scheduler_.mutex_);
    ABSL_LOG(WARNING) << "job " << record_.job().id() << ": " << warning.text();
    *record_.mutable_job()->add_diagnostics() = warning;
  }

 private:
  Scheduler& scheduler_;
  v1::JobRecord& record_;
};

Scheduler::Scheduler(JobStore store, Hooks hooks, std::int64_t max_queued)
    : hooks_(std::move(hooks)), max_queued_(max_queued), store_(std::move(store)) {}

Scheduler::~Scheduler() { Stop(); }

absl::Status Scheduler::Start(int threads) {
  const absl::MutexLock lock(mutex_);
  SOLVENT_ASSIGN_OR_RETURN(std::vector<v1::JobRecord> unfinished, store_.Unfinished());
  for (v1::JobRecord& record : unfinished) {
    record.mutable_job()->set_state(v1::JOB_STATE_QUEUED);
    live_.push_back({.record = std::move(record)});
  }
  for (int i = 0; i < threads; ++i) threads_.emplace_back([this] { RunJobs(); });
  return absl::OkStatus();
}

void Scheduler::Stop() {
  {
    const absl::MutexLock lock(mutex_);
    stopping_ = true;
    for (Live& live : live_) live.stop.request_stop();
    changed_.SignalAll();
  }
  threads_.clear();
}

absl::StatusOr<std::optional<v1::Job>> Scheduler::FindByKey(const std::string& key,
                                                            const std::string& request_sha256) {
  const absl::MutexLock lock(mutex_);
  return Known(key, request_sha256);
}

absl::Status Scheduler::CheckRoom() {
  const absl::MutexLock lock(mutex_);
  return Room();
}

absl::StatusOr<v1::Job> Scheduler::Submit(v1::JobRecord record, const std::string& key) {
  const absl::MutexLock lock(mutex_);
  SOLVENT_ASSIGN_OR_RETURN(std::optional<v1::Job> known, Known(key, record.request_sha256()));
  if (known) return *std::move(known);
  SOLVENT_RETURN_IF_ERROR(Room());
  v1::Job& job = *record.mutable_job();
  job.set_id(RandomHex(12));
  job.set_state(v1::JOB_STATE_QUEUED);
  job.mutable_submit_time()->set_seconds(absl::ToUnixSeconds(absl::Now()));
  SOLVENT_RETURN_IF_ERROR(store_.Insert(record, key));
  ABSL_LOG(INFO) << "job " << job.id() << ": accepted";
  live_.push_back({.record = record});
  changed_.SignalAll();
  return job;
}

absl::StatusOr<v1::JobRecord> Scheduler::Get(const std::string& id, absl::Duration patience) {
  const absl::MutexLock lock(mutex_);
  const absl::Time deadline = absl::Now() + patience;
  for (const Live* live = FindLive(id); live != nullptr && !HasEnded(live->record.job());
       live = FindLive(id)) {
    if (absl::Now() >= deadline) break;
    changed_.WaitWithDeadline(&mutex_, deadline);
  }
  return Current(id);
}

absl::StatusOr<JobStore::Page> Scheduler::List(int size, const std::string& token) {
  const absl::MutexLock lock(mutex_);
  SOLVENT_ASSIGN_OR_RETURN(JobStore::Page page, store_.List(size, token));
  for (v1::JobRecord& record : page.records) {
    if (const Live* live = FindLive(record.job().id())) record = live->record;
  }
  return page;
}

std::vector<v1::Job> Scheduler::Active() {
  const absl::MutexLock lock(mutex_);
  std::vector<v1::Job> jobs;
  for (const Live& live : live_) {
    if (!HasEnded(live.record.job())) jobs.push_back(live.record.job());
  }
  return jobs;
}

absl::StatusOr<v1::Job> Scheduler::Cancel(const std::string& id) {
  const absl::MutexLock lock(mutex_);
  for (Live* live = FindLive(id); live != nullptr && !HasEnded(live->record.job());
       live = FindLive(id)) {
    live->cancel_requested = true;
    if (live->record.job().state() == v1::JOB_STATE_QUEUED) {
      absl::Status ended = End(*live, {absl::CancelledError("cancelled")});
      if (ended.ok()) continue;
      live->cancel_requested = false;
      return ended;
    }
    if (stopping_) return absl::UnavailableError("the trainer is stopping");
    live->stop.request_stop();
    changed_.Wait(&mutex_);
  }
  SOLVENT_ASSIGN_OR_RETURN(const v1::JobRecord record, Current(id));
  return record.job();
}

absl::StatusOr<v1::Job> Scheduler::Resume(const std::string& id) {
  const absl::MutexLock lock(mutex_);
  SOLVENT_ASSIGN_OR_RETURN(v1::JobRecord record, Current(id));
  v1::Job& job = *record.mutable_job();
  if (!HasEnded(job)) return job;
  if (job.state() == v1::JOB_STATE_SUCCEEDED) {
    return absl::FailedPreconditionError(absl::StrCat("job ", id, " has already succeeded"));
  }
  SOLVENT_RETURN_IF_ERROR(Room());
  job.set_state(v1::JOB_STATE_QUEUED);
  job.clear_error();
  job.clear_files();
  record.set_starts_without_checkpoint(0);
  SOLVENT_RETURN_IF_ERROR(store_.Update(record));
  Forget(id);
  live_.push_back({.record = record});
  changed_.SignalAll();
  return job;
}

absl::Status Scheduler::Delete(const std::string& id) {
  const absl::MutexLock lock(mutex_);
  SOLVENT_ASSIGN_OR_RETURN(const v1::JobRecord record, Current(id));
  if (!HasEnded(record.job())) {
    return absl::FailedPreconditionError(
        absl::StrCat("job ", id, " has not ended; cancel it first"));
  }
  SOLVENT_RETURN_IF_ERROR(store_.Remove(id));
  Forget(id);
  return absl::OkStatus();
}

void Scheduler::RunJobs() {
  while (true) {
    Live* live = nullptr;
    v1::Job job;
    {
      const absl::MutexLock lock(mutex_);
      while (!stopping_ && (live = NextToRun()) == nullptr) changed_.Wait(&mutex_);
      if (live == nullptr) return;
      if (const absl::Status begun = Begin(*live); !begun.ok()) {
        while (AwaitStore(End(*live, {begun}))) continue;
        continue;
      }
      job = live->record.job();
    }
    Observer observer(*this, live->record);
    const JobOutcome outcome = hooks_.run(job, observer, live->stop.get_token());
    const absl::MutexLock lock(mutex_);
    // If the trainer stops first, the next one ends the job again from its checkpoints.
    while (AwaitStore(End(*live, outcome))) continue;
  }
}

Scheduler::Live* Scheduler::NextToRun() {
  Live* next = nullptr;
  bool any_running = false;
  for (Live& live : live_) {
    const v1::JobState state = live.record.job().state();
    if (state == v1::JOB_STATE_RUNNING) {
      // A running job's count includes its present start, which is no crash yet.
      if (live.record.starts_without_checkpoint() > kCrashesBeforeRunningAlone) return nullptr;
      any_running = true;
    }
    if (state == v1::JOB_STATE_QUEUED && next == nullptr) next = &live;
  }
  const bool must_wait = next != nullptr && any_running &&
                         next->record.starts_without_checkpoint() >= kCrashesBeforeRunningAlone;
  return must_wait ? nullptr : next;
}

absl::Status Scheduler::Begin(Live& live) {
  const int crashes = live.record.starts_without_checkpoint();
  if (crashes >= kCrashesToFail) {
    return absl::AbortedError(absl::StrCat("the trainer died ", crashes,
                                           " times while running this job, with no ",
                                           "new checkpoint; see its log and its memory limit"));
  }
  live.record.set_starts_without_checkpoint(crashes + 1);
  live.record.mutable_job()->set_state(v1::JOB_STATE_RUNNING);
  ABSL_LOG(INFO) << "job " << live.record.job().id() << ": running";
  absl::Status saved = store_.Update(live.record);
  while (AwaitStore(saved)) saved = store_.Update(live.record);
  return absl::IsUnavailable(saved) ? absl::CancelledError("the trainer is stopping") : saved;
}

bool Scheduler::AwaitStore(const absl::Status& status) {
  if (!absl::IsUnavailable(status) || stopping_) return false;
  ABSL_LOG_EVERY_N_SEC(WARNING, 60) << "waiting for another process: " << status.message();
  changed_.WaitWithTimeout(&mutex_, absl::Seconds(1));
  return true;
}

absl::Status Scheduler::End(Live& live, const JobOutcome& outcome) {
  v1::JobRecord before = live.record;
  v1::Job& job = *live.record.mutable_job();
  const std::string id = job.id();
  live.record.set_starts_without_checkpoint(0);
  job.mutable_files()->Assign(outcome.files.begin(), outcome.files.end());
  if (job.has_progress()) SetStage({}, *job.mutable_progress());
  if (outcome.result.ok()) {
    job.set_state(v1::JOB_STATE_SUCCEEDED);
    *job.mutable_result() = *outcome.result;
  } else if (absl::IsCancelled(outcome.result.status())) {
    job.set_state(live.cancel_requested ? v1::JOB_STATE_CANCELLED : v1::JOB_STATE_QUEUED);
  } else {
    SetFailure(outcome.result.status(), job);
  }
  absl::Status saved = store_.Update(live.record);
  if (absl::IsUnavailable(saved)) {
    live.record = std::move(before);
    return saved;
  }
  if (!saved.ok() && job.state() == v1::JOB_STATE_SUCCEEDED) SetFailure(saved, job);
  ABSL_LOG(INFO) << "job " << id << ": " << v1::JobState_Name(job.state()) << " "
                 << Printable(job.error().message());
  if (job.state() == v1::JOB_STATE_SUCCEEDED) hooks_.clean_up(id);
  if (saved.ok() && HasEnded(job)) Forget(id);
  changed_.SignalAll();
  return absl::OkStatus();
}

Scheduler::Live* Scheduler::FindLive(const std::string& id) {
  const auto found =
      std::ranges::find_if(live_, [&](const Live& live) { return live.record.job().id() == id; });
  return found == live_.end() ? nullptr : &*found;
}

absl::StatusOr<v1::JobRecord> Scheduler::Current(const std::string& id) {
  const Live* live = FindLive(id);
  return live != nullptr ? live->record : store_.Get(id);
}

absl::StatusOr<std::optional<v1::Job>> Scheduler::Known(const std::string& key,
                                                        const std::string& request_sha256) {
  if (key.empty()) return std::nullopt;
  SOLVENT_ASSIGN_OR_RETURN(const std::optional<v1::JobRecord> record, store_.FindByKey(key));
  if (!record) return std::nullopt;
  if (record->request_sha256() != request_sha256) {
    return absl::AlreadyExistsError(absl::StrCat("the idempotency key belongs to job ",
                                                 record->job().id(), ", which has another spec"));
  }
  const Live* live = FindLive(record->job().id());
  return (live != nullptr ? live->record : *record).job();
}

absl::Status Scheduler::Room() {
  const auto unfinished =
      std::ranges::count_if(live_, [](const Live& live) { return !HasEnded(live.record.job()); });
  if (unfinished < max_queued_) return absl::OkStatus();
  return absl::ResourceExhaustedError(
      absl::StrCat("the queue is full: the trainer's --max-queued-jobs is ", max_queued_));
}

void Scheduler::Forget(const std::string& id) {
  live_.remove_if([&](const Live& live) { return live.record.job().id() == id; });
}

}  // namespace solvent
