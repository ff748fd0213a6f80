#include "cli/follow.h"

#include <iostream>

#include "cli/output.h"
#include "cli/progress.h"
#include "common/status_macros.h"

namespace solvent {
namespace {

absl::StatusOr<v1::Job> WatchWithProgress(Client& client, const std::string& id) {
  ProgressBar bar;
  return client.Watch(id, [&](const v1::Job& job) { bar.Update(job); });
}

absl::Status AfterInterrupt(const CommonOptions& options, Client& client, const std::string& id) {
  if (!options.trainer.empty()) {
    return absl::CancelledError(absl::StrCat("interrupted. Job ", id, " keeps running on ",
                                             options.trainer, ": see `solvent jobs watch ", id,
                                             "` and `solvent jobs cancel ", id, "`"));
  }
  client.ClearInterrupt();
  v1::CancelJobRequest request;
  request.set_job_id(id);
  SOLVENT_ASSIGN_OR_RETURN(const v1::CancelJobResponse response,
                           client.Call(&Client::Stub::CancelJob, request));
  const std::string& state = options.hosted.state;
  if (state.empty()) {
    return absl::CancelledError(
        absl::StrCat("interrupted. Job ", id, " is cancelled; without --state, nothing is kept"));
  }
  if (response.job().state() != v1::JOB_STATE_CANCELLED) {
    return absl::CancelledError(absl::StrCat("interrupted. Job ", id, " had already ended"));
  }
  return absl::CancelledError(absl::StrCat("interrupted. Job ", id,
                                           " is cancelled; `solvent jobs resume ", id, " --state ",
                                           state, "` goes on with it"));
}

}  // namespace

void PrintJob(const CommonOptions& options, const v1::Job& job) {
  std::cout << (options.json ? JsonText(JobToJson(job)) : DescribeJob(job));
}

void PrintNotes(const google::protobuf::RepeatedPtrField<std::string>& notes) {
  for (const std::string& note : notes) std::cerr << "note: " << Printable(note) << '\n';
}

absl::Status CheckOutFolder(const Path& directory) {
  absl::Status writable = MakeDirectories(directory);
  if (writable.ok()) writable = AtomicFile(directory).Append("");
  return writable.ok() ? writable : BadInput("--out: ", writable.message());
}

absl::Status SaveJob(Client& client, const v1::Job& job, const Path& directory) {
  SOLVENT_RETURN_IF_ERROR(MakeDirectories(directory));
  for (const std::string& name : job.files()) {
    // The trainer does not get to choose a place outside the directory.
    SOLVENT_RETURN_IF_ERROR(client.Download(job.id(), name, directory / Path(name).filename()));
  }
  return WriteFileAtomically(directory / "result.json", JsonText(JobToJson(job)));
}

absl::Status FollowJob(const CommonOptions& options, Client& client, const std::string& id,
                       const std::string& out) {
  const absl::StatusOr<v1::Job> job = WatchWithProgress(client, id);
  if (client.interrupted()) return AfterInterrupt(options, client, id);
  SOLVENT_RETURN_IF_ERROR(job.status());
  if (!out.empty() && !job->files().empty()) SOLVENT_RETURN_IF_ERROR(SaveJob(client, *job, out));
  if (job->state() == v1::JOB_STATE_CANCELLED)
    return absl::CancelledError(absl::StrCat("job ", id, " was cancelled"));
  if (job->has_error()) {
    const bool bad_input =
        job->error().code() == static_cast<int>(absl::StatusCode::kInvalidArgument);
    return {bad_input ? absl::StatusCode::kInvalidArgument : absl::StatusCode::kAborted,
            absl::StrCat("job ", id, " failed: ", job->error().message())};
  }
  PrintJob(options, *job);
  return absl::OkStatus();
}

}  // namespace solvent
