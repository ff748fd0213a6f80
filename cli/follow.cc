#include "cli/follow.h"

#include <algorithm>
#include <iostream>

#include "cli/flag_wording.h"
#include "cli/model_folder.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "common/process.h"
#include "common/status_macros.h"
#include "trainer/jobs/state_folder.h"

namespace solvent {
namespace {

absl::StatusOr<v1::Job> WatchWithProgress(Client& client, const std::string& id) {
  ProgressBar bar;
  return client.Watch(id, [&](const v1::Job& job) { bar.Update(job); });
}

std::string HowToGoOn(const LocalFolder& local) {
  if (!local.durable()) return "nothing is kept";
  return "the same command goes on with it, from the state in " + local.path().string();
}

absl::Status AfterInterrupt(const CommonOptions& options, Client& client, const std::string& id,
                            const LocalFolder* local) {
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
  if (local != nullptr) {
    return absl::CancelledError(
        absl::StrCat("interrupted. Job ", id, " has stopped; ", HowToGoOn(*local)));
  }
  if (response.job().state() != v1::JOB_STATE_CANCELLED) {
    return absl::CancelledError(absl::StrCat("interrupted. Job ", id, " had already ended"));
  }
  return absl::CancelledError(absl::StrCat("interrupted. Job ", id,
                                           " is cancelled; `solvent jobs resume ", id, " --state ",
                                           state, "` goes on with it"));
}

// Says where a finished model is that --out did not take, after moving it out of a local folder.
std::string KeepModel(const CommonOptions& options, Client& client, const v1::Job& job,
                      LocalFolder* local) {
  if (!options.trainer.empty()) {
    return absl::StrCat("the model is on the trainer; `solvent jobs download ", job.id(),
                        " --trainer ", options.trainer, "` fetches it");
  }
  Path folder = Path(options.hosted.state) / "jobs" / job.id();
  if (local != nullptr) {
    const absl::Status saved = SaveJob(client, job, local->ModelFolder(job.id()));
    if (!saved.ok() && !local->durable())
      return absl::StrCat("the model could not be kept: ", saved.message());
    if (saved.ok()) folder = local->ModelFolder(job.id());
    local->set_kept(!saved.ok());
  }
  return "the model is in " + folder.string();
}

absl::Status FailureOf(const v1::Job& job, LocalFolder* local) {
  if (!job.has_error())
    return absl::CancelledError(absl::StrCat("job ", job.id(), " was cancelled"));
  std::string message = absl::StrCat("job ", job.id(), " failed: ", InFlags(job.error().message()));
  if (job.error().code() == static_cast<int>(absl::StatusCode::kInvalidArgument)) {
    if (local != nullptr) local->set_kept(false);
    return absl::InvalidArgumentError(message);
  }
  if (local != nullptr) absl::StrAppend(&message, " (", HowToGoOn(*local), ")");
  return absl::AbortedError(message);
}

}  // namespace

void PrintJob(const CommonOptions& options, const v1::Job& job) {
  std::cout << (options.json ? JsonText(JobToJson(job)) : DescribeJob(job));
}

void PrintNotes(const google::protobuf::RepeatedPtrField<std::string>& notes) {
  for (const std::string& note : notes) std::cerr << "note: " << Printable(InFlags(note)) << '\n';
}

absl::Status CheckOutFolder(const Path& directory) {
  absl::Status writable = MakeDirectories(directory);
  if (writable.ok()) writable = AtomicFile(directory).Append("");
  return writable.ok() ? writable : BadInput("--out: ", writable.message());
}

absl::Status SaveJob(Client& client, const v1::Job& job, const Path& directory) {
  SOLVENT_RETURN_IF_ERROR(MakeDirectories(directory));
  std::error_code ignored;
  const bool holds_model = std::filesystem::exists(directory / kModelFileName, ignored);
  if (holds_model && job.result().has_retraining() && !job.result().retraining().replaced())
    return absl::OkStatus();
  const auto download_to = [&](const Path& folder) -> absl::Status {
    // The trainer does not get to choose a place outside the directory.
    for (const std::string& name : job.files())
      SOLVENT_RETURN_IF_ERROR(client.Download(job.id(), name, folder / Path(name).filename()));
    return absl::OkStatus();
  };
  if (std::ranges::count(job.files(), kModelFileName) == 0) {
    SOLVENT_RETURN_IF_ERROR(download_to(directory));
    // A failed job leaves an earlier model's result as it is.
    return holds_model ? absl::OkStatus()
                       : WriteFileAtomically(directory / kResultFileName, JsonText(JobToJson(job)));
  }
  // Nothing in the directory changes until all of the files have arrived.
  SOLVENT_ASSIGN_OR_RETURN(const TemporaryDirectory draft, TemporaryDirectory::Create(directory));
  SOLVENT_RETURN_IF_ERROR(download_to(draft.path()));
  SOLVENT_RETURN_IF_ERROR(
      WriteFileAtomically(draft.path() / kResultFileName, JsonText(JobToJson(job))));
  return InstallModel(draft.path(), directory);
}

absl::Status FollowJob(const CommonOptions& options, Client& client, const std::string& id,
                       const std::string& out, LocalFolder* local) {
  const absl::StatusOr<v1::Job> job = WatchWithProgress(client, id);
  if (client.interrupted()) return AfterInterrupt(options, client, id, local);
  SOLVENT_RETURN_IF_ERROR(job.status());
  absl::Status saved;
  if (!out.empty() && !job->files().empty()) saved = SaveJob(client, *job, out);
  if (job->state() != v1::JOB_STATE_SUCCEEDED) return FailureOf(*job, local);
  if (!out.empty() && saved.ok()) {
    if (local != nullptr) local->set_kept(false);
    PrintJob(options, *job);
    return absl::OkStatus();
  }
  const std::string where = KeepModel(options, client, *job, local);
  PrintJob(options, *job);
  if (!saved.ok()) return absl::AbortedError(absl::StrCat("--out: ", saved.message(), "; ", where));
  std::cerr << "note: " << Printable(where) << '\n';
  return absl::OkStatus();
}

}  // namespace solvent
