#include "trainer/kinds/set/set_job.h"

#include <algorithm>
#include <utility>

#include "trainer/graph/set_problems.h"
#include "trainer/kinds/set/set_objective.h"
#include "trainer/models/stored_model.h"

namespace solvent {
namespace {

// Returns one more than the largest set that the greedy rule finds in a training graph.
int UsualSetSize(std::span<const Instance> train, v1::SetProblem problem) {
  size_t size = 1;
  for (const Instance& instance : train) {
    const AttributedGraph& graph = instance.graph;
    size = std::max(size, std::min<size_t>(GreedySet(graph, problem).size() + 1, graph.nodes()));
  }
  return static_cast<int>(size);
}

}  // namespace

absl::StatusOr<GraphJob> LoadSetJob(v1::JobSpec spec, const FileReader& files,
                                    const ResourceLimits& limits, LoadFor /*purpose*/) {
  GraphJob job{std::move(spec)};
  v1::SetPrediction& sets = *job.spec.mutable_set_prediction();
  const bool cliques = sets.graphs().problem() == v1::SET_PROBLEM_MAX_CLIQUE;
  if (sets.extension() == v1::EXTENSION_UNSPECIFIED)
    sets.set_extension(cliques ? v1::EXTENSION_BOUNDED_CARDINALITY : v1::EXTENSION_LOVASZ);
  if (sets.set_function() == v1::SET_FUNCTION_UNSPECIFIED)
    sets.set_set_function(cliques ? v1::SET_FUNCTION_DENSITY : v1::SET_FUNCTION_PENALTY);
  if (!sets.has_draws()) sets.set_draws(8);
  SOLVENT_RETURN_IF_ERROR(LoadGraphProblem(sets.graphs(), files, limits, job));
  if (!sets.has_set_size()) sets.set_set_size(UsualSetSize(job.train, sets.graphs().problem()));
  // At first the scores all fall together. With few steps training never gets past that, and with
  // large ones the scores saturate.
  const int training_count = static_cast<int>(job.train.size());
  v1::GraphTrainingSpec& training = *sets.mutable_training();
  if (!training.has_learning_rate()) training.set_learning_rate(0.001);
  if (!training.has_batch_size()) training.set_batch_size(std::clamp(training_count / 16, 1, 32));
  SOLVENT_RETURN_IF_ERROR(CheckSetChoices(sets));
  SOLVENT_RETURN_IF_ERROR(CompleteGraphSpecs(*sets.mutable_network(), training, sets.solves()));
  job.objective = MakeSetObjective(sets);
  SOLVENT_RETURN_IF_ERROR(PrepareTraining(sets.network(), training, training_count, limits, job));
  return job;
}

}  // namespace solvent
