#include "solver_worker/engines/clp_setup.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "ClpDualRowDantzig.hpp"
#include "ClpEventHandler.hpp"
#include "ClpFactorization.hpp"
#include "solver_worker/engines/rounding.h"

namespace solvent {
namespace {

constexpr int kMostRowsOfSmallProgram = 200;

// Counts every iteration, also inside CBC, whose own events never reach a long LP.
class IterationCounter : public ClpEventHandler {
 public:
  IterationCounter(Limits& limits, IterationBudget& budget) : limits_(&limits), budget_(&budget) {}

  int event(Event event) override {
    constexpr int kCarryOn = -1;
    constexpr int kStop = 0;
    if (event != endOfIteration) return kCarryOn;
    limits_->CountWork(IterationWork(model_->numberRows(), model_->getNumElements()));
    budget_->spent |=
        model_->numberIterations() > budget_->each || limits_->work() > budget_->most_work;
    return budget_->spent || limits_->Interrupted() ? kStop : kCarryOn;
  }
  ClpEventHandler* clone() const override { return new IterationCounter(*this); }

 private:
  Limits* limits_;
  IterationBudget* budget_;
};

// A basis may come from a program with other bounds, so a status is moved to a bound that exists.
void SetStatus(int index, BasisStatus status, double lower, double upper, double& value,
               ClpSimplex& lp) {
  if (status == BasisStatus::kBasic) return lp.setStatus(index, ClpSimplex::basic);
  const bool at_upper =
      std::isfinite(upper) && (status == BasisStatus::kAtUpper || std::isinf(lower));
  if (!at_upper && std::isinf(lower)) return lp.setStatus(index, ClpSimplex::isFree);
  lp.setStatus(index, at_upper ? ClpSimplex::atUpperBound : ClpSimplex::atLowerBound);
  value = at_upper ? upper : lower;
}

void SetBasis(const PreparedMilp& p, const Basis& basis, ClpSimplex& lp) {
  lp.createStatus();
  const int n = p.variables();
  for (int j = 0; j < n; ++j)
    SetStatus(j, basis[j], p.lower[j], p.upper[j], lp.primalColumnSolution()[j], lp);
  for (int i = 0; i < p.rows(); ++i)
    SetStatus(n + i, basis[n + i], p.row_lower[i], p.row_upper[i], lp.primalRowSolution()[i], lp);
}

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

Basis BasisOf(const ClpSimplex& lp) {
  Basis basis(lp.numberColumns() + lp.numberRows());
  for (int i = 0; i < basis.size(); ++i) {
    const ClpSimplex::Status status = lp.getStatus(i);
    if (status == ClpSimplex::basic) {
      basis[i] = BasisStatus::kBasic;
    } else if (status == ClpSimplex::atUpperBound) {
      basis[i] = BasisStatus::kAtUpper;
    } else if (status == ClpSimplex::atLowerBound || status == ClpSimplex::isFixed) {
      basis[i] = BasisStatus::kAtLower;
    }
  }
  return basis;
}

}  // namespace

void LoadProgram(const PreparedMilp& p, Search& search, IterationBudget& budget, ClpSimplex& lp) {
  lp.setLogLevel(0);
  lp.loadProblem(p.variables(), p.rows(), p.column_starts.data(), p.entry_rows.data(),
                 p.entry_values.data(), p.lower.data(), p.upper.data(), search.cost().data(),
                 p.row_lower.data(), p.row_upper.data());
  // Dense factorization goes through BLAS, whose rounding differs between processors.
  lp.factorization()->setDenseThreshold(0);
  const IterationCounter counter(search.limits(), budget);
  lp.passInEventHandler(&counter);
  // Loading and the first factorization take about as long as this many iterations.
  constexpr int kIterationsToStart = 40;
  search.limits().CountWork(kIterationsToStart * p.iteration_work());
}

void LoadRelaxation(Search& search, IterationBudget& budget, ClpSimplex& lp) {
  LoadProgram(search.program(), search, budget, lp);
  if (!search.basis().empty()) SetBasis(search.program(), search.basis(), lp);
}

void TuneForSmallPrograms(ClpSimplex& lp) {
  lp.scaling(0);
  if (lp.numberRows() > kMostRowsOfSmallProgram) return;
  ClpDualRowDantzig pricing;
  lp.setDualRowPivotAlgorithm(pricing);
  constexpr int kSimpleFactorization = 2;
  lp.factorization()->forceOtherFactorization(kSimpleFactorization);
}

std::optional<Verdict> SolveRelaxation(const PreparedMilp& program, const Search& search,
                                       const IterationBudget& budget, ClpSimplex& lp) {
  if (program.BoundsLimit(search.cost())) {
    lp.dual();
    if (budget.spent) return Verdict::kUndecided;
    if (lp.isProvenOptimal()) return std::nullopt;
  }
  // With costs, Clp confuses infeasible with unbounded, and its dual simplex calls a point on its
  // artificial bounds optimal. So find a feasible point first, and go on by the primal.
  const std::vector<double> zeros(lp.numberColumns());
  lp.chgObjCoefficients(zeros.data());
  lp.allSlackBasis(true);
  lp.primal();
  if (budget.spent) return Verdict::kUndecided;
  if (lp.isProvenPrimalInfeasible() && !search.has_incumbent()) return Verdict::kProven;
  if (!lp.isProvenOptimal()) return Verdict::kUndecided;
  lp.chgObjCoefficients(search.cost().data());
  lp.primal();
  if (budget.spent) return Verdict::kUndecided;
  if (lp.isProvenOptimal()) return std::nullopt;
  return lp.isProvenDualInfeasible() ? Verdict::kUnboundedRelaxation : Verdict::kUndecided;
}

bool RootSettles(const ClpSimplex& lp, Search& search) {
  const Doubles point = PrimalPoint(lp);
  const double value = Dot(search.cost(), point);
  search.RaiseBound(value);
  search.set_basis(BasisOf(lp));
  if (value >= search.cutoff()) return true;
  if (IsIntegral(search.program(), point) && search.Offer(point)) return true;
  OfferRounded(point, search);
  return value >= search.cutoff();
}

bool OfferPolished(Doubles point, Search& search) {
  if (MeetsRowsExactly(search.program(), point) && search.Offer(point)) return true;
  IterationBudget budget = IterationBudget::AgainstCycling(search.program());
  ClpSimplex lp;
  LoadProgram(search.program(), search, budget, lp);
  for (const int j : search.program().integers)
    lp.setColumnBounds(j, std::rint(point[j]), std::rint(point[j]));
  lp.scaling(0);
  lp.primal();
  return (!budget.spent && lp.isProvenOptimal() && search.Offer(PrimalPoint(lp))) ||
         search.Offer(point);
}

}  // namespace solvent
