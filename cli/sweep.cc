#include <algorithm>
#include <deque>
#include <iostream>
#include <map>

#include "absl/strings/ascii.h"
#include "cli/client.h"
#include "cli/flag_wording.h"
#include "cli/folders.h"
#include "cli/sweep_grid.h"
#include "cli/sweep_table.h"
#include "common/job_files.h"
#include "common/process.h"
#include "common/status_macros.h"

namespace solvent {
namespace {

// A sweep submits this many jobs at a time. They are enough to keep a trainer busy, and few enough
// to leave room in its queue for others.
constexpr size_t kJobsAhead = 16;

std::string Describe(const SweepGrid::Run& run) {
  return absl::StrCat(run.spec.name(), ", seed ", run.spec.seed());
}

// Each file is sent once, and all are sent before the first job starts.
absl::Status UploadFiles(Client& client, SweepGrid& grid) {
  std::map<std::string, v1::FileSource> uploads;
  for (SweepGrid::Run& run : grid.runs) {
    if (v1::JobSpec& spec = run.spec; spec.cost_prediction().has_models())
      SOLVENT_RETURN_IF_ERROR(
          ExpandModelFolders(*spec.mutable_cost_prediction()->mutable_models()->mutable_files()));
    for (v1::FileSource* file : FilesOf(run.spec)) {
      const auto [upload, is_new] = uploads.try_emplace(file->SerializeAsString(), *file);
      if (is_new) SOLVENT_RETURN_IF_ERROR(client.Upload(upload->second));
      *file = upload->second;
    }
  }
  return absl::OkStatus();
}

// Returns each run's job, once all have ended.
absl::StatusOr<std::vector<v1::Job>> RunAll(Client& client, const SweepGrid& grid) {
  std::vector<v1::Job> jobs;
  std::deque<std::string> ids;
  for (const SweepGrid::Run& run : grid.runs) {
    while (ids.size() < kJobsAhead && jobs.size() + ids.size() < grid.runs.size()) {
      const SweepGrid::Run& next = grid.runs[jobs.size() + ids.size()];
      // A sweep that is run again takes up the jobs that it submitted before.
      SOLVENT_ASSIGN_OR_RETURN(
          const v1::Job submitted,
          Within(Describe(next),
                 client.SubmitOrResume(next.spec, absl::StrCat("sweep-", Version()))));
      ids.push_back(submitted.id());
    }
    SOLVENT_ASSIGN_OR_RETURN(v1::Job job, client.Watch(ids.front(), [](const v1::Job&) {}));
    ids.pop_front();
    std::cerr << jobs.size() + 1 << "/" << grid.runs.size() << " " << Printable(Describe(run))
              << ": job " << job.id() << " " << absl::AsciiStrToLower(StateName(job))
              << (job.has_error() ? ": " : "") << Printable(InFlags(job.error().message())) << '\n';
    jobs.push_back(std::move(job));
  }
  return jobs;
}

SweepTable Tabulate(const SweepGrid& grid, const std::vector<v1::Job>& jobs) {
  SweepTable table(grid.title);
  for (int i = 0; i < jobs.size(); ++i) {
    if (jobs[i].has_result()) table.Add(grid.runs[i].setting, grid.runs[i].method, jobs[i]);
  }
  for (int i = 0; i < jobs.size(); ++i) {
    if (grid.runs[i].method == grid.runs.front().method)
      table.AddBaselines(grid.runs[i].setting, jobs[i]);
  }
  return table;
}

}  // namespace

absl::Status SweepCommand(CommonOptions options, const SweepFlags& flags) {
  SOLVENT_ASSIGN_OR_RETURN(SweepGrid grid, ReadSweep(flags));
  const Path out = flags.out;
  if (const absl::Status made = MakeDirectories(out); !made.ok())
    return BadInput("--out: ", made.message());
  if (options.hosted.state.empty()) options.hosted.state = out / "state";
  SOLVENT_ASSIGN_OR_RETURN(const auto client, Client::Connect(options, /*run_jobs=*/true));
  SOLVENT_RETURN_IF_ERROR(UploadFiles(*client, grid));
  const absl::StatusOr<std::vector<v1::Job>> jobs = RunAll(*client, grid);
  if (client->interrupted())
    return absl::CancelledError("interrupted; the same command goes on from here");
  SOLVENT_RETURN_IF_ERROR(jobs.status());

  const SweepTable table = Tabulate(grid, *jobs);
  SOLVENT_RETURN_IF_ERROR(WriteFileAtomically(out / "results.md", table.Markdown()));
  SOLVENT_RETURN_IF_ERROR(WriteFileAtomically(out / "results.csv", table.Csv()));
  SOLVENT_RETURN_IF_ERROR(WriteFileAtomically(out / "results.svg", table.Plot()));
  std::cout << (options.json ? JsonText(table.AsJson()) : table.Markdown());
  const auto missing = std::ranges::count(*jobs, false, &v1::Job::has_result);
  if (missing == 0) return absl::OkStatus();
  return absl::AbortedError(absl::StrCat(
      missing,
      " of the jobs did not succeed, and are left out; the same command tries them again"));
}

}  // namespace solvent
