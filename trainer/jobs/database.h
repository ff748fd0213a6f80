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
#include "absl/time/time.h"
#include "common/files.h"

struct sqlite3;

namespace solvent {

// How long a statement waits for another process's lock. It is short, since callers hold locks too.
inline constexpr absl::Duration kDatabasePatience = absl::Milliseconds(250);

// One SQLite file. Use it from one thread at a time.
class Database {
 public:
  // Strings are bound as blobs, and every column comes back as bytes.
  using Value = std::variant<std::nullptr_t, std::int64_t, std::string_view>;
  using Rows = std::vector<std::vector<std::string>>;

  // Runs `schema` on a new file, and refuses one whose format is newer than `version`. A statement
  // that another process holds up for longer than `patience` changes nothing, and is Unavailable.
  static absl::StatusOr<Database> Open(const Path& path, int version, const std::string& schema,
                                       absl::Duration patience = kDatabasePatience);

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
