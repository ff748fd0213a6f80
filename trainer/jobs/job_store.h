#ifndef SOLVENT_TRAINER_JOBS_JOB_STORE_H_
#define SOLVENT_TRAINER_JOBS_JOB_STORE_H_

#include <optional>
#include <string>
#include <vector>

#include "solvent/v1/storage.pb.h"
#include "trainer/jobs/database.h"

namespace solvent {

inline bool HasEnded(const v1::Job& job) {
  return job.state() != v1::JOB_STATE_QUEUED && job.state() != v1::JOB_STATE_RUNNING;
}

// The jobs on disk. A change is durable once it returns. Use it from one thread at a time.
// While another process reads the file, changes are Unavailable, and may be tried again.
class JobStore {
 public:
  struct Page {
    std::vector<v1::JobRecord> records;
    // This is empty on the last page.
    std::string next_token;
  };

  static absl::StatusOr<JobStore> Open(const Path& path,
                                       absl::Duration patience = kDatabasePatience);

  // `key` is the idempotency key, which may be empty.
  absl::Status Insert(const v1::JobRecord& record, const std::string& key);
  absl::Status Update(const v1::JobRecord& record);
  // Leaves none of the job's text in the file.
  absl::Status Remove(const std::string& id);
  // Writes the store as it stands to a new file.
  absl::Status CopyTo(const Path& path);

  absl::StatusOr<v1::JobRecord> Get(const std::string& id);
  absl::StatusOr<std::optional<v1::JobRecord>> FindByKey(const std::string& key);
  // Both return the oldest job first.
  absl::StatusOr<std::vector<v1::JobRecord>> Unfinished();
  absl::StatusOr<Page> List(int size, const std::string& token);

 private:
  explicit JobStore(Database database) : database_(std::move(database)) {}
  absl::StatusOr<Page> Select(const std::string& condition,
                              std::initializer_list<Database::Value> values);

  Database database_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_JOBS_JOB_STORE_H_
