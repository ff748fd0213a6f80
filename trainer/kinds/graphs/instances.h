#ifndef SOLVENT_TRAINER_KINDS_GRAPHS_INSTANCES_H_
#define SOLVENT_TRAINER_KINDS_GRAPHS_INSTANCES_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/shared_task.h"
#include "trainer/files/file_reader.h"
#include "trainer/files/graphs/attributed_graph.h"
#include "trainer/files/resource_limits.h"

namespace solvent {

// A graph to learn from or to answer.
struct Instance {
  // Its file and place, for messages.
  std::string name;
  AttributedGraph graph;
  // This is null unless the graph is that of a program.
  TaskPtr task;
};

// Reads model files, JSON graphs, or the files of one TU data set. It returns at least one
// instance.
absl::StatusOr<std::vector<Instance>> ReadInstances(const FileSources& sources,
                                                    const FileReader& files,
                                                    const ResourceLimits& limits);

// Refuses a model file where a graph is wanted, and the other way round.
absl::Status CheckIsProgram(bool wanted, const Instance& instance);

// Gives a graph the features of the problems on cliques and independent sets, or refuses it.
absl::Status FitForSetProblem(bool will_be_solved, Instance& instance);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_KINDS_GRAPHS_INSTANCES_H_
