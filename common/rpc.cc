#include "common/rpc.h"

#include "absl/log/absl_log.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "common/credentials.h"
#include "common/status_macros.h"
#include "grpcpp/ext/proto_server_reflection_plugin.h"

namespace solvent {
namespace {

// A frozen or cut-off peer is dropped within about ten seconds.
constexpr int kPingIntervalMs = 3000;
constexpr int kPingTimeoutMs = 7000;

// A wide, fixed flow-control window. gRPC's own estimate of one costs a ping for most messages.
constexpr int kWindowBytes = 16 << 20;

// For servers and channels alike.
constexpr std::pair<const char*, int> kTransportSettings[] = {
    {GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0},
    {GRPC_ARG_HTTP2_BDP_PROBE, 0},
    {GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, kWindowBytes},
    {GRPC_ARG_HTTP2_MAX_FRAME_SIZE, 1 << 20},
    {GRPC_ARG_ENABLE_CHANNELZ, 0}};

bool IsLoopback(std::string_view host) {
  return host == "localhost" || host == "::1" || host.starts_with("127.");
}

// A client that dials the address of every interface reaches its own host too.
bool IsThisHost(std::string_view host) {
  const std::string lower = absl::AsciiStrToLower(host);
  return IsLoopback(lower) || lower.ends_with(".localhost") || lower == "0.0.0.0" || lower == "::";
}

}  // namespace

grpc::Status ToGrpc(const absl::Status& status) {
  // A client drops a call whose trailers pass 8 KiB, and a byte may take three there.
  constexpr size_t kLongestMessage = 2000;
  return {static_cast<grpc::StatusCode>(status.code()),
          std::string(status.message().substr(0, kLongestMessage))};
}

absl::Status FromGrpc(const grpc::Status& status) {
  return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
}

absl::StatusOr<HostAndPort> ParseAddress(std::string_view address) {
  const size_t colon = address.rfind(':');
  HostAndPort parsed;
  if (colon == std::string_view::npos || colon == 0 ||
      !absl::SimpleAtoi(address.substr(colon + 1), &parsed.port) || parsed.port < 0 ||
      parsed.port > 65535) {
    return BadInput("'", address, "' is not an address of the form HOST:PORT");
  }
  parsed.host = absl::StripSuffix(absl::StripPrefix(address.substr(0, colon), "["), "]");
  return parsed;
}

absl::StatusOr<RpcServer> RpcServer::Start(const ServerOptions& options,
                                           std::initializer_list<grpc::Service*> services) {
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::ServerBuilder builder;
  for (grpc::Service* service : services) builder.RegisterService(service);
  builder.SetMaxReceiveMessageSize(options.max_message_mb << 20);
  // Otherwise a second server starts on a busy port without an error.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 10 * kPingIntervalMs);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PING_STRIKES, 0);
  for (const auto& [name, value] : kTransportSettings) builder.AddChannelArgument(name, value);

  int port = 0;
  const bool is_socket = options.listen.starts_with("unix:/");
  if (!options.listen.empty()) {
    HostAndPort where{.host = "localhost"};
    if (!is_socket) {
      SOLVENT_ASSIGN_OR_RETURN(where, ParseAddress(options.listen));
    }
    SOLVENT_ASSIGN_OR_RETURN(const Secrets secrets, ReadSecrets(options.security));
    SOLVENT_ASSIGN_OR_RETURN(auto credentials, MakeServerCredentials(secrets));
    builder.AddListeningPort(options.listen, credentials, &port);
    if (!IsLoopback(where.host) && secrets.token.empty() && secrets.authority.empty()) {
      ABSL_LOG(WARNING) << options.listen << " is beyond loopback, and anyone who can reach it may "
                        << "use it. See --token-file, --tls-cert and --tls-client-ca.";
    }
  }
  RpcServer started{builder.BuildAndStart()};
  if (started.server == nullptr) {
    return absl::UnavailableError(absl::StrCat(
        "cannot listen on ", options.listen, ": the port is in use, the host is not this machine",
        options.security.key.empty() ? "" : ", or the certificate and key are not a PEM pair"));
  }
  started.address = absl::StrCat(options.listen.substr(0, options.listen.rfind(':')), ":", port);
  if (is_socket) started.address = options.listen;
  return started;
}

void RpcServer::Stop(absl::Duration grace) const {
  server->Shutdown(absl::ToChronoTime(absl::Now() + grace));
}

absl::StatusOr<Dialer> Dialer::Create(const SecurityFiles& files, int max_message_mb) {
  SOLVENT_ASSIGN_OR_RETURN(const Secrets secrets, ReadSecrets(files));
  Dialer dialer;
  dialer.credentials_ = MakeChannelCredentials(secrets);
  dialer.token_ = secrets.token;
  dialer.max_message_bytes_ = max_message_mb << 20;
  return dialer;
}

std::shared_ptr<grpc::Channel> Dialer::Dial(const std::string& address,
                                            const std::string& server_name,
                                            bool allow_proxy) const {
  grpc::ChannelArguments arguments;
  const absl::StatusOr<HostAndPort> where = ParseAddress(address);
  if (!allow_proxy || (where.ok() && IsThisHost(where->host)))
    arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetMaxReceiveMessageSize(max_message_bytes_);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, kPingIntervalMs);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, kPingTimeoutMs);
  arguments.SetInt("grpc.http2.ping_timeout_ms", kPingTimeoutMs);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1000);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  for (const auto& [name, value] : kTransportSettings) arguments.SetInt(name, value);
  // Retries would keep a copy of all that a stream sends.
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  if (!server_name.empty()) arguments.SetSslTargetNameOverride(server_name);
  return grpc::CreateCustomChannel(address, credentials_, arguments);
}

std::unique_ptr<grpc::ClientContext> Dialer::NewContext() const {
  auto context = std::make_unique<grpc::ClientContext>();
  if (!token_.empty()) context->AddMetadata("authorization", "Bearer " + token_);
  return context;
}

}  // namespace solvent
