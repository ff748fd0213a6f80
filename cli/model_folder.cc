#include "cli/model_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <iostream>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "cli/folders.h"
#include "common/process.h"
#include "common/status_macros.h"
#include "trainer/jobs/state_folder.h"
#include "trainer/models/stored_model.h"

namespace solvent {
namespace {

constexpr std::string_view kEarlierFolder = "earlier";
constexpr std::string_view kRolledBackFolder = "rolled-back";
// The model comes last, so that a copy that has one is complete.
constexpr std::array kModelFiles = {kReportFileName, kTestedFileName, kResultFileName,
                                    kModelFileName};

bool Exists(const Path& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored);
}

// Two commands that change one folder take turns, wherever its file system has locks.
auto LockFolder(const Path& folder) {
  const int descriptor = open(folder.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor >= 0) flock(descriptor, LOCK_EX);
  return absl::Cleanup([descriptor] {
    if (descriptor >= 0) close(descriptor);
  });
}

// Returns the highest number among a folder's folders, or 0. Users may have removed lower ones.
int HighestNumber(const Path& parent, bool with_model) {
  int highest = 0;
  for (const Path& path : FilesIn(parent)) {
    if (int number = 0; absl::SimpleAtoi(path.filename().string(), &number) &&
                        (!with_model || Exists(path / kModelFileName)))
      highest = std::max(highest, number);
  }
  return highest;
}

// A file that `from` lacks is removed, since it would be taken for this model's.
absl::Status CopyModelFiles(const Path& from, const Path& to) {
  SOLVENT_RETURN_IF_ERROR(MakeDirectories(to));
  for (const std::string_view name : kModelFiles) {
    if (std::error_code ignored; !Exists(from / name)) {
      std::filesystem::remove(to / name, ignored);
      continue;
    }
    SOLVENT_ASSIGN_OR_RETURN(const std::string bytes, ReadFile(from / name));
    SOLVENT_RETURN_IF_ERROR(WriteFileAtomically(to / name, bytes));
  }
  return absl::OkStatus();
}

absl::StatusOr<Path> SetLiveModelAside(const Path& folder, std::string_view under) {
  Path aside = folder / under /
               absl::StrCat(std::int64_t{HighestNumber(folder / under, /*with_model=*/false)} + 1);
  SOLVENT_RETURN_IF_ERROR(CopyModelFiles(folder, aside));
  return aside;
}

}  // namespace

absl::Status InstallModel(const Path& draft, const Path& folder) {
  const auto lock = LockFolder(folder);
  if (Exists(folder / kModelFileName) &&
      ReadFile(folder / kModelFileName) != ReadFile(draft / kModelFileName)) {
    SOLVENT_ASSIGN_OR_RETURN(const Path aside, SetLiveModelAside(folder, kEarlierFolder));
    std::cerr << "note: the earlier model is now in " << Printable(aside.string()) << '\n';
  }
  std::error_code error;
  // A new model that was not tested has no such table to take this one's place.
  if (!Exists(draft / kTestedFileName)) std::filesystem::remove(folder / kTestedFileName, error);
  for (const Path& file : FilesIn(draft)) {
    const Path place = folder / file.filename();
    std::filesystem::rename(file, place, error);
    if (error) return absl::ErrnoToStatus(error.value(), "cannot write " + place.string());
  }
  return absl::OkStatus();
}

absl::StatusOr<Rollback> RollBack(const Path& folder) {
  if (!IsFolder(folder))
    return BadInput(folder.string(), " is no folder; give the one that --out wrote");
  const auto lock = LockFolder(folder);
  const int number = HighestNumber(folder / kEarlierFolder, /*with_model=*/true);
  if (number == 0) return BadInput(folder.string(), " holds no earlier model to go back to");
  Rollback done{.restored = folder / kEarlierFolder / absl::StrCat(number)};
  const Path model = done.restored / kModelFileName;
  SOLVENT_ASSIGN_OR_RETURN(const std::string bytes, ReadFile(model));
  SOLVENT_RETURN_IF_ERROR(Within(model.string(), ParseStoredModel(bytes)).status());
  if (Exists(folder / kModelFileName)) {
    SOLVENT_ASSIGN_OR_RETURN(done.set_aside, SetLiveModelAside(folder, kRolledBackFolder));
  }
  SOLVENT_RETURN_IF_ERROR(CopyModelFiles(done.restored, folder));
  std::error_code ignored;
  for (const std::string_view name : kModelFiles)
    std::filesystem::remove(done.restored / name, ignored);
  std::filesystem::remove(done.restored, ignored);
  return done;
}

}  // namespace solvent
