#include "solver_worker/engines/completion.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "solver_worker/engines/clp_setup.h"
#include "solver_worker/numerics/exact_sum.h"

namespace solvent {
namespace {

struct Attempt {
  bool scale;
  double tolerance;
};
// The last is for a side such as 1e9 - 3.3, which is stored so far off that nothing meets it
// exactly.
constexpr std::array<Attempt, 3> kAttempts = {{{false, 1e-9}, {true, 1e-9}, {false, 5e-7}}};

// A program with its fixed variables moved to the rows' sides, so that the simplex method never
// sees their entries, however large. It has the same variables and rows.
class Remainder {
 public:
  Remainder(const PreparedMilp& program, const Domain& domain)
      : lower_(program.lower), upper_(program.upper) {
    std::vector<ExactSum> used(program.rows());
    for (int j = 0; j < program.variables(); ++j) {
      const bool fixed = domain.IsFixed(j);
      if (fixed) lower_[j] = upper_[j] = (domain.lower()[j] + domain.upper()[j]) / 2;
      program.ForEachInColumn(j, [&](int row, double entry) {
        if (fixed) return used[row].AddProduct(-entry, lower_[j]);
        entry_rows_.push_back(row);
        entry_values_.push_back(entry);
      });
      column_starts_.push_back(static_cast<int>(entry_rows_.size()));
    }
    // A row with no entry left has been checked by the propagation, and will be by the search.
    row_lower_.assign(program.rows(), -kInfinity);
    row_upper_.assign(program.rows(), kInfinity);
    const auto rest = [](ExactSum sum, double side) {
      if (std::isinf(side)) return side;
      sum.Add(side);
      return sum.value();
    };
    for (const int row : entry_rows_) {
      row_lower_[row] = rest(used[row], program.row_lower[row]);
      row_upper_[row] = rest(used[row], program.row_upper[row]);
    }
  }

  bool is_point() const { return lower_ == upper_; }
  Doubles lower() const { return lower_; }

  void Load(Doubles cost, ClpSimplex& lp) const {
    lp.loadProblem(static_cast<int>(lower_.size()), static_cast<int>(row_lower_.size()),
                   column_starts_.data(), entry_rows_.data(), entry_values_.data(), lower_.data(),
                   upper_.data(), cost.data(), row_lower_.data(), row_upper_.data());
  }

 private:
  std::vector<double> lower_;
  std::vector<double> upper_;
  std::vector<double> row_lower_;
  std::vector<double> row_upper_;
  std::vector<int> column_starts_ = {0};
  std::vector<int> entry_rows_;
  std::vector<double> entry_values_;
};

// Whether a point, once its integers are rounded, meets the rows but for rounding errors. CBC and
// HiGHS may lean on their tolerances, and so reach an objective that is slightly too good.
bool MeetsRowsExactly(const PreparedMilp& program, Doubles point) {
  for (int row = 0; row < program.rows(); ++row) {
    double activity = 0;
    double magnitude = 1;
    ForEachEntry(program.milp.matrix(), row, [&](int j, double value) {
      const double term = value * (program.milp.integer(j) ? std::rint(point[j]) : point[j]);
      activity += term;
      magnitude += std::abs(term);
    });
    const double miss =
        std::max(program.row_lower[row] - activity, activity - program.row_upper[row]);
    if (miss > 1e-11 * magnitude) return false;
  }
  return true;
}

}  // namespace

Completion Complete(const Domain& domain, Search& search,
                    absl::FunctionRef<bool(const Completion&)> is_enough) {
  const PreparedMilp& program = search.program();
  const Remainder remainder(program, domain);
  Completion result;
  if (remainder.is_point()) {
    result.is_feasible = search.Offer(remainder.lower());
    // Where rounding may have moved a value, a refusal does not rule out its neighbours.
    if (result.is_feasible || std::ranges::equal(domain.lower(), domain.upper()))
      result.bound = kInfinity;
    return result;
  }
  for (const auto [scale, tolerance] : kAttempts) {
    IterationBudget budget = IterationBudget::AgainstCycling(program);
    ClpSimplex lp;
    remainder.Load(search.cost(), lp);
    Supervise(program.iteration_work(), search.limits(), budget, lp);
    lp.setPrimalTolerance(tolerance);
    lp.setDualTolerance(1e-9);
    if (!scale) lp.scaling(0);
    for (const bool dual : {true, false}) {
      if (dual) {
        SolveByDual(lp);
      } else {
        lp.primal();
      }
      result.bound = std::max(result.bound, SafeBoundOf(lp, program, domain, search.cost()).value);
      result.is_feasible |= lp.isProvenOptimal() && search.Offer(PrimalPoint(lp));
      if (is_enough(result) || search.limits().Interrupted()) return result;
    }
  }
  return result;
}

void OfferPolished(Doubles point, Search& search) {
  if (MeetsRowsExactly(search.program(), point) && search.Offer(point)) return;
  Domain domain(search.program());
  const auto is_decided = [](const Completion& result) {
    return result.is_feasible || result.bound == kInfinity;
  };
  if (!domain.FixIntegers(point) || !Complete(domain, search, is_decided).is_feasible)
    search.Offer(point);
}

}  // namespace solvent
