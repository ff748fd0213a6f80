#include "tests/support/programs.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <memory>
#include <ranges>

#include "Highs.h"
#include "common/quadratic.h"
#include "gtest/gtest.h"
#include "solver_worker/item_solver.h"

namespace solvent {
namespace {

double Whole(KeyedRandom& random, int low, int high) { return low + random.Index(high - low + 1); }

bool MeetsRows(const v1::Milp& milp, const std::vector<double>& point) {
  for (int row = 0; row < RowCount(milp); ++row) {
    double activity = 0;
    ForEachEntry(milp.matrix(), row, [&](int j, double value) { activity += value * point[j]; });
    if (activity < milp.row_lower(row) - 1e-9 || activity > milp.row_upper(row) + 1e-9)
      return false;
  }
  return true;
}

HighsLp ToHighs(const v1::Milp& milp, bool relax) {
  HighsLp lp;
  lp.num_col_ = VariableCount(milp);
  lp.num_row_ = RowCount(milp);
  lp.sense_ = milp.sense() == v1::SENSE_MAXIMIZE ? ObjSense::kMaximize : ObjSense::kMinimize;
  lp.offset_ = milp.objective_constant();
  lp.col_cost_.assign(milp.objective().begin(), milp.objective().end());
  lp.col_lower_.assign(milp.variable_lower().begin(), milp.variable_lower().end());
  lp.col_upper_.assign(milp.variable_upper().begin(), milp.variable_upper().end());
  lp.row_lower_.assign(milp.row_lower().begin(), milp.row_lower().end());
  lp.row_upper_.assign(milp.row_upper().begin(), milp.row_upper().end());
  lp.a_matrix_.format_ = MatrixFormat::kRowwise;
  if (lp.num_row_ > 0)
    lp.a_matrix_.start_.assign(milp.matrix().row_starts().begin(),
                               milp.matrix().row_starts().end());
  lp.a_matrix_.index_.assign(milp.matrix().columns().begin(), milp.matrix().columns().end());
  lp.a_matrix_.value_.assign(milp.matrix().values().begin(), milp.matrix().values().end());
  for (const bool integer : milp.integer()) {
    lp.integrality_.push_back(integer && !relax ? HighsVarType::kInteger
                                                : HighsVarType::kContinuous);
  }
  return lp;
}

std::pair<HighsModelStatus, double> RunHighs(const HighsLp& lp) {
  Highs highs;
  highs.setOptionValue("output_flag", false);
  highs.setOptionValue("threads", 1);
  highs.setOptionValue("mip_rel_gap", 0.0);
  highs.setOptionValue("mip_abs_gap", 0.0);
  highs.setOptionValue("mip_feasibility_tolerance", 1e-9);
  highs.setOptionValue("mip_heuristic_run_feasibility_jump", false);
  highs.setOptionValue("mip_max_nodes", 20000);
  highs.passModel(lp);
  highs.run();
  return {highs.getModelStatus(), highs.getObjectiveValue()};
}

}  // namespace

v1::Milp TinyKnapsack() {
  v1::Milp milp;
  milp.set_sense(v1::SENSE_MAXIMIZE);
  for (const double value : {10, 7, 4}) AddVariable(0, 1, true, value, milp);
  AddDenseRow({-kInfinity, {5, 4, 3}, 7}, milp);
  return milp;
}

v1::Task TaskOf(v1::Milp milp) {
  v1::Task task;
  task.mutable_cost_map()->set_cost_count(VariableCount(milp));
  for (int j = 0; j < VariableCount(milp); ++j) {
    milp.set_objective(j, 0);
    AppendRow({{{j, 1.0}}}, *task.mutable_cost_map()->mutable_multipliers());
  }
  *task.mutable_milp() = std::move(milp);
  return task;
}

void AddDenseRow(const DenseRow& row, v1::Milp& milp) {
  std::vector<Term> terms;
  for (int j = 0; j < row.coefficients.size(); ++j) {
    if (row.coefficients[j] != 0) terms.push_back({j, row.coefficients[j]});
  }
  AddConstraint(row.lower, terms, row.upper, milp);
}

v1::Milp RandomMilp(KeyedRandom& random, bool bounded_integers) {
  v1::Milp milp;
  milp.set_sense(random.Index(2) == 0 ? v1::SENSE_MINIMIZE : v1::SENSE_MAXIMIZE);
  const int variables = 1 + random.Index(bounded_integers ? 7 : 12);
  const bool whole = random.Index(2) == 0;
  // Most rows are built around this point, so that most programs are feasible.
  std::vector<double> point;
  for (int j = 0; j < variables; ++j) {
    double lower = Whole(random, -2, 1);
    double upper = lower + Whole(random, 0, 3);
    point.push_back(lower + random.Index(static_cast<int>(upper - lower) + 1));
    const bool integer = bounded_integers || random.Index(2) == 0;
    if (!bounded_integers && random.Index(integer ? 12 : 5) == 0) lower = -kInfinity;
    if (!bounded_integers && random.Index(integer ? 8 : 3) == 0) upper = kInfinity;
    AddVariable(lower, upper, integer, whole ? Whole(random, -4, 4) : random.Normal(), milp);
  }
  for (int rows = random.Index(6); rows > 0; --rows) {
    DenseRow row{.coefficients = std::vector<double>(variables)};
    const int kind = random.Index(6);
    for (double& value : row.coefficients) {
      if (random.Index(3) > 0) value = Whole(random, -5, 5) / (kind == 0 || whole ? 1 : 4);
    }
    const double middle =
        Dot(row.coefficients, point) + (random.Index(8) == 0 ? Whole(random, -6, 6) : 0);
    row.lower = kind == 0 ? middle : (kind <= 2 ? -kInfinity : middle - Whole(random, 0, 6) / 2);
    row.upper = kind == 0 ? middle : (kind >= 4 ? kInfinity : middle + Whole(random, 0, 6) / 2);
    AddDenseRow(row, milp);
  }
  return milp;
}

void AddRandomSquares(KeyedRandom& random, v1::Milp& milp) {
  const int variables = VariableCount(milp);
  for (int squares = 1 + random.Index(variables + 2); squares > 0; --squares) {
    std::vector<Term> terms;
    const int count = std::min(1 + random.Index(3), variables);
    for (const int j : random.Permutation(variables) | std::views::take(count))
      terms.push_back({j, Whole(random, -4, 4) / 2});
    for (const Term& one : terms) {
      for (const Term& other : terms)
        AddProduct(one.column, other.column, MinimizingSign(milp) * one.value * other.value, milp);
    }
  }
}

v1::Milp MarketSplit() {
  constexpr int kRows = 6;
  constexpr int kItems = 50;
  KeyedRandom random(1, Purpose::kBaseTask);
  v1::Milp milp;
  for (int j = 0; j < kItems; ++j) AddVariable(0, 1, true, 0, milp);
  for (int row = 0; row < kRows; ++row) {
    std::vector<Term> terms;
    double total = 0;
    for (int j = 0; j < kItems; ++j) total += terms.emplace_back(j, Whole(random, 1, 99)).value;
    terms.push_back({AddVariable(0, kInfinity, false, 1, milp), 1});
    terms.push_back({AddVariable(0, kInfinity, false, 1, milp), -1});
    AddConstraint(std::floor(total / 2), terms, std::floor(total / 2), milp);
  }
  milp.set_objective_constant(100);
  return milp;
}

v1::SolveResult SolveProgram(const v1::Milp& milp, const v1::SolveOptions& options,
                             Doubles incumbent) {
  Objectives objectives;
  *objectives.Add()->mutable_coefficients() = milp.objective();
  objectives[0].mutable_incumbent()->Assign(incumbent.begin(), incumbent.end());
  const std::atomic<bool> cancelled = false;
  return ItemSolver()
      .Solve(std::make_shared<v1::Milp>(milp), options, objectives, cancelled)
      .results(0);
}

v1::SolveOptions WithEngine(v1::Engine engine) {
  v1::SolveOptions options;
  options.set_engine(engine);
  return options;
}

void ForSeeds(int count, const std::function<void(KeyedRandom&)>& trial) {
  const char* factor = std::getenv("SOLVENT_TRIALS");
  for (int seed = 0; seed < count * (factor != nullptr ? std::stoi(factor) : 1); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    KeyedRandom random(seed, Purpose::kTestTask);
    trial(random);
  }
}

Reference Enumerate(const v1::Milp& milp) {
  Reference best{v1::SOLVE_STATUS_INFEASIBLE};
  std::vector<double> point(milp.variable_lower().begin(), milp.variable_lower().end());
  for (int j = 0; j < point.size();) {
    const double value = ObjectiveAt(milp, View(milp.objective()), point);
    const bool better = best.status != v1::SOLVE_STATUS_OPTIMAL ||
                        MinimizingSign(milp) * (value - best.objective) < 0;
    if (better && MeetsRows(milp, point)) best = {v1::SOLVE_STATUS_OPTIMAL, value};
    for (j = 0; j < point.size() && ++point[j] > milp.variable_upper(j); ++j)
      point[j] = milp.variable_lower(j);
  }
  return best;
}

Reference SolveWithHighs(const v1::Milp& milp, bool relax) {
  HighsLp lp = ToHighs(milp, relax);
  const auto [status, objective] = RunHighs(lp);
  if (status == HighsModelStatus::kOptimal) return {v1::SOLVE_STATUS_OPTIMAL, objective};
  if (status != HighsModelStatus::kInfeasible && status != HighsModelStatus::kUnbounded &&
      status != HighsModelStatus::kUnboundedOrInfeasible) {
    return {};
  }
  // Its presolve does not tell the two apart, so ask for any point at all.
  std::ranges::fill(lp.col_cost_, 0);
  const HighsModelStatus feasibility = RunHighs(lp).first;
  if (feasibility == HighsModelStatus::kOptimal) return {v1::SOLVE_STATUS_UNBOUNDED};
  return {feasibility == HighsModelStatus::kInfeasible ? v1::SOLVE_STATUS_INFEASIBLE
                                                       : v1::SOLVE_STATUS_UNSPECIFIED};
}

}  // namespace solvent
