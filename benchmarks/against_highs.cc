// Times solves against HiGHS with its default options, on one thread, and prints one JSON object.
//
//   against-highs cold FILE GAP     one cold solve a side, under the file's own objective
//   against-highs loop FILE         HiGHS alone, keeping its basis, under each objective on stdin:
//                                   a JSON list of maps from variable names to coefficients
#include <iostream>
#include <memory>
#include <string>
#include <vector>

#include "Highs.h"
#include "absl/log/absl_check.h"
#include "benchmarks/cpu_seconds.h"
#include "common/files.h"
#include "nlohmann/json.hpp"
#include "solver_worker/item_solver.h"
#include "trainer/files/programs/model_file.h"

namespace solvent {
namespace {

template <typename Work>
double CpuSecondsOf(Work work) {
  const double start = CpuSeconds();
  work();
  return CpuSeconds() - start;
}

void Load(const std::string& file, Highs& highs) {
  highs.setOptionValue("output_flag", false);
  highs.setOptionValue("threads", 1);
  ABSL_CHECK(highs.readModel(file) != HighsStatus::kError) << file;
}

double SecondsToOptimum(Highs& highs) {
  const double seconds = CpuSecondsOf([&] { highs.run(); });
  ABSL_CHECK(highs.getModelStatus() == HighsModelStatus::kOptimal);
  return seconds;
}

nlohmann::json Cold(const std::string& file, double gap) {
  Highs highs;
  Load(file, highs);
  highs.setOptionValue("mip_rel_gap", gap);
  const double highs_seconds = SecondsToOptimum(highs);

  const auto milp = std::make_shared<v1::Milp>(ReadModelFile(file, ReadFile(file).value()).value());
  Objectives objectives;
  *objectives.Add()->mutable_coefficients() = milp->objective();
  v1::SolveOptions options;
  options.set_relative_gap(gap);
  const std::atomic<bool> cancelled = false;
  v1::SolveResult result;
  const double seconds = CpuSecondsOf(
      [&] { result = ItemSolver().Solve(milp, options, objectives, cancelled).results(0); });
  ABSL_CHECK_EQ(result.status(), v1::SOLVE_STATUS_OPTIMAL) << result.detail();
  return {{"highs_seconds", highs_seconds},
          {"seconds", seconds},
          {"objective", result.objective()},
          {"tier", v1::Tier_Name(result.tier())}};
}

nlohmann::json Loop(const std::string& file) {
  Highs highs;
  Load(file, highs);
  std::vector<double> seconds;
  for (const nlohmann::json& objective : nlohmann::json::parse(std::cin)) {
    for (const auto& [name, coefficient] : objective.items()) {
      HighsInt column = 0;
      ABSL_CHECK(highs.getColByName(name, column) == HighsStatus::kOk) << name;
      highs.changeColCost(column, coefficient);
    }
    seconds.push_back(SecondsToOptimum(highs));
  }
  return {{"seconds", seconds}};
}

}  // namespace
}  // namespace solvent

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  const bool cold = words.size() == 3 && words[0] == "cold";
  ABSL_CHECK(cold || (words.size() == 2 && words[0] == "loop"))
      << "usage: against-highs cold FILE GAP | against-highs loop FILE";
  std::cout << (cold ? solvent::Cold(words[1], std::stod(words[2])) : solvent::Loop(words[1]))
            << '\n';
}
