// Serves many one-thread workers from one process. Each solves for real, then waits, so that a
// small machine can stand in for a large pool. A result's counted work is that of its wait.
// Prints their addresses on one line.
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
  double speedup = 1;
};

class WaitingSolver : public ItemSolver {
 public:
  WaitingSolver(const Simulation& simulation, double slowdown)
      : simulation_(simulation), slowdown_(slowdown) {}

  v1::ItemResult Solve(const std::shared_ptr<const v1::Milp>& milp, const v1::SolveOptions& options,
                       const Objectives& objectives, const std::atomic<bool>& cancelled) override {
    const absl::Time start = absl::Now();
    v1::ItemResult item = ItemSolver::Solve(milp, options, objectives, cancelled);
    absl::Time end = start;
    for (int i = 0; i < objectives.size(); ++i) {
      // Keyed by the request, so that a hard solve is as hard on any other worker.
      KeyedRandom random(std::hash<std::string>()(objectives[i].SerializeAsString()),
                         Purpose::kSample);
      const absl::Duration wait =
          absl::Seconds(simulation_.seconds * std::pow(simulation_.skew, random.Uniform()));
      item.mutable_results(i)->set_work(absl::ToInt64Microseconds(wait));
      end += wait * slowdown_;
    }
    while (absl::Now() < end && !cancelled)
      absl::SleepFor(std::min(end - absl::Now(), absl::Milliseconds(100)));
    item.set_seconds(absl::ToDoubleSeconds(absl::Now() - start));
    return item;
  }

 private:
  const Simulation simulation_;
  const double slowdown_;
};

absl::Status Serve(const Simulation& simulation) {
  Metrics metrics;
  std::list<SolverService> services;
  std::vector<RpcServer> servers;
  std::vector<std::string> addresses;
  for (int i = 0; i < simulation.workers; ++i) {
    const double slowdown = (i == 0 ? simulation.first_worker_slowdown : 1) / simulation.speedup;
    services.emplace_back(1, metrics,
                          [&] { return std::make_unique<WaitingSolver>(simulation, slowdown); });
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
  app.add_option("--speedup", simulation.speedup, "Shortens the waits, but not the counted work");
  if (const auto code = solvent::ParseFlags(app, argc, argv)) return *code;
  return solvent::ExitCodeFor(app.get_name(), solvent::Serve(simulation));
}
