#include "trainer/jobs/job_store.h"

#include <utility>

#include "absl/log/absl_log.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "common/status_macros.h"
#include "trainer/jobs/earlier_jobs.h"

namespace solvent {
namespace {

constexpr int kFormatVersion = 1;
constexpr const char* kSchema = R"(
  CREATE TABLE jobs (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    id BLOB NOT NULL UNIQUE,
    idempotency_key BLOB UNIQUE,
    ended INTEGER NOT NULL,
    record BLOB NOT NULL))";

std::int64_t EndedColumn(const v1::JobRecord& record) { return HasEnded(record.job()) ? 1 : 0; }

}  // namespace

absl::StatusOr<JobStore> JobStore::Open(const Path& path, absl::Duration patience) {
  SOLVENT_ASSIGN_OR_RETURN(Database database,
                           Database::Open(path, kFormatVersion, kSchema, patience));
  return JobStore(std::move(database));
}

absl::Status JobStore::Insert(const v1::JobRecord& record, const std::string& key) {
  return database_.Execute(
      "INSERT INTO jobs (id, idempotency_key, ended, record) VALUES (?, ?, ?, ?)",
      {record.job().id(), key.empty() ? Database::Value() : key, EndedColumn(record),
       record.SerializeAsString()});
}

absl::Status JobStore::Update(const v1::JobRecord& record) {
  return database_.Execute("UPDATE jobs SET ended = ?, record = ? WHERE id = ?",
                           {EndedColumn(record), record.SerializeAsString(), record.job().id()});
}

absl::Status JobStore::Remove(const std::string& id) {
  SOLVENT_RETURN_IF_ERROR(database_.Execute("DELETE FROM jobs WHERE id = ?", {id}));
  // The row itself is overwritten. Free pages may still hold what the first release wrote for it.
  if (const absl::Status rebuilt = database_.Execute("VACUUM"); !rebuilt.ok())
    ABSL_LOG(WARNING) << "the job store was not compacted: " << rebuilt.message();
  return absl::OkStatus();
}

absl::Status JobStore::CopyTo(const Path& path) {
  return database_.Execute("VACUUM INTO CAST(? AS TEXT)", {path.native()});
}

absl::StatusOr<v1::JobRecord> JobStore::Get(const std::string& id) {
  SOLVENT_ASSIGN_OR_RETURN(Page page, Select("id = ?", {id}));
  if (page.records.empty()) {
    return absl::NotFoundError(
        absl::StrCat("there is no job '", absl::CEscape(id.substr(0, 64)), "'"));
  }
  return std::move(page.records.front());
}

absl::StatusOr<std::optional<v1::JobRecord>> JobStore::FindByKey(const std::string& key) {
  SOLVENT_ASSIGN_OR_RETURN(Page page, Select("idempotency_key = ?", {key}));
  if (page.records.empty()) return std::nullopt;
  return std::move(page.records.front());
}

absl::StatusOr<std::vector<v1::JobRecord>> JobStore::Unfinished() {
  SOLVENT_ASSIGN_OR_RETURN(Page page, Select("ended = 0 ORDER BY position", {}));
  return std::move(page.records);
}

absl::StatusOr<JobStore::Page> JobStore::List(int size, const std::string& token) {
  std::int64_t after = 0;
  if (!token.empty() && !absl::SimpleAtoi(token, &after))
    return BadInput("page_token is not one of this trainer's");
  SOLVENT_ASSIGN_OR_RETURN(
      Page page, Select("position > ? ORDER BY position LIMIT ?", {after, std::int64_t{size}}));
  if (page.records.size() < size) page.next_token.clear();
  return page;
}

absl::StatusOr<JobStore::Page> JobStore::Select(const std::string& condition,
                                                std::initializer_list<Database::Value> values) {
  SOLVENT_ASSIGN_OR_RETURN(
      const Database::Rows rows,
      database_.Query("SELECT position, record FROM jobs WHERE " + condition, values));
  Page page;
  for (const std::vector<std::string>& row : rows) {
    page.next_token = row[0];
    if (!page.records.emplace_back().ParseFromString(row[1])) {
      return absl::DataLossError(absl::StrCat("row ", row[0], " of the job store is damaged"));
    }
    MigrateJob(*page.records.back().mutable_job());
  }
  return page;
}

}  // namespace solvent
