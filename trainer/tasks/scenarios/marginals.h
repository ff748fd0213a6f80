#ifndef SOLVENT_TRAINER_TASKS_SCENARIOS_MARGINALS_H_
#define SOLVENT_TRAINER_TASKS_SCENARIOS_MARGINALS_H_

#include <vector>

#include "trainer/tasks/stages.h"

namespace solvent {

// Returns how much a program's least loss rises for each unit that a cost or an uncertain entry
// does. The loss is its objective, negated for maximization. `point` is optimal, and `duals` has
// one for each row. If the commitments were fixed, their bounds have no part in the loss.
std::vector<double> Marginals(const Program& program, const Stages& stages, Doubles point,
                              Doubles duals, bool commitments_were_fixed);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TASKS_SCENARIOS_MARGINALS_H_
