#include "cli/client.h"

#include <iostream>
#include <utility>

#include "absl/time/clock.h"
#include "cli/flag_wording.h"
#include "cli/folders.h"
#include "common/process.h"
#include "common/sha256.h"
#include "common/status_macros.h"
#include "trainer/files/utf8_text.h"
#include "trainer/pool/solver_pool.h"

namespace solvent {
namespace {

// Long enough for a trainer that was started a moment before the command.
constexpr absl::Duration kFirstContact = absl::Seconds(5);

// A trainer that is shutting down cancels its calls. One that is up, but cannot serve a call for
// now, sends a code with its refusal.
bool IsTransportTrouble(const absl::Status& status, const grpc::ClientContext& context) {
  const grpc::string_ref key(kErrorCodeKey.data(), kErrorCodeKey.size());
  return absl::IsCancelled(status) ||
         (absl::IsUnavailable(status) && !context.GetServerTrailingMetadata().contains(key));
}

}  // namespace

Client::Client(const CommonOptions& options, Dialer dialer)
    : options_(options), dialer_(std::move(dialer)) {
  ListenForInterrupt();
}

absl::StatusOr<std::unique_ptr<Client>> Client::Connect(const CommonOptions& options,
                                                        bool run_jobs) {
  // This is about the most that gRPC allows, so that the trainer alone decides what is too large.
  constexpr int kLargestReplyMb = 2047;
  SOLVENT_ASSIGN_OR_RETURN(Dialer dialer, Dialer::Create(options.security, kLargestReplyMb));
  std::unique_ptr<Client> client(new Client(options, std::move(dialer)));
  if (options.trainer.empty()) {
    SOLVENT_RETURN_IF_ERROR(client->Host(run_jobs));
  } else {
    SOLVENT_RETURN_IF_ERROR(Within("--trainer", ParseAddress(options.trainer).status()));
    client->stub_ = v1::TrainerService::NewStub(
        client->dialer_.Dial(options.trainer, /*server_name=*/"", /*allow_proxy=*/true));
  }
  return client;
}

absl::Status Client::Host(bool run_jobs) {
  TrainerOptions options = options_.hosted;
  if (!run_jobs) options.max_running_jobs = 0;
  if (options.state.empty()) {
    SOLVENT_ASSIGN_OR_RETURN(scratch_state_, LocalFolder::Scratch());
    options.state = scratch_state_->path();
  }
  SOLVENT_ASSIGN_OR_RETURN(hosted_, Trainer::Start(options));
  stub_ = v1::TrainerService::NewStub(hosted_->InProcessChannel());
  return absl::OkStatus();
}

void Client::ListenForInterrupt() {
  signal_listener_ = std::jthread([interrupt = interrupt_](const std::stop_token& stop) mutable {
    while (!stop.stop_requested() && !interrupt.stop_requested()) {
      if (WaitForStopSignal(absl::Milliseconds(20))) interrupt.request_stop();
    }
  });
}

void Client::ClearInterrupt() {
  interrupt_ = std::stop_source();
  ListenForInterrupt();
}

absl::Status Client::Call(absl::FunctionRef<grpc::Status(Stub&, grpc::ClientContext&)> attempt) {
  absl::Time lost = absl::InfiniteFuture();
  for (bool warned = false; !interrupted(); absl::SleepFor(absl::Milliseconds(100))) {
    const std::unique_ptr<grpc::ClientContext> context = dialer_.NewContext();
    const std::stop_callback on_interrupt(interrupt_.get_token(), [&] { context->TryCancel(); });
    const std::optional<absl::Time> contact_before = last_contact_;
    const absl::Status status = FromGrpc(attempt(*stub_, *context));
    if (!IsTransportTrouble(status, *context)) {
      last_contact_ = absl::Now();
      return {status.code(), InFlags(status.message())};
    }
    if (interrupted()) break;
    if (lost == absl::InfiniteFuture() || last_contact_ != contact_before) {
      lost = absl::Now();
      warned = false;
    }
    const absl::Duration patience =
        last_contact_ ? absl::Seconds(options_.reconnect_seconds) : kFirstContact;
    if (absl::Now() - lost >= patience) {
      return absl::UnavailableError(
          absl::StrCat("cannot reach the trainer at ", options_.trainer, ": ", status.message()));
    }
    if (last_contact_ && !std::exchange(warned, true)) {
      std::cerr << "\nlost the trainer at " << options_.trainer
                << "; waiting for it to come back\n";
    }
  }
  return absl::CancelledError("interrupted");
}

absl::Status Client::Upload(v1::FileSource& file) {
  if (!file.has_path()) return absl::OkStatus();
  if (file.name().empty())
    file.set_name((Path(file.path()) / "").parent_path().filename().string());
  // A message carries only UTF-8, and a name on disk may be any bytes.
  if (!Utf8Text(file.name()).ok()) file.set_name(Printable(file.name()));
  if (IsFolder(file.path())) {
    SOLVENT_RETURN_IF_ERROR(ExpandTableFolder(file));
    for (v1::FileSource& part : *file.mutable_parts()) SOLVENT_RETURN_IF_ERROR(Upload(part));
    return absl::OkStatus();
  }
  v1::UploadFileResponse response;
  absl::Status read;
  bool started = false;
  absl::Status sent = Call([&](Stub& stub, grpc::ClientContext& context) {
    std::error_code ignored;
    if (std::exchange(started, true) && !std::filesystem::is_regular_file(file.path(), ignored)) {
      return grpc::Status(grpc::ABORTED, "the upload broke off, and a pipe cannot be read again");
    }
    const auto writer = stub.UploadFile(&context, &response);
    read = ReadChunks(file.path(), [&](std::string_view chunk) {
      v1::UploadFileRequest request;
      request.set_chunk(chunk);
      const bool written = writer->Write(request);
      if (written) last_contact_ = absl::Now();
      return written;
    });
    if (!read.ok()) context.TryCancel();
    writer->WritesDone();
    const grpc::Status finished = writer->Finish();
    return read.ok() ? finished : grpc::Status::OK;
  });
  if (!read.ok()) return BadInput(read.message());
  if (absl::IsInvalidArgument(sent)) return Within(file.name(), sent);
  SOLVENT_RETURN_IF_ERROR(sent);
  file.set_upload_id(response.upload_id());
  return absl::OkStatus();
}

absl::Status Client::Download(const std::string& job_id, const std::string& name,
                              const Path& destination) {
  v1::DownloadFileRequest request;
  request.set_job_id(job_id);
  request.set_name(name);
  return Call([&](Stub& stub, grpc::ClientContext& context) {
    AtomicFile file(destination.parent_path());
    const auto reader = stub.DownloadFile(&context, request);
    // The file remembers a failure, and Commit returns it.
    for (v1::DownloadFileResponse response; reader->Read(&response);)
      file.Append(response.chunk()).IgnoreError();
    const grpc::Status received = reader->Finish();
    return received.ok() ? ToGrpc(file.Commit(destination)) : received;
  });
}

absl::StatusOr<v1::Job> Client::SubmitOrResume(const v1::JobSpec& spec,
                                               std::string_view key_prefix) {
  v1::SubmitJobRequest request;
  *request.mutable_spec() = spec;
  request.set_idempotency_key(absl::StrCat(key_prefix, "-", Sha256Hex(spec.SerializeAsString())));
  SOLVENT_ASSIGN_OR_RETURN(const auto submitted, Call(&Stub::SubmitJob, request));
  const v1::Job& job = submitted.job();
  if (job.state() != v1::JOB_STATE_CANCELLED && job.state() != v1::JOB_STATE_FAILED) return job;
  v1::ResumeJobRequest resume;
  resume.set_job_id(job.id());
  SOLVENT_ASSIGN_OR_RETURN(const auto resumed, Call(&Stub::ResumeJob, resume));
  return resumed.job();
}

absl::StatusOr<v1::Job> Client::Watch(const std::string& job_id,
                                      absl::FunctionRef<void(const v1::Job&)> on_change) {
  v1::WatchJobRequest request;
  request.set_job_id(job_id);
  v1::Job job;
  SOLVENT_RETURN_IF_ERROR(Call([&](Stub& stub, grpc::ClientContext& context) {
    const auto reader = stub.WatchJob(&context, request);
    for (v1::WatchJobResponse response; reader->Read(&response);) {
      last_contact_ = absl::Now();
      request.set_epoch_offset(request.epoch_offset() + response.epochs_size());
      job = response.job();
      on_change(job);
    }
    return reader->Finish();
  }));
  return job;
}

}  // namespace solvent
