#ifndef SOLVENT_CLI_CLIENT_H_
#define SOLVENT_CLI_CLIENT_H_

#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <thread>

#include "absl/functional/function_ref.h"
#include "cli/commands.h"
#include "cli/local_folder.h"
#include "common/files.h"
#include "common/rpc.h"
#include "solvent/v1/trainer_service.grpc.pb.h"
#include "trainer/service/trainer.h"

namespace solvent {

// The command's connection to a trainer, which it hosts itself unless it is given one. Calls
// outlast a restart of the trainer, and end with Cancelled on Ctrl-C.
class Client {
 public:
  using Stub = v1::TrainerService::Stub;

  // Without `run_jobs`, a hosted trainer leaves its queued jobs alone.
  static absl::StatusOr<std::unique_ptr<Client>> Connect(const CommonOptions& options,
                                                         bool run_jobs);

  // Makes a call, and repeats it while the trainer is out of reach. Every RPC of the service is
  // safe to repeat, and a submission is made so by its idempotency key.
  absl::Status Call(absl::FunctionRef<grpc::Status(Stub&, grpc::ClientContext&)> attempt);

  template <typename Request, typename Response>
  absl::StatusOr<Response> Call(grpc::Status (Stub::*rpc)(grpc::ClientContext*, const Request&,
                                                          Response*),
                                const Request& request) {
    Response response;
    absl::Status status = Call([&](Stub& stub, grpc::ClientContext& context) {
      return (stub.*rpc)(&context, request, &response);
    });
    if (!status.ok()) return status;
    return response;
  }

  // Uploads the file at `file`'s path, and replaces the path by the id of the upload.
  absl::Status Upload(v1::FileSource& file);
  absl::Status Download(const std::string& job_id, const std::string& name,
                        const Path& destination);
  // Submits a job under a key that comes from its spec. A job that has this key already is taken
  // in its place, and is resumed if it had failed or was cancelled.
  absl::StatusOr<v1::Job> SubmitOrResume(const v1::JobSpec& spec, std::string_view key_prefix);
  // Returns the job once it has ended.
  absl::StatusOr<v1::Job> Watch(const std::string& job_id,
                                absl::FunctionRef<void(const v1::Job&)> on_change);

  // It is null unless this process hosts the trainer.
  Trainer* hosted() const { return hosted_.get(); }

  bool interrupted() const { return interrupt_.stop_requested(); }
  // Lets calls go through again, until the next Ctrl-C.
  void ClearInterrupt();

 private:
  Client(const CommonOptions& options, Dialer dialer);
  absl::Status Host(bool run_jobs);
  void ListenForInterrupt();

  const CommonOptions& options_;
  const Dialer dialer_;
  std::unique_ptr<LocalFolder> scratch_state_;
  std::unique_ptr<Trainer> hosted_;
  std::unique_ptr<Stub> stub_;
  // When the trainer was last heard from.
  std::optional<absl::Time> last_contact_;
  std::stop_source interrupt_;
  std::jthread signal_listener_;
};

}  // namespace solvent

#endif  // SOLVENT_CLI_CLIENT_H_
