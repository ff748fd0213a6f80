#include <iostream>
#include <string>

#include "absl/log/absl_log.h"
#include "common/health.h"
#include "common/rpc.h"
#include "common/server_flags.h"
#include "common/status_macros.h"
#include "solver_worker/solver_service.h"

namespace solvent {
namespace {

struct WorkerOptions {
  ServerOptions server{.listen = "127.0.0.1:50052"};
  std::string metrics_address;
  std::string health_address;
  int threads = AvailableCpus();
  // Under the ten seconds after which Compose kills a container.
  double drain_seconds = 8;
};

absl::Status Serve(const WorkerOptions& options) {
  Metrics metrics;
  SolverService service(options.threads, metrics);
  metrics.AddGauge("solvent_queue_depth", "Batches waiting for a thread",
                   [&] { return service.queued_batches(); });
  metrics.AddGauge("solvent_busy_share", "The share of threads that are solving",
                   [&] { return service.busy_share(); });
  SOLVENT_ASSIGN_OR_RETURN(const RpcServer rpc, RpcServer::Start(options.server, service));
  HealthPort health;
  absl::Status serving = health.Serve(options.health_address);
  serving.Update(metrics.Serve(options.metrics_address));
  if (serving.ok()) {
    std::cout << "solvent-worker listening on " << rpc.address << '\n' << std::flush;
    WaitForStopSignal();
    ABSL_LOG(INFO) << "draining";
    rpc.server->GetHealthCheckService()->Shutdown();
    health.ReportStopping();
    service.Drain(absl::Seconds(options.drain_seconds));
  }
  rpc.Stop(absl::ZeroDuration());
  metrics.StopServing();
  return serving;
}

}  // namespace
}  // namespace solvent

int main(int argc, char** argv) {
  solvent::InitializeProcess(/*verbose=*/true);
  solvent::WorkerOptions options;
  CLI::App app("Solves linear and integer programs for Solvent trainers.", "solvent-worker");
  solvent::AddServerFlags(app, options.server, options.metrics_address);
  solvent::AddHealthFlag(app, options.health_address);
  app.add_option("--threads", options.threads,
                 "Solves to run at once; by default, one for each CPU")
      ->check(CLI::Range(1, 4096));
  app.add_option("--drain-seconds", options.drain_seconds,
                 "How long running solves may go on after SIGTERM")
      ->check(CLI::Range(0.0, 86400.0))
      ->capture_default_str();
  if (const auto code = solvent::ParseServerFlags(app, argc, argv)) return *code;
  return solvent::ExitCodeFor(app.get_name(), solvent::Serve(options));
}
