#include "common/files.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/strip.h"
#include "common/sha256.h"
#include "common/status_macros.h"

namespace solvent {
namespace {

constexpr std::string_view kDraftPrefix = "solvent-draft-";

absl::Status LastError(std::string_view action, const Path& path) {
  return absl::ErrnoToStatus(errno, absl::StrCat("cannot ", action, " ", path.string()));
}

Path DirectoryOf(const Path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

}  // namespace

absl::Status ReadChunks(const Path& path, absl::FunctionRef<bool(std::string_view)> consume) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return LastError("read", path);
  const absl::Cleanup close_file = [descriptor] { close(descriptor); };
  std::string buffer(1 << 20, '\0');
  while (true) {
    const ssize_t size = read(descriptor, buffer.data(), buffer.size());
    if (size < 0) return LastError("read", path);
    if (size == 0 || !consume(std::string_view(buffer).substr(0, size))) return absl::OkStatus();
  }
}

absl::StatusOr<std::string> ReadFile(const Path& path) {
  std::string bytes;
  SOLVENT_RETURN_IF_ERROR(ReadChunks(path, [&](std::string_view chunk) {
    bytes.append(chunk);
    return true;
  }));
  return bytes;
}

absl::Status MakeDirectories(const Path& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  return absl::ErrnoToStatus(error.value(), absl::StrCat("cannot create ", path.string()));
}

AtomicFile::AtomicFile(const Path& directory)
    : draft_(directory / absl::StrCat(kDraftPrefix, RandomHex(16))),
      descriptor_(open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) status_ = LastError("write in", directory);
}

AtomicFile::~AtomicFile() {
  if (descriptor_ < 0) return;
  close(descriptor_);
  unlink(draft_.c_str());
}

absl::Status AtomicFile::Append(std::string_view bytes) {
  while (status_.ok() && !bytes.empty()) {
    const ssize_t size = write(descriptor_, bytes.data(), bytes.size());
    if (size < 0) return status_ = LastError("write in", draft_.parent_path());
    bytes.remove_prefix(size);
  }
  return status_;
}

absl::Status AtomicFile::Commit(const Path& destination) {
  SOLVENT_RETURN_IF_ERROR(status_);
  if (fsync(descriptor_) != 0 || rename(draft_.c_str(), destination.c_str()) != 0) {
    return LastError("write", destination);
  }
  // The new name is on disk only once its directory is.
  const int directory = open(DirectoryOf(destination).c_str(), O_RDONLY | O_CLOEXEC);
  if (directory < 0) return LastError("write", destination);
  const absl::Cleanup close_directory = [directory] { close(directory); };
  return fsync(directory) == 0 ? absl::OkStatus() : LastError("write", destination);
}

absl::Status WriteFileAtomically(const Path& path, std::string_view bytes) {
  AtomicFile file(DirectoryOf(path));
  SOLVENT_RETURN_IF_ERROR(file.Append(bytes));
  return file.Commit(path);
}

void RemoveDrafts(const Path& directory) {
  std::error_code ignored;
  std::vector<Path> drafts;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(directory, ignored)) {
    if (entry.path().filename().string().starts_with(kDraftPrefix)) drafts.push_back(entry.path());
  }
  for (const Path& draft : drafts) std::filesystem::remove_all(draft, ignored);
}

absl::StatusOr<TemporaryDirectory> TemporaryDirectory::Create(Path parent) {
  std::error_code error;
  if (parent.empty()) parent = std::filesystem::temp_directory_path(error);
  if (error) return absl::ErrnoToStatus(error.value(), "cannot use TMPDIR");
  std::string name = parent / absl::StrCat(kDraftPrefix, "XXXXXX");
  if (mkdtemp(name.data()) == nullptr) return LastError("create a directory in", parent);
  return TemporaryDirectory(name);
}

TemporaryDirectory::TemporaryDirectory(TemporaryDirectory&& other) noexcept
    : path_(std::exchange(other.path_, {})) {}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  if (!path_.empty()) std::filesystem::remove_all(path_, ignored);
}

std::string_view WithoutByteOrderMark(std::string_view text) {
  return absl::StripPrefix(text, "\xEF\xBB\xBF");
}

}  // namespace solvent
