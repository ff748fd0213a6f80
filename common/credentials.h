#ifndef SOLVENT_COMMON_CREDENTIALS_H_
#define SOLVENT_COMMON_CREDENTIALS_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "common/rpc_options.h"
#include "grpcpp/security/credentials.h"
#include "grpcpp/security/server_credentials.h"

namespace solvent {

// The contents of SecurityFiles. Never log these.
struct Secrets {
  std::string certificate;
  std::string key;
  std::string authority;
  std::string token;
};

absl::StatusOr<Secrets> ReadSecrets(const SecurityFiles& files);

// Every RPC but health must bring the token and the client certificate that the secrets call for.
absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> MakeServerCredentials(
    const Secrets& secrets);

// TLS where the secrets hold an authority or a certificate.
std::shared_ptr<grpc::ChannelCredentials> MakeChannelCredentials(const Secrets& secrets);

}  // namespace solvent

#endif  // SOLVENT_COMMON_CREDENTIALS_H_
