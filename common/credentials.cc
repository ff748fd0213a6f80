#include "common/credentials.h"

#include <algorithm>
#include <span>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "common/files.h"
#include "common/sha256.h"
#include "common/status_macros.h"
#include "grpc/credentials.h"
#include "grpcpp/support/slice.h"

namespace solvent {
namespace {

// Runs before any handler, so it also guards reflection and whatever RPC is added later.
class Gate : public grpc::AuthMetadataProcessor {
 public:
  explicit Gate(const Secrets& secrets)
      : header_digest_(secrets.token.empty() ? "" : Sha256("Bearer " + secrets.token)),
        needs_certificate_(!secrets.authority.empty()) {}

  bool IsBlocking() const override { return false; }

  grpc::Status Process(const InputMetadata& metadata, grpc::AuthContext* context, OutputMetadata*,
                       OutputMetadata*) override {
    const auto header = [&](const char* name) {
      const auto found = metadata.find(name);
      return found == metadata.end() ? std::string_view()
                                     : std::string_view(found->second.data(), found->second.size());
    };
    if (header(":path").starts_with("/grpc.health.v1.Health/")) return grpc::Status::OK;
    if (needs_certificate_ && context->FindPropertyValues("x509_pem_cert").empty()) {
      return {grpc::UNAUTHENTICATED, "the server demands a client certificate"};
    }
    // Comparing digests gives away nothing of the token through timing.
    if (!header_digest_.empty() && Sha256(header("authorization")) != header_digest_) {
      return {grpc::UNAUTHENTICATED, "the bearer token is missing or wrong"};
    }
    return grpc::Status::OK;
  }

 private:
  const std::string header_digest_;
  const bool needs_certificate_;
};

// gRPC's core can guard a plaintext server, but its C++ wrapper aborts when asked to.
class PlaintextCredentials : public grpc::ServerCredentials {
 public:
  PlaintextCredentials() : ServerCredentials(grpc_insecure_server_credentials_create()) {}

  // The gate is given no auth context, since no certificate can be demanded here.
  void SetAuthMetadataProcessor(const std::shared_ptr<grpc::AuthMetadataProcessor>& gate) override {
    using GatePtr = std::shared_ptr<grpc::AuthMetadataProcessor>;
    const auto process = [](void* state, grpc_auth_context*, const grpc_metadata* headers,
                            size_t count, grpc_process_auth_metadata_done_cb done, void* call) {
      grpc::AuthMetadataProcessor::InputMetadata metadata;
      for (const grpc_metadata& header : std::span(headers, count)) {
        metadata.emplace(grpc::StringRefFromSlice(&header.key),
                         grpc::StringRefFromSlice(&header.value));
      }
      const grpc::Status status =
          (*static_cast<GatePtr*>(state))->Process(metadata, nullptr, nullptr, nullptr);
      done(call, nullptr, 0, nullptr, 0, static_cast<grpc_status_code>(status.error_code()),
           status.error_message().c_str());
    };
    const auto destroy = [](void* state) { delete static_cast<GatePtr*>(state); };
    grpc_server_credentials_set_auth_metadata_processor(c_creds(),
                                                        {process, destroy, new GatePtr(gate)});
  }
};

absl::StatusOr<std::string> ReadPem(const std::string& path) {
  if (path.empty()) return "";
  SOLVENT_ASSIGN_OR_RETURN(std::string text, ReadFile(path));
  if (!absl::StrContains(text, "-----BEGIN ")) return BadInput(path, " is not a PEM file");
  return text;
}

}  // namespace

absl::StatusOr<Secrets> ReadSecrets(const SecurityFiles& files) {
  if (files.certificate.empty() != files.key.empty()) {
    return BadInput("a TLS certificate and its key must be given together");
  }
  Secrets secrets;
  SOLVENT_ASSIGN_OR_RETURN(secrets.certificate, ReadPem(files.certificate));
  SOLVENT_ASSIGN_OR_RETURN(secrets.key, ReadPem(files.key));
  SOLVENT_ASSIGN_OR_RETURN(secrets.authority, ReadPem(files.authority));
  if (files.token.empty()) return secrets;
  SOLVENT_ASSIGN_OR_RETURN(const std::string text, ReadFile(files.token));
  secrets.token = absl::StripAsciiWhitespace(WithoutByteOrderMark(text));
  if (secrets.token.empty() || secrets.token.size() > 4096 ||
      !std::ranges::all_of(secrets.token, absl::ascii_isgraph)) {
    return BadInput(files.token, " must hold one token of up to 4096 printable ASCII characters");
  }
  return secrets;
}

absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> MakeServerCredentials(
    const Secrets& secrets) {
  std::shared_ptr<grpc::ServerCredentials> credentials;
  if (secrets.certificate.empty()) {
    if (!secrets.authority.empty())
      return BadInput("--tls-client-ca needs --tls-cert and --tls-key");
    credentials = std::make_shared<PlaintextCredentials>();
  } else {
    // A certificate is requested, not required, so that health probes get through to the gate.
    grpc::SslServerCredentialsOptions options(secrets.authority.empty()
                                                  ? GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE
                                                  : GRPC_SSL_REQUEST_CLIENT_CERTIFICATE_AND_VERIFY);
    options.pem_root_certs = secrets.authority;
    options.pem_key_cert_pairs.push_back({secrets.key, secrets.certificate});
    credentials = grpc::SslServerCredentials(options);
  }
  if (!secrets.token.empty() || !secrets.authority.empty()) {
    credentials->SetAuthMetadataProcessor(std::make_shared<Gate>(secrets));
  }
  return credentials;
}

std::shared_ptr<grpc::ChannelCredentials> MakeChannelCredentials(const Secrets& secrets) {
  if (secrets.authority.empty() && secrets.certificate.empty()) {
    return grpc::InsecureChannelCredentials();
  }
  return grpc::SslCredentials({secrets.authority, secrets.key, secrets.certificate});
}

}  // namespace solvent
