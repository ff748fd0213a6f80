#ifndef SOLVENT_TRAINER_GRAPH_PROGRAM_GRAPH_H_
#define SOLVENT_TRAINER_GRAPH_PROGRAM_GRAPH_H_

#include <span>

#include "solvent/v1/task.pb.h"
#include "trainer/files/graphs/attributed_graph.h"

namespace solvent {

inline constexpr int kProgramFeatures = 10;

// A node for each variable, then one for each row, joined by the coefficients. Variables and rows
// are of different kinds, and so are variables with different `pins`, which are not negative. The
// task may lack a cost map.
AttributedGraph ProgramGraph(const v1::Task& task, std::span<const int> pins = {});

}  // namespace solvent

#endif  // SOLVENT_TRAINER_GRAPH_PROGRAM_GRAPH_H_
