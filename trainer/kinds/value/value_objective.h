#ifndef SOLVENT_TRAINER_KINDS_VALUE_VALUE_OBJECTIVE_H_
#define SOLVENT_TRAINER_KINDS_VALUE_VALUE_OBJECTIVE_H_

#include <memory>

#include "trainer/kinds/graphs/graph_objective.h"

namespace solvent {

// Asks for the optimal value of a graph or a program, and fits it by least squares.
std::unique_ptr<const GraphObjective> MakeValueObjective(const v1::ValuePrediction& job);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_KINDS_VALUE_VALUE_OBJECTIVE_H_
