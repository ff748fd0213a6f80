#include "solver_worker/engines/clp_setup.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <utility>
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
  const bool has_lower = lower > -kInfiniteBound;
  const bool at_upper = upper < kInfiniteBound && (status == BasisStatus::kAtUpper || !has_lower);
  if (!at_upper && !has_lower) return lp.setStatus(index, ClpSimplex::isFree);
  lp.setStatus(index, at_upper ? ClpSimplex::atUpperBound : ClpSimplex::atLowerBound);
  value = at_upper ? upper : lower;
}

bool MayRestOnMadeUpBound(const ClpSimplex& lp) {
  constexpr double kDistant = 1e9;
  for (int j = 0; j < lp.numberColumns(); ++j) {
    const double value = PrimalPoint(lp)[j];
    const double bound = value > 0 ? lp.getColUpper()[j] : lp.getColLower()[j];
    if (std::abs(value) >= kDistant && std::abs(bound) >= kInfiniteBound) return true;
  }
  return false;
}

}  // namespace

void SetBasis(const Basis& basis, ClpSimplex& lp) {
  lp.createStatus();
  const int n = lp.numberColumns();
  for (int j = 0; j < n; ++j)
    SetStatus(j, basis[j], lp.columnLower()[j], lp.columnUpper()[j], lp.primalColumnSolution()[j],
              lp);
  for (int i = 0; i < lp.numberRows(); ++i)
    SetStatus(n + i, basis[n + i], lp.rowLower()[i], lp.rowUpper()[i], lp.primalRowSolution()[i],
              lp);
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

void LoadProgram(const PreparedMilp& p, Search& search, IterationBudget& budget, ClpSimplex& lp) {
  lp.loadProblem(p.variables(), p.rows(), p.column_starts.data(), p.entry_rows.data(),
                 p.entry_values.data(), p.lower.data(), p.upper.data(), search.cost().data(),
                 p.row_lower.data(), p.row_upper.data());
  Supervise(p.iteration_work(), search.limits(), budget, lp);
}

void Supervise(std::int64_t iteration_work, Limits& limits, IterationBudget& budget,
               ClpSimplex& lp) {
  lp.setLogLevel(0);
  // Dense factorization goes through BLAS, whose rounding differs between processors.
  lp.factorization()->setDenseThreshold(0);
  const IterationCounter counter(limits, budget);
  lp.passInEventHandler(&counter);
  // Loading and the first factorization take about as long as this many iterations.
  constexpr int kIterationsToStart = 40;
  limits.CountWork(kIterationsToStart * iteration_work);
}

SafeBound SafeBoundOf(const ClpSimplex& lp, const PreparedMilp& program, const Domain& domain,
                      Doubles cost) {
  const auto rows = static_cast<size_t>(program.rows());
  if (lp.isProvenPrimalInfeasible()) {
    const std::unique_ptr<const double[]> ray(lp.infeasibilityRay());
    if (ray && ProvesInfeasible({ray.get(), rows}, program, domain, PrimalPoint(lp)))
      return {.value = kInfinity};
  }
  return BoundFrom({lp.getRowPrice(), rows}, program, domain, cost, PrimalPoint(lp));
}

void LoadRelaxation(Search& search, IterationBudget& budget, ClpSimplex& lp) {
  LoadProgram(search.program(), search, budget, lp);
  if (!search.basis().empty()) SetBasis(search.basis(), lp);
}

void TuneForSmallPrograms(ClpSimplex& lp) {
  lp.scaling(0);
  if (lp.numberRows() > kMostRowsOfSmallProgram) return;
  ClpDualRowDantzig pricing;
  lp.setDualRowPivotAlgorithm(pricing);
  constexpr int kSimpleFactorization = 2;
  lp.factorization()->forceOtherFactorization(kSimpleFactorization);
}

void SolveByDual(ClpSimplex& lp) {
  lp.dual();
  if (!lp.isProvenOptimal() || !MayRestOnMadeUpBound(lp)) return;
  lp.allSlackBasis(/*resetSolution=*/true);
  lp.primal();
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

bool HasFlatRay(const ClpSimplex& lp, const Search& search) {
  if (search.program().BoundsLimit(search.cost())) return false;
  // Uneven changes to the costs make such a direction rise or fall, and their opposites the
  // reverse.
  constexpr double kTilt = 1e-4;
  return std::ranges::any_of(std::array{kTilt, -kTilt}, [&](double tilt) {
    ClpSimplex tilted(lp);
    for (int j = 0; j < lp.numberColumns(); ++j)
      tilted.setObjectiveCoefficient(j, search.cost()[j] * (1 + tilt * std::sin(1 + j)));
    tilted.primal();
    return !tilted.isProvenOptimal();
  });
}

bool RootSettles(const ClpSimplex& lp, Search& search) {
  return RootSettles(PrimalPoint(lp), BasisOf(lp), search);
}

bool RootSettles(Doubles point, Basis basis, Search& search) {
  const double value = Dot(search.cost(), point);
  search.RaiseBound(value);
  search.set_basis(std::move(basis));
  if (value >= search.cutoff()) return true;
  if (IsIntegral(search.program(), point) && search.Offer(point) && search.Matches(value))
    return true;
  OfferRounded(point, search);
  return value >= search.cutoff();
}

}  // namespace solvent
