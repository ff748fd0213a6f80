// Times single solves against stock CBC, and prints one JSON object.
//
//   solve-bench PROBLEM TASKS GAP ENGINE...   PROBLEM is a CostPrediction in text format
//   solve-bench FILE 1 GAP ENGINE...          FILE ends in .mps
#include <algorithm>
#include <cmath>
#include <iostream>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "Cbc_C_Interface.h"
#include "absl/log/absl_check.h"
#include "absl/strings/ascii.h"
#include "benchmarks/cpu_seconds.h"
#include "common/cost_map.h"
#include "common/process.h"
#include "google/protobuf/text_format.h"
#include "nlohmann/json.hpp"
#include "solver_worker/item_solver.h"
#include "trainer/files/programs/model_file.h"
#include "trainer/jobs/uploads.h"
#include "trainer/kinds/cost/cost_job.h"
#include "trainer/solving/job_solves.h"

namespace solvent {
namespace {

// Two objectives a task, as in training.
absl::StatusOr<std::vector<WorkItem>> MakeItems(const std::string& problem, int tasks) {
  std::vector<WorkItem> items;
  if (problem.ends_with(".mps")) {
    SOLVENT_ASSIGN_OR_RETURN(const std::string bytes, ReadFile(problem));
    v1::Task task;
    SOLVENT_ASSIGN_OR_RETURN(*task.mutable_milp(), ReadModelFile(problem, bytes));
    AddObjective(View(task.milp().objective()), {}, items.emplace_back(Share(task)));
    return items;
  }
  v1::JobSpec spec;
  ABSL_CHECK(
      google::protobuf::TextFormat::ParseFromString(problem, spec.mutable_cost_prediction()));
  spec.mutable_cost_prediction()->set_method(v1::METHOD_IMPLICIT);
  SOLVENT_ASSIGN_OR_RETURN(const CostJob job, LoadCostJob(spec, Uploads({}, {}), {}));
  for (int i = 0; i < tasks; ++i) {
    WorkItem& item = items.emplace_back();
    SOLVENT_ASSIGN_OR_RETURN(
        item.task, job.problem.tasks->ForScoring(0, KeyedRandom(0, Purpose::kTestTask, 0, i)));
    for (const int sample : {2 * i, 2 * i + 1}) {
      const Doubles costs = job.problem.data.Costs(sample % job.problem.data.sample_count());
      AddObjective(ObjectiveFor(item.task->task(), costs), {}, item);
    }
  }
  return items;
}

// NaN where there is no optimum.
double SolveWithStockCbc(const v1::Milp& milp, const v1::Objective& objective, double gap) {
  const PreparedMilp by_columns(milp, /*relax=*/true);
  Cbc_Model* model = Cbc_newModel();
  Cbc_loadProblem(model, VariableCount(milp), RowCount(milp), by_columns.column_starts.data(),
                  by_columns.entry_rows.data(), by_columns.entry_values.data(),
                  milp.variable_lower().data(), milp.variable_upper().data(),
                  objective.coefficients().data(), milp.row_lower().data(),
                  milp.row_upper().data());
  for (int j = 0; j < VariableCount(milp); ++j) {
    if (milp.integer(j)) Cbc_setInteger(model, j);
  }
  Cbc_setObjSense(model, MinimizingSign(milp));
  Cbc_setLogLevel(model, 0);
  if (gap > 0) Cbc_setParameter(model, "ratioGap", std::to_string(gap).c_str());
  Cbc_solve(model);
  const double value =
      Cbc_isProvenOptimal(model) != 0 ? Cbc_getObjValue(model) + milp.objective_constant() : NAN;
  Cbc_deleteModel(model);
  return value;
}

nlohmann::json CompareEngines(const std::vector<WorkItem>& items, double gap,
                              std::span<char*> engines) {
  std::vector<double> stock;
  double start = CpuSeconds();
  for (const WorkItem& item : items) {
    for (const v1::Objective& objective : item.objectives) {
      stock.push_back(SolveWithStockCbc(item.task->milp(), objective, gap));
    }
  }
  const auto solves = static_cast<double>(stock.size());
  nlohmann::json report = {{"seconds", {{"stock", (CpuSeconds() - start) / solves}}}};

  int disagreements = 0;
  for (const char* engine_name : engines) {
    v1::SolveOptions options;
    v1::Engine engine{};
    ABSL_CHECK(v1::Engine_Parse("ENGINE_" + absl::AsciiStrToUpper(engine_name), &engine));
    options.set_engine(engine);
    options.set_relative_gap(gap);
    ItemSolver solver;
    const std::atomic<bool> cancelled = false;
    auto expected = stock.begin();
    start = CpuSeconds();
    for (const WorkItem& item : items) {
      const v1::ItemResult answer =
          solver.Solve({item.task, &item.task->milp()}, options, item.objectives, cancelled);
      for (const v1::SolveResult& result : answer.results()) {
        const double value = *expected++;
        const double allowed =
            (gap + 1e-6) * std::max({1.0, std::abs(value), std::abs(result.objective())});
        const bool agrees = result.status() == v1::SOLVE_STATUS_OPTIMAL
                                ? std::abs(result.objective() - value) <= allowed
                                : std::isnan(value);
        disagreements += agrees ? 0 : 1;
      }
    }
    report["seconds"][engine_name] = (CpuSeconds() - start) / solves;
  }
  report["disagreements"] = disagreements;
  return report;
}

}  // namespace
}  // namespace solvent

int main(int argc, char** argv) {
  solvent::InitializeProcess(/*verbose=*/false);
  std::thread([] { std::_Exit(solvent::WaitForStopSignal() ? 1 : 0); }).detach();
  ABSL_CHECK_GE(argc, 5) << "usage: solve-bench PROBLEM TASKS GAP ENGINE...";
  const auto items = solvent::MakeItems(argv[1], std::stoi(argv[2]));
  if (items.ok())
    std::cout << solvent::CompareEngines(*items, std::stod(argv[3]),
                                         std::span(argv, argc).subspan(4))
              << '\n';
  return solvent::ExitCodeFor("solve-bench", items.status());
}
