#ifndef SOLVENT_COMMON_RPC_OPTIONS_H_
#define SOLVENT_COMMON_RPC_OPTIONS_H_

#include <string>

namespace solvent {

inline constexpr int kDefaultMaxMessageMb = 256;

// The files that secure one end of a connection. Each may be empty.
struct SecurityFiles {
  // This end's PEM certificate chain and private key.
  std::string certificate;
  std::string key;
  // The PEM authority that signed the other end's certificate. On a server it turns on mutual TLS.
  std::string authority;
  // The bearer token that a server demands, or that a client presents.
  std::string token;
};

struct ServerOptions {
  // HOST:PORT. Port 0 takes a free one; an empty address serves this process alone.
  std::string listen;
  SecurityFiles security;
  int max_message_mb = kDefaultMaxMessageMb;
};

}  // namespace solvent

#endif  // SOLVENT_COMMON_RPC_OPTIONS_H_
