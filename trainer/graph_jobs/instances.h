#ifndef SOLVENT_TRAINER_GRAPH_JOBS_INSTANCES_H_
#define SOLVENT_TRAINER_GRAPH_JOBS_INSTANCES_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "solvent/v1/job_spec.pb.h"
#include "trainer/files/graphs/attributed_graph.h"
#include "trainer/training/inputs.h"
#include "trainer/training/job_solves.h"

namespace solvent {

// A graph to learn from or to answer.
struct Instance {
  // For people.
  std::string name;
  AttributedGraph graph;
  // Null unless the graph is a program's.
  TaskPtr task;
};

using FileSources = google::protobuf::RepeatedPtrField<v1::FileSource>;

// Model files, JSON graphs, or the files of one TU data set. Never empty.
absl::StatusOr<std::vector<Instance>> ReadInstances(const FileSources& sources,
                                                    const FileReader& files,
                                                    const ResourceLimits& limits);

// Null unless the job is about cliques or independent sets.
const v1::GraphProblem* SetProblemOf(const v1::JobSpec& spec);

// Gives instances from files the features that the job's network takes, or refuses them.
absl::Status FitToJob(const v1::JobSpec& spec, bool will_be_solved, std::span<Instance> instances);

// The optima of instances that fit the job, from the pool.
absl::StatusOr<std::vector<double>> SolveInstances(const v1::JobSpec& spec,
                                                   std::span<const Instance> instances,
                                                   JobSolves& solves);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_GRAPH_JOBS_INSTANCES_H_
