#include <iostream>

#include "cli/follow.h"
#include "cli/requests.h"
#include "common/job_files.h"
#include "common/sha256.h"
#include "common/status_macros.h"

namespace solvent {

absl::Status TrainCommand(const CommonOptions& options, const TrainFlags& flags) {
  if (flags.detach && options.trainer.empty()) return BadInput("--detach needs --trainer");
  v1::SubmitJobRequest request;
  SOLVENT_ASSIGN_OR_RETURN(*request.mutable_spec(), SpecFromFlags(flags));
  request.set_idempotency_key(flags.idempotency_key.empty() ? RandomHex(32)
                                                            : flags.idempotency_key);
  if (!flags.out.empty()) {
    // Found out now, not after hours of training.
    absl::Status writable = MakeDirectories(flags.out);
    if (writable.ok()) writable = AtomicFile(flags.out).Append("");
    if (!writable.ok()) return BadInput("--out: ", writable.message());
  }

  SOLVENT_ASSIGN_OR_RETURN(const std::unique_ptr<Client> client,
                           Client::Connect(options, /*run_jobs=*/true));
  for (v1::FileSource* file : FilesOf(*request.mutable_spec()))
    SOLVENT_RETURN_IF_ERROR(client->Upload(*file));
  const absl::StatusOr<v1::SubmitJobResponse> submitted =
      client->Call(&Client::Stub::SubmitJob, request);
  if (client->interrupted() && !submitted.ok() && !options.trainer.empty()) {
    return absl::CancelledError(
        "interrupted while submitting; `solvent jobs list` shows whether the job was accepted");
  }
  if (absl::IsInvalidArgument(submitted.status()) && !flags.job_file.empty()) {
    return Within(flags.job_file, submitted.status());
  }
  SOLVENT_RETURN_IF_ERROR(submitted.status());
  const v1::Job& job = submitted->job();
  if (flags.detach) {
    for (const std::string& note : job.notes()) std::cerr << "note: " << Printable(note) << '\n';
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
