#include "Highs.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <span>
#include <string>

#include "common/child_process.h"
#include "solver_worker/engines/clp_setup.h"
#include "solver_worker/engines/completion.h"
#include "solver_worker/engines/engines.h"
#include "solver_worker/presolve/units.h"

namespace solvent {
namespace {

enum class LpMethod : std::uint8_t { kSimplex, kInteriorPoint };

HighsBasisStatus ToHighsStatus(BasisStatus status) {
  if (status == BasisStatus::kBasic) return HighsBasisStatus::kBasic;
  if (status == BasisStatus::kBetween) return HighsBasisStatus::kZero;
  return status == BasisStatus::kAtUpper ? HighsBasisStatus::kUpper : HighsBasisStatus::kLower;
}

BasisStatus FromHighsStatus(HighsBasisStatus status) {
  if (status == HighsBasisStatus::kBasic) return BasisStatus::kBasic;
  if (status == HighsBasisStatus::kZero) return BasisStatus::kBetween;
  return status == HighsBasisStatus::kUpper ? BasisStatus::kAtUpper : BasisStatus::kAtLower;
}

// What a run has found. A search keeps its bound and best point up to date, in case it is killed.
struct Report {
  HighsModelStatus status = HighsModelStatus::kNotset;
  bool has_point = false;
  bool has_basis = false;
  double objective = 0;
  double bound = -kInfinity;
  std::int64_t nodes = 0;
  std::int64_t simplex_iterations = 0;
  std::int64_t interior_iterations = 0;
};

// One solve on a new instance. With one thread, HiGHS keeps no state outside it but a thread-local
// scheduler.
//
// HiGHS cannot be relied on to stop. Its presolve and its heuristics' own searches never call back,
// and its 32-bit loops over an integer's range may never end. Its own time limit would also change
// answers that it does not cut short, since presolve spends a share of it. So it is given no limit,
// and runs in a child process.
class HighsRun {
 public:
  explicit HighsRun(Search& search)
      : search_(search), program_(search.program()), limits_(search.limits()) {
    report_ = {};
    // HiGHS finds no cuts on a row whose entries are many digits apart.
    if (!program_.integers.empty() && program_.strain.spread > kCbcResolution)
      units_ = NaturalUnits(program_);
    // HiGHS is quickest with costs near 1, as long as the smallest stay clear of its tolerances.
    double smallest = kInfinity;
    for (int j = 0; j < program_.variables(); ++j) {
      const double cost = search.cost()[j] * units_.variables[j];
      if (cost != 0) smallest = std::min(smallest, std::abs(cost));
    }
    if (std::isfinite(smallest))
      scale_ = std::ldexp(1.0, -std::clamp<int>(std::ilogb(smallest), 0, 10));
    highs_.setOptionValue("output_flag", false);
    highs_.setOptionValue("threads", 1);
    // The search accepts entries that the defaults would drop or refuse.
    highs_.setOptionValue("small_matrix_value", 1e-12);
    highs_.setOptionValue("large_matrix_value", kHighsInf);
    loaded_ = highs_.passModel(Model()) != HighsStatus::kError;
  }

  Verdict SolveLinear(LpMethod method) {
    if (!loaded_) return Verdict::kUndecided;
    constexpr int kMostInteriorIterations = 300;
    highs_.setOptionValue("solver", method == LpMethod::kSimplex ? "simplex" : "ipx");
    highs_.setOptionValue("ipm_iteration_limit", kMostInteriorIterations);
    highs_.setOptionValue("simplex_iteration_limit",
                          static_cast<HighsInt>(std::min<std::int64_t>(
                              IterationBudget::AgainstCycling(program_).each, kHighsIInf)));
    if (method == LpMethod::kSimplex && !search_.basis().empty()) SetBasis();
    // A small linear program ends within its iterations sooner than a process starts.
    if (FitsTableau(program_)) {
      RunAndReport();
    } else if (!RunStoppably([&] { RunAndReport(); })) {
      return Verdict::kUndecided;
    }
    constexpr int kIterationsInInteriorIteration = 150;
    CountWork(report_.simplex_iterations +
              kIterationsInInteriorIteration * report_.interior_iterations);
    // CBC tells infeasible from unbounded, which presolve does not.
    if (report_.status != HighsModelStatus::kOptimal || !search_.Offer(point_))
      return Verdict::kUndecided;
    search_.RaiseBound(search_.incumbent_value());
    if (report_.has_basis) search_.set_basis(Basis(basis_.begin(), basis_.end()));
    return Verdict::kProven;
  }

