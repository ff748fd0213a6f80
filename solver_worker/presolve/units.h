#ifndef SOLVENT_SOLVER_WORKER_PRESOLVE_UNITS_H_
#define SOLVENT_SOLVER_WORKER_PRESOLVE_UNITS_H_

#include <vector>

#include "solver_worker/prepared_milp.h"

namespace solvent {

// Powers of two to count each variable and each row in.
struct Units {
  std::vector<double> variables;
  std::vector<double> rows;
};

// Continuous variables that share rows get one unit with those rows: the least amount that any of
// their bounds, sides or integers stands for. Demands of millions under an M of 1e9 so become
// demands of a few under an M of 1,000. Integers keep the unit 1.
Units NaturalUnits(const PreparedMilp& program);

}  // namespace solvent

#endif  // SOLVENT_SOLVER_WORKER_PRESOLVE_UNITS_H_
