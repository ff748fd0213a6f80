#include "solver_worker/engines/clp_setup.h"

#include "ClpDualRowDantzig.hpp"
#include "ClpEventHandler.hpp"
#include "ClpFactorization.hpp"

namespace solvent {
namespace {

constexpr int kMostRowsOfSmallProgram = 200;

// Stops a long LP, which CBC's own events never reach.
class StopWhenInterrupted : public ClpEventHandler {
 public:
  explicit StopWhenInterrupted(Limits& limits) : limits_(&limits) {}

  int event(Event event) override {
    constexpr int kCarryOn = -1;
    constexpr int kStop = 0;
    return event == endOfIteration && limits_->Interrupted() ? kStop : kCarryOn;
  }
  ClpEventHandler* clone() const override { return new StopWhenInterrupted(*this); }

 private:
  Limits* limits_;
};

}  // namespace

void LoadRelaxation(Search& search, ClpSimplex& lp) {
  const PreparedMilp& p = search.program();
  lp.setLogLevel(0);
  lp.loadProblem(p.variables(), p.rows(), p.column_starts.data(), p.entry_rows.data(),
                 p.entry_values.data(), p.lower.data(), p.upper.data(), search.cost().data(),
                 p.row_lower.data(), p.row_upper.data());
  // Dense factorization goes through BLAS, whose rounding differs between processors.
  lp.factorization()->setDenseThreshold(0);
  const StopWhenInterrupted handler(search.limits());
  lp.passInEventHandler(&handler);
}

void TuneForSmallPrograms(ClpSimplex& lp) {
  lp.scaling(0);
  if (lp.numberRows() > kMostRowsOfSmallProgram) return;
  ClpDualRowDantzig pricing;
  lp.setDualRowPivotAlgorithm(pricing);
  constexpr int kSimpleFactorization = 2;
  lp.factorization()->forceOtherFactorization(kSimpleFactorization);
}

}  // namespace solvent