  // Offers the best point, and returns whether it is what HiGHS took it for.
  bool Branch(std::int64_t most_nodes) {
    if (!loaded_) return false;
    highs_.setOptionValue("mip_rel_gap", search_.relative_gap());
    highs_.setOptionValue("mip_abs_gap",
                          scale_ * std::max(search_.absolute_gap(), Search::kTolerance));
    // A looser tolerance lets an integer that counts as zero open a big-M, and a tighter one makes
    // HiGHS prune optima.
    highs_.setOptionValue("mip_feasibility_tolerance", 1e-8);
    highs_.setOptionValue("mip_max_nodes", static_cast<HighsInt>(std::min<std::int64_t>(
                                               limits_.nodes_left(), most_nodes)));
    // The other interior point solver goes through BLAS, whose rounding differs between processors.
    highs_.setOptionValue("mip_ipm_solver", "ipx");
    highs_.setOptionValue("mip_heuristic_run_feasibility_jump", !search_.has_incumbent());
    if (search_.has_incumbent()) {
      HighsSolution start;
      start.col_value = search_.incumbent();
      for (int j = 0; j < program_.variables(); ++j) start.col_value[j] /= units_.variables[j];
      start.value_valid = true;
      highs_.setSolution(start);
    }
    const bool ended = RunStoppably([&] {
      ReportProgress();
      RunAndReport();
    });
    limits_.CountNodes(report_.nodes);
    // Most of its time goes to presolve, cuts and heuristics, which it does not count.
    constexpr int kShareOfSimplex = 10;
    CountWork(kShareOfSimplex * (200 + report_.simplex_iterations));
    if (!ended) report_.status = HighsModelStatus::kInterrupt;
    if (!report_.has_point) return !ended || !search_.has_incumbent();
    OfferPolished(point_, search_);
    return search_.Matches(Unscaled(report_.objective));
  }

  Verdict SolveInteger() {
    const bool is_bounded = search_.has_bound() || program_.BoundsLimit(search_.cost());
    if (!Branch(kHighsIInf)) return Verdict::kUndecided;
    switch (report_.status) {
      case HighsModelStatus::kOptimal:
        search_.RaiseBound(Unscaled(report_.bound));
        return Verdict::kProven;
      case HighsModelStatus::kInfeasible:
        // Presolve also gives this name to some unbounded programs.
        return is_bounded ? Verdict::kProven : Verdict::kUndecided;
      case HighsModelStatus::kSolutionLimit:
      case HighsModelStatus::kInterrupt:
        search_.RaiseBound(Unscaled(report_.bound));
        return Verdict::kUndecided;
      default:
        return Verdict::kUndecided;
    }
  }

 private:
  // With the program's own bounds, since implied ones would hide free variables from presolve.
  HighsLp Model() const {
    const v1::Milp& milp = program_.milp;
    HighsLp lp;
    lp.num_col_ = program_.variables();
    lp.num_row_ = program_.rows();
    lp.offset_ = scale_ * Offset();
    for (const double cost : search_.cost()) lp.col_cost_.push_back(scale_ * cost);
    lp.col_lower_.assign(milp.variable_lower().begin(), milp.variable_lower().end());
    lp.col_upper_.assign(milp.variable_upper().begin(), milp.variable_upper().end());
    Sides sides = WidenedSides(program_, kHighsResolution);
    lp.row_lower_ = std::move(sides.lower);
    lp.row_upper_ = std::move(sides.upper);
    lp.a_matrix_.start_ = program_.column_starts;
    lp.a_matrix_.index_ = program_.entry_rows;
    lp.a_matrix_.value_ = program_.entry_values;
    if (!program_.integers.empty()) lp.integrality_.resize(lp.num_col_, HighsVarType::kContinuous);
    for (const int j : program_.integers) {
      lp.integrality_[j] = HighsVarType::kInteger;
      // HiGHS misjudges very wide bounds, and an optimum that needs one would not count anyway.
      const bool fixed = program_.lower[j] == program_.upper[j];
      const double widest = fixed ? kInfinity : 100 * kLargestIntegerForHighs;
      lp.col_lower_[j] = program_.lower[j] < -widest ? -kInfinity : program_.lower[j];
      lp.col_upper_[j] = program_.upper[j] > widest ? kInfinity : program_.upper[j];
    }
    CountInUnits(lp);
    return lp;
  }

  void CountInUnits(HighsLp& lp) const {
    for (int j = 0; j < lp.num_col_; ++j) {
      const double unit = units_.variables[j];
      lp.col_cost_[j] *= unit;
      if (lp.col_lower_[j] > -kInfiniteBound) lp.col_lower_[j] /= unit;
      if (lp.col_upper_[j] < kInfiniteBound) lp.col_upper_[j] /= unit;
      for (int entry = lp.a_matrix_.start_[j]; entry < lp.a_matrix_.start_[j + 1]; ++entry)
        lp.a_matrix_.value_[entry] *= unit / units_.rows[lp.a_matrix_.index_[entry]];
    }
    for (int row = 0; row < lp.num_row_; ++row) {
      lp.row_lower_[row] /= units_.rows[row];
      lp.row_upper_[row] /= units_.rows[row];
    }
  }

