#ifndef SOLVENT_TRAINER_KINDS_SET_SET_OBJECTIVE_H_
#define SOLVENT_TRAINER_KINDS_SET_SET_OBJECTIVE_H_

#include <memory>

#include "trainer/kinds/graphs/graph_objective.h"

namespace solvent {

// Asks for a large clique or independent set, and trains on a set function's extension, with no
// labels. The spec must have its defaults filled in.
std::unique_ptr<const GraphObjective> MakeSetObjective(const v1::SetPrediction& job);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_KINDS_SET_SET_OBJECTIVE_H_
