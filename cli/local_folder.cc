#include "cli/local_folder.h"

#include <fcntl.h>
#include <pwd.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "common/sha256.h"
#include "common/status_macros.h"

namespace solvent {
namespace {

constexpr std::string_view kScratchFolder = "scratch";
constexpr std::string_view kUnfinishedFolder = "unfinished";
constexpr std::string_view kOwnerFile = "owner";
constexpr std::chrono::days kUnfinishedLifetime(30);
// Equal commands that run at once each take a folder of their own.
constexpr int kMostEqualCommands = 1000;

// Makes the folder that holds all local folders. Returns nothing if it has no place, or cannot be
// made.
std::optional<Path> MakeLocalRoot() {
  Path root;
  const char* state_home = std::getenv("XDG_STATE_HOME");
  const char* home = std::getenv("HOME");
  if (state_home != nullptr && Path(state_home).is_absolute()) {
    root = state_home;
  } else if (home != nullptr && Path(home).is_absolute()) {
    root = Path(home) / ".local/state";
  } else if (const passwd* user = getpwuid(getuid())) {
    root = Path(user->pw_dir) / ".local/state";
  } else {
    return std::nullopt;
  }
  if (!MakeDirectories(root).ok()) return std::nullopt;
  root /= "solvent";
  // It will hold copies of the user's data, so others may not read it.
  if (mkdir(root.c_str(), S_IRWXU) != 0 && errno != EEXIST) return std::nullopt;
  return MakeDirectories(root / kScratchFolder).ok() ? std::optional(root) : std::nullopt;
}

// Locks a folder, and returns the descriptor that holds the lock. It returns Unavailable if another
// command has the folder, or has just removed it.
absl::StatusOr<int> LockLocalFolder(const Path& folder) {
  const Path file = folder / kOwnerFile;
  const int lock = open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (lock < 0) return errno == ENOENT ? absl::UnavailableError("") : absl::InternalError("");
  absl::Status status;
  struct stat held{};
  struct stat named{};
  if (flock(lock, LOCK_EX | LOCK_NB) != 0) {
    status = errno == EWOULDBLOCK ? absl::UnavailableError("") : absl::InternalError("");
  } else if (fstat(lock, &held) != 0 || stat(file.c_str(), &named) != 0 ||
             held.st_ino != named.st_ino) {
    status = absl::UnavailableError("");
  }
  if (status.ok()) return lock;
  close(lock);
  return status;
}

// The folder first gives up its name, so that no other command takes it while it is half removed.
void DiscardLocalFolder(const Path& root, const Path& folder, int lock) {
  const Path discarded = root / kScratchFolder / RandomHex(16);
  std::error_code error;
  std::filesystem::rename(folder, discarded, error);
  close(lock);
  std::filesystem::remove_all(error ? folder : discarded, error);
}

void RemoveAbandonedFolders(const Path& root) {
  std::error_code error;
  std::vector<Path> folders;
  for (const auto& entry : std::filesystem::directory_iterator(root / kScratchFolder, error))
    folders.push_back(entry.path());
  const auto cutoff = std::filesystem::file_time_type::clock::now() - kUnfinishedLifetime;
  for (const auto& entry : std::filesystem::directory_iterator(root / kUnfinishedFolder, error)) {
    if (entry.last_write_time(error) < cutoff && !error) folders.push_back(entry.path());
  }
  for (const Path& folder : folders) {
    if (const absl::StatusOr<int> lock = LockLocalFolder(folder); lock.ok())
      DiscardLocalFolder(root, folder, *lock);
  }
}

}  // namespace

absl::StatusOr<std::unique_ptr<LocalFolder>> LocalFolder::Scratch() {
  return Open(Path(kScratchFolder) / RandomHex(16));
}

absl::StatusOr<std::unique_ptr<LocalFolder>> LocalFolder::ForJob(const std::string& key) {
  return Open(Path(kUnfinishedFolder) / Sha256Hex(key).substr(0, 16));
}

absl::StatusOr<std::unique_ptr<LocalFolder>> LocalFolder::Open(const Path& relative_path) {
  std::unique_ptr<LocalFolder> folder(new LocalFolder());
  const std::optional<Path> root = MakeLocalRoot();
  for (int copy = 1; root && copy <= kMostEqualCommands; ++copy) {
    Path path = *root / relative_path;
    if (copy > 1) path += absl::StrCat("-", copy);
    std::error_code error;
    const bool is_new = std::filesystem::create_directories(path, error);
    if (error) break;
    const absl::StatusOr<int> lock = LockLocalFolder(path);
    if (absl::IsUnavailable(lock.status())) continue;
    if (!lock.ok()) break;
    folder->root_ = *root;
    folder->path_ = path;
    folder->lock_ = *lock;
    folder->kept_ = !is_new;
    RemoveAbandonedFolders(*root);
    return folder;
  }
  SOLVENT_ASSIGN_OR_RETURN(TemporaryDirectory temporary, TemporaryDirectory::Create());
  folder->temporary_.emplace(std::move(temporary));
  return folder;
}

LocalFolder::~LocalFolder() {
  if (temporary_) return;
  if (kept_) {
    close(lock_);
  } else if (lock_ >= 0) {
    DiscardLocalFolder(root_, path_, lock_);
  }
}

Path LocalFolder::ModelFolder(const std::string& job_id) const {
  return durable() ? root_ / "models" / job_id : Path("solvent-model-" + job_id);
}

}  // namespace solvent
