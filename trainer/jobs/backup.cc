#include "trainer/jobs/backup.h"

#include <string>
#include <vector>

#include "common/job_files.h"
#include "common/status_macros.h"
#include "trainer/jobs/job_store.h"
#include "trainer/jobs/state_folder.h"

namespace solvent {
namespace {

absl::Status CopyStateFile(const Path& from, const Path& to) {
  SOLVENT_RETURN_IF_ERROR(MakeDirectories(to.parent_path()));
  AtomicFile file(to.parent_path());
  SOLVENT_RETURN_IF_ERROR(
      ReadChunks(from, [&](std::string_view chunk) { return file.Append(chunk).ok(); }));
  return file.Commit(to);
}

// A running job removes its older checkpoints at any time. It can go on from any one, or from none.
absl::Status CopyCheckpoints(const Path& from, const Path& to) {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(from, ignored)) {
    const Path name = entry.path().filename();
    if (entry.is_directory(ignored)) {
      SOLVENT_RETURN_IF_ERROR(CopyCheckpoints(entry.path(), to / name));
    } else if (name.string().starts_with("checkpoint-")) {
      const absl::Status copied = CopyStateFile(entry.path(), to / name);
      if (!absl::IsNotFound(copied)) SOLVENT_RETURN_IF_ERROR(copied);
    }
  }
  return absl::OkStatus();
}

absl::Status CopyJobFiles(v1::Job job, const Path& state, const Path& destination) {
  const Path folder = Path("jobs") / job.id();
  std::vector<Path> needed;
  for (const std::string& name : job.files()) needed.push_back(folder / name);
  for (const v1::FileSource* file : FilesOf(*job.mutable_spec())) {
    if (IsUploadId(file->upload_id())) needed.push_back(Path("uploads") / file->upload_id());
  }
  for (const Path& file : needed) {
    std::error_code ignored;
    if (!std::filesystem::exists(destination / file, ignored))
      SOLVENT_RETURN_IF_ERROR(CopyStateFile(state / file, destination / file));
  }
  return CopyCheckpoints(state / folder, destination / folder);
}

absl::StatusOr<int> CopyFilesOfJobs(JobStore& live, const Path& snapshot_path, const Path& state,
                                    const Path& destination) {
  constexpr int kPageSize = 1000;
  SOLVENT_ASSIGN_OR_RETURN(JobStore snapshot, JobStore::Open(snapshot_path));
  int jobs = 0;
  JobStore::Page page;
  do {
    SOLVENT_ASSIGN_OR_RETURN(page, snapshot.List(kPageSize, std::string(page.next_token)));
    for (const v1::JobRecord& record : page.records) {
      const std::string& id = record.job().id();
      const absl::Status copied = CopyJobFiles(record.job(), state, destination);
      if (absl::IsNotFound(copied) && absl::IsNotFound(live.Get(id).status())) {
        // The job has been deleted since the snapshot.
        SOLVENT_RETURN_IF_ERROR(snapshot.Remove(id));
        std::error_code ignored;
        std::filesystem::remove_all(destination / "jobs" / id, ignored);
        continue;
      }
      SOLVENT_RETURN_IF_ERROR(Within("job " + id, copied));
      ++jobs;
    }
  } while (!page.next_token.empty());
  return jobs;
}

}  // namespace

absl::StatusOr<int> BackUpState(const Path& state, const Path& destination) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(state / "jobs.db", error))
    return BadInput(state.string(), " is not a state folder: it has no jobs.db");
  SOLVENT_RETURN_IF_ERROR(MakeDirectories(destination));
  if (!std::filesystem::is_empty(destination, error))
    return BadInput(destination.string(), " is not empty; a backup needs a folder of its own");
  SOLVENT_ASSIGN_OR_RETURN(JobStore live, JobStore::Open(state / "jobs.db", absl::Minutes(1)));
  SOLVENT_ASSIGN_OR_RETURN(const TemporaryDirectory draft, TemporaryDirectory::Create(destination));
  const Path snapshot = std::filesystem::absolute(draft.path() / "jobs.db", error);
  SOLVENT_RETURN_IF_ERROR(live.CopyTo(snapshot));
  SOLVENT_ASSIGN_OR_RETURN(const int jobs, CopyFilesOfJobs(live, snapshot, state, destination));
  SOLVENT_RETURN_IF_ERROR(CopyStateFile(snapshot, destination / "jobs.db"));
  return jobs;
}

}  // namespace solvent
