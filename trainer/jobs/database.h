#ifndef SOLVENT_TRAINER_JOBS_DATABASE_H_
#define SOLVENT_TRAINER_JOBS_DATABASE_H_

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "common/files.h"

struct sqlite3;

namespace solvent {

// One SQLite file. Use it from one thread at a time.
class Database {
 public:
  // Strings are bound as blobs, and every column comes back as bytes.
  using Value = std::variant<std::nullptr_t, std::int64_t, std::string_view>;
  using Rows = std::vector<std::vector<std::string>>;

  // Runs `schema` on a new file, and refuses one whose format is newer than `version`.
  static absl::StatusOr<Database> Open(const Path& path, int version, const std::string& schema);

  absl::StatusOr<Rows> Query(const std::string& sql, std::initializer_list<Value> values = {});
  absl::Status Execute(const std::string& sql, std::initializer_list<Value> values = {}) {
    return Query(sql, values).status();
  }

 private:
  Database(sqlite3* handle, const Path& path);
  absl::Status LastError() const;

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
  std::string name_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_JOBS_DATABASE_H_
