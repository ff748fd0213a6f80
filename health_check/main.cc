// The images' health check. It is a program of its own, since the trainer would load LibTorch for
// each check.
#include <iostream>
#include <string>

#include "common/health.h"
#include "common/process.h"

int main(int argc, char** argv) {
  solvent::InitializeProcess(/*verbose=*/false);
  const std::string argument = argc == 2 ? argv[1] : "--help";
  if (argument == "--version") {
    std::cout << "solvent-health " << solvent::Version() << '\n';
    return 0;
  }
  if (argument.starts_with('-')) {
    std::cout << "Usage: solvent-health HOST:PORT\n"
                 "Exits with 0 if the Solvent server whose --health is that address is serving.\n";
    return argc == 2 && argument == "--help" ? 0 : solvent::kBadInputExitCode;
  }
  return solvent::ExitCodeFor("solvent-health", solvent::CheckHealth(argument, absl::Seconds(4)));
}
