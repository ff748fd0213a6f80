// What the jobs on values and on sets have in common, up to their training.
#ifndef SOLVENT_TRAINER_KINDS_GRAPHS_GRAPH_JOB_H_
#define SOLVENT_TRAINER_KINDS_GRAPHS_GRAPH_JOB_H_

#include <memory>
#include <vector>

#include "trainer/files/diagnostics.h"
#include "trainer/kinds/graphs/graph_objective.h"
#include "trainer/training/loop_settings.h"

namespace solvent {

// A job on values or sets, ready to run.
struct GraphJob {
  // The spec has every default filled in.
  v1::JobSpec spec;
  // None of these three is empty.
  std::vector<Instance> train;
  std::vector<Instance> validation;
  std::vector<Instance> test;
  Diagnostics notes;
  std::shared_ptr<const GraphObjective> objective;
  // It has its first weights, and all its preprocessing except `value_scale`.
  v1::StoredModel model;
  LoopSettings loop;
  double max_seconds = 0;
};

// Fills in the defaults of the parts of a spec that both kinds have, and checks them.
absl::Status CompleteGraphSpecs(v1::GraphNetworkSpec& network, v1::GraphTrainingSpec& training,
                                const v1::SolveOptions& solves);

// Reads the graphs of a problem on cliques or independent sets, and splits them.
absl::Status LoadGraphProblem(const v1::GraphProblem& problem, const FileReader& files,
                              const ResourceLimits& limits, GraphJob& job);

// Splits instances 60:10:30 into the job's training, validation and test sets.
absl::Status SplitInstances(std::vector<Instance> instances, GraphJob& job);
void NoteGraphCounts(int train, int validation, int test, Diagnostics& notes);

// How much room a graph takes in a layer of the network, in nodes and directed edges.
inline double SizeOf(const AttributedGraph& graph) { return graph.nodes() + 2.0 * graph.edges(); }

// Gives a job whose spec and instances are complete its model and its loop's settings, or refuses
// it as too large. It will have `training_count` graphs to train on, though fewer may be drawn yet.
absl::Status PrepareTraining(const v1::GraphNetworkSpec& network,
                             const v1::GraphTrainingSpec& training, int training_count,
                             const ResourceLimits& limits, GraphJob& job);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_KINDS_GRAPHS_GRAPH_JOB_H_
