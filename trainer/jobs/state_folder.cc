#include "trainer/jobs/state_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "absl/strings/ascii.h"
#include "common/sha256.h"
#include "common/status_macros.h"

namespace solvent {

bool IsUploadId(std::string_view id) {
  return id.size() == size_t{2} * kSha256Bytes && std::ranges::all_of(id, absl::ascii_isxdigit);
}

absl::StatusOr<std::unique_ptr<StateFolder>> StateFolder::Open(const Path& root) {
  SOLVENT_RETURN_IF_ERROR(MakeDirectories(root / "uploads"));
  SOLVENT_RETURN_IF_ERROR(MakeDirectories(root / "jobs"));
  const int lock = open((root / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (lock < 0) return absl::ErrnoToStatus(errno, absl::StrCat("cannot write in ", root.string()));
  std::unique_ptr<StateFolder> folder(new StateFolder(root, lock));
  // The kernel drops the lock with its process, however that ends.
  if (flock(lock, LOCK_EX | LOCK_NB) != 0) {
    return absl::FailedPreconditionError(absl::StrCat(
        root.string(), " is locked by another trainer; reach that one with --trainer"));
  }
  RemoveDrafts(root / "uploads");
  RemoveDrafts(root / "jobs");
  return folder;
}

StateFolder::~StateFolder() { close(lock_); }

}  // namespace solvent
