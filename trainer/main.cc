#include <iostream>
#include <string>

#include "common/health.h"
#include "common/server_flags.h"
#include "common/status_macros.h"
#include "trainer/flags.h"
#include "trainer/service/trainer.h"

namespace solvent {
namespace {

absl::Status Serve(const TrainerOptions& options, const std::string& health_address) {
  SOLVENT_ASSIGN_OR_RETURN(const std::unique_ptr<Trainer> trainer, Trainer::Start(options));
  HealthPort health;
  SOLVENT_RETURN_IF_ERROR(health.Serve(health_address));
  std::cout << "solvent-trainer listening on " << trainer->address() << '\n' << std::flush;
  WaitForStopSignal();
  return absl::OkStatus();
}

}  // namespace
}  // namespace solvent

int main(int argc, char** argv) {
  solvent::InitializeProcess(/*verbose=*/true);
  solvent::TrainerOptions options{.server = {.listen = "127.0.0.1:50051"}};
  CLI::App app("Runs decision-focused training jobs on a pool of solver workers.",
               "solvent-trainer");
  solvent::AddServerFlags(app, options.server, options.metrics_address);
  std::string health_address;
  solvent::AddHealthFlag(app, health_address);
  app.add_option("--state", options.state, "The folder for jobs, uploads and models")
      ->type_name("DIR")
      ->required();
  solvent::AddPoolFlags(app, options);
  app.add_option("--max-running-jobs", options.max_running_jobs, "Jobs that run at once")
      ->check(CLI::Range(1, 1024))
      ->capture_default_str();
  app.add_option("--checkpoint-seconds", options.checkpoint_seconds,
                 "The time between a job's checkpoints")
      ->check(CLI::Range(0.0, 1e9))
      ->capture_default_str();
  app.add_option("--stored-optima-mb", options.stored_optima_mb,
                 "Room for true optima that later jobs reuse; 0 keeps none")
      ->check(CLI::Range(0, 1 << 30))
      ->capture_default_str();
  solvent::AddLimitFlags(app, options.limits);
  if (const auto code = solvent::ParseServerFlags(app, argc, argv)) return *code;
  return solvent::ExitCodeFor(app.get_name(), solvent::Serve(options, health_address));
}
