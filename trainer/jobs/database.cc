#include "trainer/jobs/database.h"

#include <sqlite3.h>

#include "absl/strings/numbers.h"
#include "common/status_macros.h"

namespace solvent {

Database::Database(sqlite3* handle, const Path& path)
    : handle_(handle, sqlite3_close), name_(path) {}

absl::StatusOr<Database> Database::Open(const Path& path, int version, const std::string& schema,
                                        absl::Duration patience) {
  sqlite3* handle = nullptr;
  const int opened = sqlite3_open(path.c_str(), &handle);
  Database database(handle, path);
  if (opened != SQLITE_OK) return database.LastError();
  sqlite3_busy_timeout(handle, static_cast<int>(absl::ToInt64Milliseconds(patience)));
  // The rollback journal stays, because a write-ahead log does not work on network storage.
  SOLVENT_RETURN_IF_ERROR(database.Execute("PRAGMA synchronous = EXTRA"));
  SOLVENT_RETURN_IF_ERROR(database.Execute("PRAGMA secure_delete = ON"));
  SOLVENT_ASSIGN_OR_RETURN(const Rows stored, database.Query("PRAGMA user_version"));
  int found = 0;
  if (!absl::SimpleAtoi(stored[0][0], &found) || found > version) {
    return absl::FailedPreconditionError(
        absl::StrCat(path.string(), " has format version ", stored[0][0],
                     ", from a newer Solvent; this one reads up to ", version));
  }
  const std::string creation =
      absl::StrCat("BEGIN;", schema, "; PRAGMA user_version = ", version, "; COMMIT");
  if (found == 0 &&
      sqlite3_exec(handle, creation.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) {
    return database.LastError();
  }
  return database;
}

absl::StatusOr<Database::Rows> Database::Query(const std::string& sql,
                                               std::initializer_list<Value> values) {
  sqlite3_stmt* statement = nullptr;
  if (sqlite3_prepare_v2(handle_.get(), sql.c_str(), -1, &statement, nullptr) != SQLITE_OK)
    return LastError();
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> owner(statement, sqlite3_finalize);
  int index = 0;
  for (const Value& value : values) {
    ++index;
    int bound = SQLITE_OK;
    if (const auto* number = std::get_if<std::int64_t>(&value)) {
      bound = sqlite3_bind_int64(statement, index, *number);
    } else if (const auto* bytes = std::get_if<std::string_view>(&value)) {
      bound = sqlite3_bind_blob64(statement, index, bytes->data(), bytes->size(), SQLITE_STATIC);
    }
    if (bound != SQLITE_OK) return LastError();
  }
  Rows rows;
  int step = SQLITE_OK;
  while ((step = sqlite3_step(statement)) == SQLITE_ROW) {
    std::vector<std::string>& row = rows.emplace_back();
    for (int column = 0; column < sqlite3_column_count(statement); ++column) {
      const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement, column));
      row.emplace_back(bytes, bytes + sqlite3_column_bytes(statement, column));
    }
  }
  if (step != SQLITE_DONE) return LastError();
  return rows;
}

absl::Status Database::LastError() const {
  absl::StatusCode code = absl::StatusCode::kInternal;
  if (sqlite3_errcode(handle_.get()) == SQLITE_FULL) code = absl::StatusCode::kResourceExhausted;
  if (sqlite3_errcode(handle_.get()) == SQLITE_BUSY) code = absl::StatusCode::kUnavailable;
  return {code, absl::StrCat(name_, ": ", sqlite3_errmsg(handle_.get()))};
}

}  // namespace solvent
