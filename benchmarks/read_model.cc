// Reads a model file with Solvent's reader or HiGHS's, and prints the CPU time and the peak memory.
#include <sys/resource.h>

#include <ctime>
#include <iostream>
#include <string>

#include "Highs.h"
#include "common/files.h"
#include "common/process.h"
#include "common/status_macros.h"
#include "nlohmann/json.hpp"
#include "trainer/files/programs/model_file.h"

namespace solvent {
namespace {

// Each returns the number of the matrix's entries.
absl::StatusOr<int> ReadWithSolvent(const std::string& path) {
  SOLVENT_ASSIGN_OR_RETURN(const std::string text, ReadFile(path));
  SOLVENT_ASSIGN_OR_RETURN(const v1::Milp milp, ReadModelFile(path, text));
  return milp.matrix().values_size();
}

absl::StatusOr<int> ReadWithHighs(const std::string& path) {
  Highs highs;
  highs.setOptionValue("output_flag", false);
  if (highs.readModel(path) == HighsStatus::kError) return BadInput("HiGHS cannot read ", path);
  return highs.getNumNz();
}

absl::Status Run(const std::string& reader, const std::string& path) {
  const std::clock_t start = std::clock();
  SOLVENT_ASSIGN_OR_RETURN(const int entries,
                           reader == "highs" ? ReadWithHighs(path) : ReadWithSolvent(path));
  const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  std::cout << nlohmann::json{{"seconds", seconds},
                              {"megabytes", usage.ru_maxrss / 1000},
                              {"entries", entries}}
            << '\n';
  return absl::OkStatus();
}

}  // namespace
}  // namespace solvent

int main(int argc, char** argv) {
  solvent::InitializeProcess(/*verbose=*/false);
  return solvent::ExitCodeFor(
      "read-model", argc == 3 ? solvent::Run(argv[1], argv[2])
                              : solvent::BadInput("usage: read-model solvent|highs FILE"));
}
