// Health checks for containers. Kubernetes' gRPC probes cannot speak TLS, so they get a port of
// their own.
#ifndef SOLVENT_COMMON_HEALTH_H_
#define SOLVENT_COMMON_HEALTH_H_

#include <memory>
#include <string>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "grpcpp/server.h"

namespace solvent {

// A plaintext server that answers grpc.health.v1.Health, and refuses every other call.
class HealthPort {
 public:
  ~HealthPort();

  // Does nothing with an empty address.
  absl::Status Serve(const std::string& address);
  // Checks get NOT_SERVING from here on.
  void ReportStopping();

 private:
  std::unique_ptr<grpc::Server> server_;
};

// OK if the plaintext server at `address` says that it is serving.
absl::Status CheckHealth(const std::string& address, absl::Duration timeout);

}  // namespace solvent

#endif  // SOLVENT_COMMON_HEALTH_H_
