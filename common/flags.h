// Flags that several programs share.
#ifndef SOLVENT_COMMON_FLAGS_H_
#define SOLVENT_COMMON_FLAGS_H_

#include <optional>
#include <string>

#include "CLI/CLI.hpp"
#include "common/process.h"
#include "common/rpc_options.h"

namespace solvent {

inline void AddServerFlags(CLI::App& app, ServerOptions& options, std::string& metrics_address) {
  app.add_option("--listen", options.listen, "The address to serve on; port 0 takes a free one")
      ->type_name("HOST:PORT")
      ->capture_default_str();
  app.add_option("--metrics", metrics_address, "Serve Prometheus metrics at /metrics here")
      ->type_name("HOST:PORT");
  app.add_option("--max-message-mb", options.max_message_mb, "The largest message to accept")
      ->check(CLI::Range(2, 2047))
      ->capture_default_str();
  const auto add_file = [&](const std::string& name, std::string& path, const std::string& help) {
    app.add_option(name, path, help)->type_name("FILE")->group("Access");
  };
  add_file("--tls-cert", options.security.certificate, "Serve TLS with this certificate chain");
  add_file("--tls-key", options.security.key, "The certificate's private key");
  add_file("--tls-client-ca", options.security.authority,
           "Demand client certificates from this authority");
  add_file("--token-file", options.security.token, "Demand the bearer token in this file");
}

// `prefix` is "--" or, say, "--worker-"; `peer` names the server in the help.
inline void AddClientFlags(CLI::App& app, const std::string& prefix, const std::string& peer,
                           SecurityFiles& files) {
  const auto add_file = [&](const std::string& name, std::string& path, const std::string& help) {
    app.add_option(prefix + name, path, help)->type_name("FILE")->group("Access");
  };
  add_file("tls-ca", files.authority, "Use TLS to " + peer + ", trusting this authority");
  add_file("tls-cert", files.certificate, "The client certificate to show " + peer);
  add_file("tls-key", files.key, "That certificate's private key");
  add_file("token-file", files.token, "The bearer token to show " + peer);
}

// Returns an exit code if the program should end at once.
inline std::optional<int> ParseFlags(CLI::App& app, int argc, char** argv) {
  app.set_version_flag("--version", app.get_name() + " " + std::string(Version()));
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kBadInputExitCode;
  }
  return std::nullopt;
}

}  // namespace solvent

#endif  // SOLVENT_COMMON_FLAGS_H_
