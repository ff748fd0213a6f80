#include "common/health.h"

#include <chrono>

#include "absl/log/absl_log.h"
#include "absl/synchronization/notification.h"
#include "common/credentials.h"
#include "common/rpc.h"
#include "common/sha256.h"
#include "common/status_macros.h"
#include "google/protobuf/wrappers.pb.h"
#include "grpcpp/ext/proto_server_reflection_plugin.h"
#include "grpcpp/generic/generic_stub.h"
#include "grpcpp/impl/proto_utils.h"

namespace solvent {

HealthPort::~HealthPort() {
  // Without a deadline, a client that watches the health would hold the process.
  if (server_ != nullptr) server_->Shutdown(std::chrono::system_clock::now());
}

absl::Status HealthPort::Serve(const std::string& address) {
  if (address.empty()) return absl::OkStatus();
  SOLVENT_RETURN_IF_ERROR(Within("--health", ParseAddress(address).status()));
  // gRPC starts no server that has health alone, so reflection stands behind a token that nobody
  // knows.
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  SOLVENT_ASSIGN_OR_RETURN(const auto credentials, MakeServerCredentials({.token = RandomHex(32)}));
  int port = 0;
  server_ = grpc::ServerBuilder()
                .AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0)
                .AddListeningPort(address, credentials, &port)
                .BuildAndStart();
  if (server_ == nullptr) {
    return absl::UnavailableError(
        absl::StrCat("cannot answer health checks on ", address,
                     ": the port is in use, or the host is not this machine"));
  }
  ABSL_LOG(INFO) << "health on port " << port;
  return absl::OkStatus();
}

void HealthPort::ReportStopping() {
  if (server_ != nullptr) server_->GetHealthCheckService()->Shutdown();
}

absl::Status CheckHealth(const std::string& address, absl::Duration timeout) {
  SOLVENT_RETURN_IF_ERROR(ParseAddress(address).status());
  // gRPC installs no classes for the health messages. These have the same wire format: the
  // request's service name, and the response's status.
  using Request = google::protobuf::StringValue;
  using Response = google::protobuf::Int32Value;
  constexpr int kServing = 1;

  grpc::ChannelArguments arguments;
  // Docker hands a host's proxy settings to its containers.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  grpc::TemplatedGenericStub<Request, Response> stub(
      grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments));
  grpc::ClientContext context;
  context.set_deadline(absl::ToChronoTime(absl::Now() + timeout));
  const Request whole_server;
  Response response;
  absl::Status status;
  absl::Notification answered;
  stub.UnaryCall(&context, "/grpc.health.v1.Health/Check", {}, &whole_server, &response,
                 [&](const grpc::Status& outcome) {
                   status = FromGrpc(outcome);
                   answered.Notify();
                 });
  answered.WaitForNotification();
  SOLVENT_RETURN_IF_ERROR(status);
  if (response.value() != kServing) return absl::UnavailableError(address + " is not serving");
  return absl::OkStatus();
}

}  // namespace solvent