  // The relative gap is of the whole objective.
  double Offset() const { return search_.relative_gap() > 0 ? search_.constant() : 0; }
  double Unscaled(double value) const { return value / scale_ - Offset(); }
  void CountWork(std::int64_t iterations) {
    limits_.CountWork(iterations * program_.iteration_work());
  }

  void SetBasis() {
    HighsBasis basis;
    for (const BasisStatus status : search_.basis()) {
      (basis.col_status.size() < program_.variables() ? basis.col_status : basis.row_status)
          .push_back(ToHighsStatus(status));
    }
    highs_.setBasis(basis);
  }

  bool RunStoppably(absl::FunctionRef<void()> work) {
    return RunInChild([this] { return limits_.Interrupted(); }, work);
  }

  void ReportProgress() {
    // Presolve can give an integer a range beyond 32 bits where some number is large. A search that
    // is then silent for this long is in a loop that never ends.
    const bool may_hang = program_.strain.largest_integer > kLargestIntegerForHighs ||
                          program_.strain.spread > kHighsResolution;
    const double patience = 3 + 0.01 * static_cast<double>(program_.entry_values.size());
    if (may_hang) EndUnlessCalledAgainWithin(patience);
    highs_.setCallback([this, may_hang, patience](int event, const std::string&,
                                                  const HighsCallbackOutput* output,
                                                  HighsCallbackInput*, void*) {
      if (may_hang) EndUnlessCalledAgainWithin(patience);
      report_.bound = output->mip_dual_bound;
      report_.nodes = output->mip_node_count;
      if (event == kCallbackMipImprovingSolution)
        ReportPoint(output->mip_solution, output->objective_function_value);
    });
    highs_.startCallback(kCallbackMipInterrupt);
    highs_.startCallback(kCallbackMipImprovingSolution);
  }

  void ReportPoint(Doubles point, double objective) {
    if (point.size() != point_.size()) return;
    std::ranges::transform(point, units_.variables, point_.begin(), std::multiplies());
    report_.objective = objective;
    report_.has_point = true;
  }

  void RunAndReport() {
    highs_.run();
    const HighsInfo& info = highs_.getInfo();
    report_ = {.status = highs_.getModelStatus(),
               .has_basis = highs_.getBasis().valid,
               .bound = info.mip_dual_bound,
               .nodes = std::max<std::int64_t>(info.mip_node_count, 0),
               .simplex_iterations = std::max(info.simplex_iteration_count, 0),
               .interior_iterations = std::max(info.ipm_iteration_count, 0)};
    if (program_.integers.empty() || info.primal_solution_status == kSolutionStatusFeasible)
      ReportPoint(highs_.getSolution().col_value, info.objective_function_value);
    if (!report_.has_basis) return;
    const HighsBasis& found = highs_.getBasis();
    const auto rows = std::ranges::transform(found.col_status, basis_.begin(), FromHighsStatus).out;
    std::ranges::transform(found.row_status, rows, FromHighsStatus);
  }

  Search& search_;
  const PreparedMilp& program_;
  Limits& limits_;
  const SharedMemory report_memory_{sizeof(Report)};
  const SharedMemory point_memory_{sizeof(double) * program_.variables()};
  const SharedMemory basis_memory_{sizeof(BasisStatus) * (program_.variables() + program_.rows())};
  Report& report_ = report_memory_.As<Report>().front();
  const std::span<double> point_ = point_memory_.As<double>();
  const std::span<BasisStatus> basis_ = basis_memory_.As<BasisStatus>();
  Units units_{std::vector<double>(program_.variables(), 1),
               std::vector<double>(program_.rows(), 1)};
  // From the search's units to HiGHS's.
  double scale_ = 1;
  Highs highs_;
  bool loaded_ = false;
};

Verdict RunHighs(Search& search, LpMethod method) {
  HighsRun run(search);
  return search.program().integers.empty() ? run.SolveLinear(method) : run.SolveInteger();
}

}  // namespace

Verdict SolveWithHighs(Search& search) { return RunHighs(search, LpMethod::kSimplex); }

Verdict SolveWithHighsAfterSimplex(Search& search) {
  return RunHighs(search, IsWide(search.program()) ? LpMethod::kSimplex : LpMethod::kInteriorPoint);
}

void AskHighsForPoint(Search& search) {
  constexpr int kMostNodes = 200;
  HighsRun(search).Branch(kMostNodes);
}

}  // namespace solvent
