#ifndef SOLVENT_SOLVER_WORKER_PRESOLVE_FLOW_BOUNDS_H_
#define SOLVENT_SOLVER_WORKER_PRESOLVE_FLOW_BOUNDS_H_

#include <vector>

#include "solver_worker/prepared_milp.h"

namespace solvent {

// Upper bounds that keep an optimal point, for variables that are the arcs of a network. No row
// bounds a flow that can go round a cycle. But where arcs earn nothing, some optimum has no cycle,
// and then no arc carries more than all that the nodes must send or take.
//
// `lower` and `upper` are the present bounds. A variable that is no such arc gets infinity.
std::vector<double> FlowBounds(const PreparedMilp& program, Doubles cost, Doubles lower,
                               Doubles upper);

}  // namespace solvent

#endif  // SOLVENT_SOLVER_WORKER_PRESOLVE_FLOW_BOUNDS_H_
