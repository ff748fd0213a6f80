#ifndef SOLVENT_TRAINER_TASKS_EXPORT_ARTIFACTS_H_
#define SOLVENT_TRAINER_TASKS_EXPORT_ARTIFACTS_H_

#include "solvent/v1/task.pb.h"

namespace solvent {

// The program as its author stated it, without the variables that an exporter made up: the one that
// Pyomo, Gurobi and OR-Tools fix at 1 to carry a constant, and the slack with which Gurobi, CPLEX
// and GLPK turn a range into an equality. The sides of such a range can then be set by name.
v1::Milp WithoutExportArtifacts(v1::Milp milp);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TASKS_EXPORT_ARTIFACTS_H_
