#ifndef SOLVENT_TRAINER_JOBS_SCHEDULER_H_
#define SOLVENT_TRAINER_JOBS_SCHEDULER_H_

#include <cstdint>
#include <functional>
#include <list>
#include <optional>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "trainer/jobs/job_store.h"
#include "trainer/training/job_context.h"

namespace solvent {

struct JobOutcome {
  absl::StatusOr<v1::JobResult> result;
  // What the run left to download.
  std::vector<std::string> files;
};

// Runs the stored jobs in order of submission, a few at a time, and is the only writer of their
// records. Thread-safe. While another process reads the store, jobs wait to begin and to end, and
// calls that would change it are Unavailable.
class Scheduler {
 public:
  struct Hooks {
    std::function<JobOutcome(const v1::Job&, JobObserver&, const std::stop_token&)> run;
    // This is called once a job's success is on disk.
    std::function<void(const std::string& id)> clean_up;
  };

  Scheduler(JobStore store, Hooks hooks, std::int64_t max_queued);
  ~Scheduler();

  // Queues the jobs that the last trainer left unfinished. With no threads, nothing runs.
  absl::Status Start(int threads);
  // Interrupts the running jobs, which the next trainer will resume.
  void Stop();

  // Returns the job that a key already stands for, or AlreadyExists if that was another request.
  absl::StatusOr<std::optional<v1::Job>> FindByKey(const std::string& key,
                                                   const std::string& request_sha256);
  absl::Status CheckRoom();
  // Gives the job its id and state. It is on disk when this returns.
  absl::StatusOr<v1::Job> Submit(v1::JobRecord record, const std::string& key);

  // Returns a job's record, after waiting up to `patience` for the job to end.
  absl::StatusOr<v1::JobRecord> Get(const std::string& id,
                                    absl::Duration patience = absl::ZeroDuration());
  absl::StatusOr<JobStore::Page> List(int size, const std::string& token);
  std::vector<v1::Job> Active();

  absl::StatusOr<v1::Job> Cancel(const std::string& id);
  absl::StatusOr<v1::Job> Resume(const std::string& id);
  absl::Status Delete(const std::string& id);

 private:
  class Observer;
  // A job that has not ended, or whose end could not be written.
  struct Live {
    v1::JobRecord record;
    std::stop_source stop;
    bool cancel_requested = false;
  };

  void RunJobs();
  Live* NextToRun() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status Begin(Live& live) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // Changes nothing if it returns an error, which is that the store is Unavailable.
  absl::Status End(Live& live, const JobOutcome& outcome) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // Whether a write that gave `status` should be tried again. It first waits, without the lock.
  bool AwaitStore(const absl::Status& status) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  Live* FindLive(const std::string& id) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::StatusOr<v1::JobRecord> Current(const std::string& id)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::StatusOr<std::optional<v1::Job>> Known(const std::string& key,
                                               const std::string& request_sha256)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status Room() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Forget(const std::string& id) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const Hooks hooks_;
  const std::int64_t max_queued_;
  absl::Mutex mutex_;
  absl::CondVar changed_;
  JobStore store_ ABSL_GUARDED_BY(mutex_);
  std::list<Live> live_ ABSL_GUARDED_BY(mutex_);
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  std::vector<std::jthread> threads_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_JOBS_SCHEDULER_H_
