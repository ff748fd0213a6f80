#include "trainer/evaluation/supervision.h"

#include "trainer/evaluation/recorded_decisions.h"
#include "trainer/evaluation/true_costs.h"

namespace solvent {

std::unique_ptr<const Supervision> SupervisionOf(const ProblemData& problem) {
  return problem.data.holds_decisions ? RecordedDecisionsOf(problem) : TrueCostsOf(problem);
}

}  // namespace solvent
