#ifndef SOLVENT_COMMON_FILES_H_
#define SOLVENT_COMMON_FILES_H_

#include <filesystem>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

namespace solvent {

using Path = std::filesystem::path;

// Passes the file to `consume` in chunks of at most 1 MiB, until that returns false.
absl::Status ReadChunks(const Path& path, absl::FunctionRef<bool(std::string_view)> consume);
absl::StatusOr<std::string> ReadFile(const Path& path);

absl::Status MakeDirectories(const Path& path);

// A file that appears whole and on disk, or not at all.
class AtomicFile {
 public:
  // `directory` must be on the destination's file system.
  explicit AtomicFile(const Path& directory);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  absl::Status Append(std::string_view bytes);
  absl::Status Commit(const Path& destination);

 private:
  const Path draft_;
  const int descriptor_;
  absl::Status status_;
};

absl::Status WriteFileAtomically(const Path& path, std::string_view bytes);

// Removes what a killed process left unfinished in and below a directory.
void RemoveDrafts(const Path& directory);

// A private directory that is removed with its contents.
class TemporaryDirectory {
 public:
  // In `parent` or, without one, in the system's place for them.
  static absl::StatusOr<TemporaryDirectory> Create(Path parent = {});
  TemporaryDirectory(TemporaryDirectory&& other) noexcept;
  ~TemporaryDirectory();

  const Path& path() const { return path_; }

 private:
  explicit TemporaryDirectory(Path path) : path_(std::move(path)) {}
  Path path_;
};

// What editors on Windows put before UTF-8 text is dropped.
std::string_view WithoutByteOrderMark(std::string_view text);

}  // namespace solvent

#endif  // SOLVENT_COMMON_FILES_H_
