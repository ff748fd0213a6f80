// Graphs for the shortest path. A node's features are noise, whether it is the source, and whether
// it is the target. An edge's weight is its length.
#ifndef SOLVENT_TRAINER_KINDS_VALUE_SHORTEST_PATHS_H_
#define SOLVENT_TRAINER_KINDS_VALUE_SHORTEST_PATHS_H_

#include "absl/status/status.h"
#include "common/keyed_random.h"
#include "solvent/v1/graph_jobs.pb.h"
#include "trainer/files/graphs/attributed_graph.h"

namespace solvent {

// Fills in the spec's defaults, and checks it.
absl::Status CompleteRandomPaths(v1::RandomPaths& spec);
AttributedGraph DrawPathGraph(const v1::RandomPaths& spec, KeyedRandom random);

absl::Status CheckPathGraph(const AttributedGraph& graph);
// Returns the program that sends one unit of flow from the source to the target.
v1::Milp ShortestPathProgram(const AttributedGraph& graph);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_KINDS_VALUE_SHORTEST_PATHS_H_
