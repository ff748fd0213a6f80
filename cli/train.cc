#include <iostream>
#include <utility>

#include "cli/flag_wording.h"
#include "cli/follow.h"
#include "cli/output.h"
#include "cli/requests.h"
#include "common/job_files.h"
#include "common/process.h"
#include "common/sha256.h"
#include "common/status_macros.h"
#include "trainer/report/plan_text.h"

namespace solvent {
namespace {

absl::Status NamingJobFile(const TrainFlags& flags, const absl::Status& status) {
  const bool blame_file = absl::IsInvalidArgument(status) && !flags.job_file.empty();
  return blame_file ? Within(flags.job_file, status) : status;
}

absl::Status DryRun(const CommonOptions& options, Client& client, const v1::JobSpec& spec) {
  v1::PlanJobRequest request;
  *request.mutable_spec() = spec;
  SOLVENT_ASSIGN_OR_RETURN(const v1::PlanJobResponse response,
                           client.Call(&Client::Stub::PlanJob, request));
  std::cout << (options.json ? JsonText(ToJson(response.plan()))
                             : InFlags(DescribePlan(response.plan())));
  return absl::OkStatus();
}

// The folder may hold a job from an earlier run of the same command. If that job had the same files
// it goes on; if they have changed since, it is out of date, and makes way.
absl::StatusOr<v1::Job> SubmitLocally(Client& client, const v1::JobSpec& spec,
                                      LocalFolder& folder) {
  SOLVENT_ASSIGN_OR_RETURN(const v1::ListJobsResponse earlier,
                           client.Call(&Client::Stub::ListJobs, v1::ListJobsRequest()));
  SOLVENT_ASSIGN_OR_RETURN(v1::Job job, client.SubmitOrResume(spec, "local"));
  folder.set_kept(true);
  for (const v1::Job& other : earlier.jobs()) {
    if (other.id() == job.id()) {
      std::cerr << "note: going on from the checkpoints in " << Printable(folder.path().string())
                << '\n';
      continue;
    }
    std::cerr
        << "note: the files have changed since this command was stopped, so it starts afresh\n";
    v1::CancelJobRequest cancel;
    cancel.set_job_id(other.id());
    SOLVENT_RETURN_IF_ERROR(client.Call(&Client::Stub::CancelJob, cancel).status());
    v1::DeleteJobRequest remove;
    remove.set_job_id(other.id());
    SOLVENT_RETURN_IF_ERROR(client.Call(&Client::Stub::DeleteJob, remove).status());
  }
  if (!folder.durable()) {
    std::cerr << "note: ~/.local/state cannot be written, so a stopped job cannot go on; give "
                 "--state DIR, or set XDG_STATE_HOME\n";
  }
  return job;
}

absl::StatusOr<v1::Job> SubmitOnce(Client& client, const v1::SubmitJobRequest& request) {
  SOLVENT_ASSIGN_OR_RETURN(const v1::SubmitJobResponse response,
                           client.Call(&Client::Stub::SubmitJob, request));
  return response.job();
}

}  // namespace

absl::Status TrainCommand(CommonOptions options, const TrainFlags& flags) {
  if (flags.detach && options.trainer.empty()) return BadInput("--detach needs --trainer");
  SOLVENT_ASSIGN_OR_RETURN(v1::JobSpec spec, SpecFromFlags(flags));
  return RunSpec(std::move(options), std::move(spec), flags);
}

absl::Status RunSpec(CommonOptions options, v1::JobSpec spec, const TrainFlags& flags) {
  v1::SubmitJobRequest request;
  *request.mutable_spec() = std::move(spec);
  request.set_idempotency_key(flags.idempotency_key.empty() ? RandomHex(32)
                                                            : flags.idempotency_key);
  if (!flags.out.empty() && !flags.dry_run) SOLVENT_RETURN_IF_ERROR(CheckOutFolder(flags.out));

  std::unique_ptr<LocalFolder> local;
  if (options.trainer.empty() && options.hosted.state.empty() && !flags.dry_run) {
    // The spec still names its files by their paths, which may be relative.
    std::error_code ignored;
    SOLVENT_ASSIGN_OR_RETURN(local,
                             LocalFolder::ForJob(std::filesystem::current_path(ignored).string() +
                                                 request.spec().SerializeAsString()));
    options.hosted.state = local->path();
  }
  SOLVENT_ASSIGN_OR_RETURN(const std::unique_ptr<Client> client,
                           Client::Connect(options, /*run_jobs=*/!flags.dry_run));
  for (v1::FileSource* file : FilesOf(*request.mutable_spec()))
    SOLVENT_RETURN_IF_ERROR(client->Upload(*file));
  if (flags.dry_run) return NamingJobFile(flags, DryRun(options, *client, request.spec()));
  const absl::StatusOr<v1::Job> submitted = local != nullptr
                                                ? SubmitLocally(*client, request.spec(), *local)
                                                : SubmitOnce(*client, request);
  if (client->interrupted() && !submitted.ok() && !options.trainer.empty()) {
    return absl::CancelledError(
        "interrupted while submitting; `solvent jobs list` shows whether the job was accepted");
  }
  SOLVENT_RETURN_IF_ERROR(NamingJobFile(flags, submitted.status()));
  const v1::Job& job = *submitted;
  if (flags.detach) {
    PrintNotes(job.notes());
    PrintJob(options, job);
    return absl::OkStatus();
  }
  std::cerr << "job " << job.id() << '\n';
  return FollowJob(options, *client, job.id(), flags.out, local.get());
}

}  // namespace solvent
