#include "Highs.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>

#include "solver_worker/engines/clp_setup.h"
#include "solver_worker/engines/engines.h"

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

// One solve on a new instance. With one thread, HiGHS keeps no state outside it but a thread-local
// scheduler, and decides nothing by the clock.
class HighsRun {
 public:
  explicit HighsRun(Search& search)
      : search_(search), program_(search.program()), limits_(search.limits()) {
    // HiGHS is quickest with costs near 1, as long as the smallest stay clear of its tolerances.
    double smallest = kInfinity;
    for (const double cost : search.cost()) {
      if (cost != 0) smallest = std::min(smallest, std::abs(cost));
    }
    if (std::isfinite(smallest))
      scale_ = std::ldexp(1.0, -std::clamp<int>(std::ilogb(smallest), 0, 10));
    highs_.setOptionValue("output_flag", false);
    highs_.setOptionValue("threads", 1);
    // The search accepts entries that the defaults would drop or refuse.
    highs_.setOptionValue("small_matrix_value", 1e-12);
    highs_.setOptionValue("large_matrix_value", kHighsInf);
    // Parts of a search never call back, such as presolve and the heuristics' own searches.
    highs_.setOptionValue("time_limit", std::max(limits_.seconds_left(), 0.0));
    highs_.setCallback([this](int, const std::string&, const HighsCallbackOutput*,
                              HighsCallbackInput* input,
                              void*) { input->user_interrupt = limits_.Interrupted(); });
    for (const auto event :
         {kCallbackSimplexInterrupt, kCallbackIpmInterrupt, kCallbackMipInterrupt})
      highs_.startCallback(event);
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
    highs_.run();
    const HighsInfo& info = highs_.getInfo();
    constexpr int kIterationsInInteriorIteration = 150;
    CountWork(std::max(info.simplex_iteration_count, 0) +
              std::int64_t{kIterationsInInteriorIteration} * std::max(info.ipm_iteration_count, 0));
    // CBC tells infeasible from unbounded, which presolve does not.
    if (highs_.getModelStatus() != HighsModelStatus::kOptimal ||
        !search_.Offer(highs_.getSolution().col_value)) {
      return Verdict::kUndecided;
    }
    search_.RaiseBound(search_.incumbent_value());
    KeepBasis();
    return Verdict::kProven;
  }

  // Offers the best point, and returns whether it is what HiGHS took it for.
  bool Branch(std::int64_t most_nodes) {
    if (!loaded_) return false;
    highs_.setOptionValue("mip_rel_gap", search_.relative_gap());
    highs_.setOptionValue("mip_abs_gap",
                          scale_ * std::max(search_.absolute_gap(), Search::kTolerance));
    // A variable that counts as zero must not open a big-M.
    highs_.setOptionValue("mip_feasibility_tolerance",
                          std::clamp(1e-5 / std::max(program_.big_m.ratio, 1.0), 1e-10, 1e-8));
    highs_.setOptionValue("mip_max_nodes", static_cast<HighsInt>(std::min<std::int64_t>(
                                               limits_.nodes_left(), most_nodes)));
    // The other interior point solver goes through BLAS, whose rounding differs between processors.
    highs_.setOptionValue("mip_ipm_solver", "ipx");
    highs_.setOptionValue("mip_heuristic_run_feasibility_jump", !search_.has_incumbent());
    if (search_.has_incumbent()) {
      HighsSolution start;
      start.col_value = search_.incumbent();
      start.value_valid = true;
      highs_.setSolution(start);
    }
    highs_.run();
    const HighsInfo& info = highs_.getInfo();
    limits_.CountNodes(std::max<std::int64_t>(info.mip_node_count, 0));
    // Most of its time goes to presolve, cuts and heuristics, which it does not count.
    constexpr int kShareOfSimplex = 10;
    CountWork(kShareOfSimplex * (200 + std::int64_t{std::max(info.simplex_iteration_count, 0)}));
    if (info.primal_solution_status != kSolutionStatusFeasible) return !search_.has_incumbent();
    return OfferPolished(highs_.getSolution().col_value, search_) &&
           search_.Matches(Unscaled(info.objective_function_value));
  }

  Verdict SolveInteger() {
    const bool is_bounded = search_.has_bound() || program_.BoundsLimit(search_.cost());
    if (!Branch(kHighsIInf)) return Verdict::kUndecided;
    switch (highs_.getModelStatus()) {
      case HighsModelStatus::kOptimal:
        search_.RaiseBound(Unscaled(highs_.getInfo().mip_dual_bound));
        return Verdict::kProven;
      case HighsModelStatus::kInfeasible:
        // Presolve also gives this name to some unbounded programs.
        return is_bounded ? Verdict::kProven : Verdict::kUndecided;
      case HighsModelStatus::kSolutionLimit:
      case HighsModelStatus::kTimeLimit:
      case HighsModelStatus::kInterrupt:
        search_.RaiseBound(Unscaled(highs_.getInfo().mip_dual_bound));
        return Verdict::kUndecided;
      default:
        return Verdict::kUndecided;
    }
  }

  bool ended_optimal() const { return highs_.getModelStatus() == HighsModelStatus::kOptimal; }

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
    lp.row_lower_ = program_.row_lower;
    lp.row_upper_ = program_.row_upper;
    lp.a_matrix_.start_ = program_.column_starts;
    lp.a_matrix_.index_ = program_.entry_rows;
    lp.a_matrix_.value_ = program_.entry_values;
    if (!program_.integers.empty()) lp.integrality_.resize(lp.num_col_, HighsVarType::kContinuous);
    for (const int j : program_.integers) {
      lp.integrality_[j] = HighsVarType::kInteger;
      lp.col_lower_[j] = program_.lower[j];
      lp.col_upper_[j] = program_.upper[j];
    }
    return lp;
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

  void KeepBasis() {
    const HighsBasis& found = highs_.getBasis();
    if (!found.valid) return;
    Basis basis;
    for (const HighsBasisStatus status : found.col_status) basis.push_back(FromHighsStatus(status));
    for (const HighsBasisStatus status : found.row_status) basis.push_back(FromHighsStatus(status));
    search_.set_basis(std::move(basis));
  }

  Search& search_;
  const PreparedMilp& program_;
  Limits& limits_;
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
  return RunHighs(search, LpMethod::kInteriorPoint);
}

bool AskHighsForPoint(Search& search) {
  HighsRun run(search);
  constexpr int kMostNodes = 200;
  return run.Branch(kMostNodes) && run.ended_optimal();
}

}  // namespace solvent
