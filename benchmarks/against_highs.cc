// Times solves against HiGHS with its default options, on one thread, and prints one JSON object.
//
//   against-highs cold FILE GAP     one cold solve a side, under the file's own objective
//   against-highs loop FILE         HiGHS alone, keeping its basis, under each objective on stdin:
//                                   a JSON list of maps from variable names to coefficients
//   against-highs relaxed FILE      the relaxation under two such objectives: Solvent solves the
//   first
//                                   cold and the second from there, and HiGHS solves each cold
#include <sys/resource.h>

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

void SetObjective(const nlohmann::json& objective, Highs& highs) {
  std::vector<double> costs = highs.getLp().col_cost_;
  for (const auto& [name, coefficient] : objective.items()) {
    HighsInt column = 0;
    ABSL_CHECK(highs.getColByName(name, column) == HighsStatus::kOk) << name;
    costs[column] = coefficient;
  }
  highs.changeColsCost(0, highs.getNumCol() - 1, costs.data());
}

nlohmann::json Loop(const std::string& file) {
  Highs highs;
  Load(file, highs);
  std::vector<double> seconds;
  for (const nlohmann::json& objective : nlohmann::json::parse(std::cin)) {
    SetObjective(objective, highs);
    seconds.push_back(SecondsToOptimum(highs));
  }
  return {{"seconds", seconds}};
}

nlohmann::json Relaxed(const std::string& file) {
  const nlohmann::json both = nlohmann::json::parse(std::cin);
  const auto milp = std::make_shared<v1::Milp>(ReadModelFile(file, ReadFile(file).value()).value());
  v1::SolveOptions options;
  options.set_relax(true);
  options.set_return_basis(true);
  const std::atomic<bool> cancelled = false;
  ItemSolver solver;
  v1::SolveResult result;
  nlohmann::json figures;
  for (const nlohmann::json& objective : both) {
    Objectives objectives;
    objectives.Add()->set_basis(result.basis());
    for (const std::string& name : milp->variable_names())
      objectives[0].add_coefficients(objective.value(name, 0.0));
    figures["seconds"].push_back(CpuSecondsOf(
        [&] { result = solver.Solve(milp, options, objectives, cancelled).results(0); }));
    ABSL_CHECK_EQ(result.status(), v1::SOLVE_STATUS_OPTIMAL) << result.detail();
    figures["objectives"].push_back(result.objective());
  }
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  figures["peak_mb"] = usage.ru_maxrss / 1024;

  Highs highs;
  Load(file, highs);
  highs.clearIntegrality();
  for (const nlohmann::json& objective : both) {
    highs.clearSolver();
    SetObjective(objective, highs);
    figures["highs_seconds"].push_back(SecondsToOptimum(highs));
    figures["highs_objectives"].push_back(highs.getInfo().objective_function_value);
  }
  return figures;
}

}  // namespace
}  // namespace solvent

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  const bool cold = words.size() == 3 && words[0] == "cold";
  ABSL_CHECK(cold || (words.size() == 2 && (words[0] == "loop" || words[0] == "relaxed")))
      << "usage: against-highs cold FILE GAP | against-highs loop|relaxed FILE";
  if (cold) {
    std::cout << solvent::Cold(words[1], std::stod(words[2])) << '\n';
  } else {
    std::cout << (words[0] == "loop" ? solvent::Loop : solvent::Relaxed)(words[1]) << '\n';
  }
}
