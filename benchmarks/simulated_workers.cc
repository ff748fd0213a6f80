// Serves many one-thread workers from one process. Each solves for real, then waits, so that a
// small machine can stand in for a large pool. Prints their addresses on one line.
#include <atomic>
#include <cmath>
#include <iostream>
#include <list>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "common/flags.h"
#include "common/keyed_random.h"
#include "common/rpc.h"
#include "common/status_macros.h"
#include "solver_worker/solver_service.h"

namespace solvent {
namespace {

struct Simulation {
  int workers = 1;
  double seconds = 0.2;
  double skew = 1;
  double first_worker_slowdown = 1;
};

class WaitingSolver : public ItemSolver {
 public:
  WaitingSolver(double seconds, double skew) : seconds_(seconds), skew_(skew) {}

  v1::ItemResult Solve(const std::shared_ptr<const v1::Milp>& milp, const v1::SolveOptions& options,
                       const Objectives& objectives, const std::atomic<bool>& cancelled) override {
    const absl::Time start = absl::Now();
    v1::ItemResult item = ItemSolver::Solve(milp, options, objectives, cancelled);
    absl::Time end = start;
    for (const v1::Objective& objective : objectives) {
      // Keyed by the request, so that a hard solve is as hard on any other worker.
      KeyedRandom random(std::hash<std::string>()(objective.SerializeAsString()), Purpose::kSample);
      end += absl::Seconds(seconds_ * std::pow(skew_, random.Uniform()));
    }
    while (absl::Now() < end && !cancelled)
      absl::SleepFor(std::min(end - absl::Now(), absl::Milliseconds(100)));
    item.set_seconds(absl::ToDoubleSeconds(absl::Now() - start));
    return item;
  }

 private:
  const double seconds_;
  const double skew_;
};

absl::Status Serve(const Simulation& simulation) {
  Metrics metrics;
  std::list<SolverService> services;
  std::vector<RpcServer> servers;
  std::vector<std::string> addresses;
  for (int i = 0; i < simulation.workers; ++i) {
    const double seconds = simulation.seconds * (i == 0 ? simulation.first_worker_slowdown : 1);
    services.emplace_back(
        1, metrics, [&] { return std::make_unique<WaitingSolver>(seconds, simulation.skew); });
    SOLVENT_ASSIGN_OR_RETURN(servers.emplace_back(),
                             RpcServer::Start({.listen = "127.0.0.1:0"}, services.back()));
    addresses.push_back(servers.back().address);
  }
  std::cout << "simulated workers listening on " << absl::StrJoin(addresses, ",") << '\n'
            << std::flush;
  WaitForStopSignal();
  for (const RpcServer& server : servers) server.Stop(absl::ZeroDuration());
  return absl::OkStatus();
}

}  // namespace
}  // namespace solvent

int main(int argc, char** argv) {
  solvent::InitializeProcess(/*verbose=*/false);
  solvent::Simulation simulation;
  CLI::App app("Simulates a pool of slow workers.", "simulated-workers");
  app.add_option("--workers", simulation.workers);
  app.add_option("--seconds", simulation.seconds, "The shortest solve");
  app.add_option("--skew", simulation.skew,
                 "Solve times are log-uniform up to this multiple of the shortest");
  app.add_option("--first-worker-slowdown", simulation.first_worker_slowdown);
  if (const auto code = solvent::ParseFlags(app, argc, argv)) return *code;
  return solvent::ExitCodeFor(app.get_name(), solvent::Serve(simulation));
}
