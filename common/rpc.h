// The one home of gRPC's set-up: status conversion, servers and channels.
#ifndef SOLVENT_COMMON_RPC_H_
#define SOLVENT_COMMON_RPC_H_

#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "common/rpc_options.h"
#include "grpcpp/grpcpp.h"

namespace solvent {

grpc::Status ToGrpc(const absl::Status& status);
absl::Status FromGrpc(const grpc::Status& status);

struct HostAndPort {
  // Without the brackets of an IPv6 address.
  std::string host;
  int port = 0;
};
absl::StatusOr<HostAndPort> ParseAddress(std::string_view address);

// A running server, with health and reflection.
struct RpcServer {
  static absl::StatusOr<RpcServer> Start(const ServerOptions& options, grpc::Service& service) {
    return Start(options, {&service});
  }
  // `options.listen` is HOST:PORT, or unix:PATH for a socket that its folder's permissions guard.
  static absl::StatusOr<RpcServer> Start(const ServerOptions& options,
                                         std::initializer_list<grpc::Service*> services);

  // Cancels the calls that are still open after `grace`.
  void Stop(absl::Duration grace) const;

  std::unique_ptr<grpc::Server> server;
  // With the port that was taken.
  std::string address;
};

// How a client reaches servers.
class Dialer {
 public:
  static absl::StatusOr<Dialer> Create(const SecurityFiles& files,
                                       int max_message_mb = kDefaultMaxMessageMb);

  // Each channel has a connection of its own. `server_name` is what the certificate must name,
  // where that is not the address's host. The environment's proxy is used only with `allow_proxy`,
  // and never for loopback.
  std::shared_ptr<grpc::Channel> Dial(const std::string& address,
                                      const std::string& server_name = "",
                                      bool allow_proxy = false) const;
  // Every call needs a new one.
  std::unique_ptr<grpc::ClientContext> NewContext() const;

  int max_message_bytes() const { return max_message_bytes_; }

 private:
  Dialer() = default;

  std::shared_ptr<grpc::ChannelCredentials> credentials_;
  std::string token_;
  int max_message_bytes_ = 0;
};

}  // namespace solvent

#endif  // SOLVENT_COMMON_RPC_H_
