#include <iostream>

#include "cli/follow.h"
#include "cli/output.h"
#include "cli/plan_output.h"
#include "cli/requests.h"
#include "common/job_files.h"
#include "common/sha256.h"
#include "common/status_macros.h"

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
  std::cout << (options.json ? JsonText(ToJson(response.plan())) : DescribePlan(response.plan()));
  return absl::OkStatus();
}

}  // namespace

absl::Status TrainCommand(const CommonOptions& options, const TrainFlags& flags) {
  if (flags.detach && options.trainer.empty()) return BadInput("--detach needs --trainer");
  v1::SubmitJobRequest request;
  SOLVENT_ASSIGN_OR_RETURN(*request.mutable_spec(), SpecFromFlags(flags));
  request.set_idempotency_key(flags.idempotency_key.empty() ? RandomHex(32)
                                                            : flags.idempotency_key);
  if (!flags.out.empty() && !flags.dry_run) SOLVENT_RETURN_IF_ERROR(CheckOutFolder(flags.out));

  SOLVENT_ASSIGN_OR_RETURN(const std::unique_ptr<Client> client,
                           Client::Connect(options, /*run_jobs=*/!flags.dry_run));
  for (v1::FileSource* file : FilesOf(*request.mutable_spec()))
    SOLVENT_RETURN_IF_ERROR(client->Upload(*file));
  if (flags.dry_run) return NamingJobFile(flags, DryRun(options, *client, request.spec()));
  const absl::StatusOr<v1::SubmitJobResponse> submitted =
      client->Call(&Client::Stub::SubmitJob, request);
  if (client->interrupted() && !submitted.ok() && !options.trainer.empty()) {
    return absl::CancelledError(
        "interrupted while submitting; `solvent jobs list` shows whether the job was accepted");
  }
  SOLVENT_RETURN_IF_ERROR(NamingJobFile(flags, submitted.status()));
  const v1::Job& job = submitted->job();
  if (flags.detach) {
    PrintNotes(job.notes());
    PrintJob(options, job);
    return absl::OkStatus();
  }
  std::cerr << "job " << job.id() << '\n';
  if (options.trainer.empty() && options.hosted.state.empty() && flags.out.empty()) {
    std::cerr << "note: the model will not be kept; give --out DIR to keep it\n";
  }
  return FollowJob(options, *client, job.id(), flags.out);
}

}  // namespace solvent
