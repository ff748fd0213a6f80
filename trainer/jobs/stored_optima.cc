#include "trainer/jobs/stored_optima.h"

#include <utility>

#include "absl/log/absl_log.h"
#include "absl/synchronization/mutex.h"
#include "common/sha256.h"
#include "common/solver_version.h"
#include "common/status_macros.h"
#include "trainer/jobs/database.h"

namespace solvent {
namespace {

constexpr int kFormatVersion = 1;

// Each answer has a checksum, since a damaged one would change a job's weights.
class SqliteOptima : public OptimumStore {
 public:
  SqliteOptima(Database database, std::int64_t max_bytes)
      : database_(std::move(database)), max_bytes_(max_bytes) {}

  std::optional<v1::SolveResult> Find(const std::string& key) override {
    const absl::MutexLock lock(mutex_);
    const auto rows = database_.Query("SELECT checksum, result FROM optima WHERE key = ?", {key});
    if (!rows.ok() || rows->empty()) return std::nullopt;
    const std::vector<std::string>& row = rows->front();
    v1::SolveResult result;
    if (row[0] != Sha256(key + row[1]) || !result.ParseFromString(row[1])) return std::nullopt;
    return result;
  }

  void Keep(const std::vector<std::pair<std::string, const v1::SolveResult*>>& answers) override {
    const absl::MutexLock lock(mutex_);
    absl::Status status = database_.Execute("BEGIN");
    for (const auto& [key, result] : answers) {
      const std::string bytes = result->SerializeAsString();
      status.Update(database_.Execute("INSERT OR REPLACE INTO optima VALUES (?, ?, ?)",
                                      {key, Sha256(key + bytes), bytes}));
    }
    status.Update(database_.Execute(
        "DELETE FROM optima WHERE rowid IN (SELECT rowid FROM optima ORDER BY rowid LIMIT ("
        "  SELECT iif((page_count - freelist_count) * page_size > ?, ?, 0)"
        "  FROM pragma_page_count, pragma_freelist_count, pragma_page_size))",
        {max_bytes_, 2 * std::ssize(answers)}));
    if (status.ok()) status = database_.Execute("COMMIT");
    if (status.ok()) return;
    database_.Execute("ROLLBACK").IgnoreError();
    ABSL_LOG(WARNING) << "true optima were not stored: " << status.message();
  }

 private:
  absl::Mutex mutex_;
  Database database_ ABSL_GUARDED_BY(mutex_);
  const std::int64_t max_bytes_;
};

// Another version of the solver may have broken ties differently or, like the first, have called a
// worse point optimal. SQLite's application id holds the version that made the stored answers.
absl::Status PurgeOtherVersions(Database& database) {
  SOLVENT_ASSIGN_OR_RETURN(const Database::Rows maker, database.Query("PRAGMA application_id"));
  if (maker[0][0] == absl::StrCat(kSolverVersion)) return absl::OkStatus();
  SOLVENT_RETURN_IF_ERROR(database.Execute("DELETE FROM optima"));
  return database.Execute(absl::StrCat("PRAGMA application_id = ", kSolverVersion));
}

}  // namespace

absl::StatusOr<std::unique_ptr<OptimumStore>> OpenOptimumStore(const Path& path,
                                                               std::int64_t max_bytes) {
  SOLVENT_ASSIGN_OR_RETURN(Database database,
                           Database::Open(path, kFormatVersion,
                                          "CREATE TABLE optima (key BLOB PRIMARY KEY, checksum "
                                          "BLOB NOT NULL, result BLOB NOT NULL)"));
  SOLVENT_RETURN_IF_ERROR(PurgeOtherVersions(database));
  return std::make_unique<SqliteOptima>(std::move(database), max_bytes);
}

}  // namespace solvent
