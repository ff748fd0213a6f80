#include "trainer/kinds/value/value_job.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "common/validation.h"
#include "trainer/graph/task_graph.h"
#include "trainer/kinds/value/shortest_paths.h"
#include "trainer/kinds/value/value_objective.h"
#include "trainer/samples/sense.h"
#include "trainer/tasks/task_variation.h"

namespace solvent {
namespace {

using Drawer = std::function<absl::StatusOr<Instance>(KeyedRandom)>;

// Draws a job's three sets of graphs.
struct GraphDrawing {
  absl::Status DrawSplits(const Drawer& training, const Drawer& testing, GraphJob& job) const {
    const int train = job.spec.value_prediction().train_graphs();
    const int validation = std::max(1, train / 10);
    const int test = std::max(1, train / 4);
    SOLVENT_RETURN_IF_ERROR(DrawSome(training, Purpose::kTrainingTask, train, job.train));
    SOLVENT_RETURN_IF_ERROR(
        DrawSome(training, Purpose::kValidationTask, validation, job.validation));
    NoteGraphCounts(train, validation, test, job.notes);
    return DrawSome(testing, Purpose::kTestTask, test, job.test);
  }

  absl::Status DrawSome(const Drawer& draw, Purpose purpose, int count,
                        std::vector<Instance>& instances) const {
    constexpr int kProbes = 16;
    double values = 0;
    for (int i = 0; i < (only_check ? std::min(count, kProbes) : count); ++i) {
      SOLVENT_ASSIGN_OR_RETURN(Instance instance,
                               draw({seed, purpose, 0, static_cast<std::uint64_t>(i)}));
      instance.name = absl::StrCat("drawn task ", i + 1);
      // The size of the first few stands for that of all.
      if (i < kProbes)
        values += 2 * SizeOf(instance.graph) + instance.graph.nodes() * instance.graph.width();
      instances.push_back(std::move(instance));
      if (values * count / std::min(count, kProbes) > static_cast<double>(max_data_values))
        return BadInput("the drawn graphs would pass the trainer's --max-data-values of ",
                        max_data_values, "; lower train_graphs");
    }
    return absl::OkStatus();
  }

  std::uint64_t seed;
  std::int64_t max_data_values;
  bool only_check;
};

absl::Status DrawPaths(v1::ValuePrediction& spec, const GraphDrawing& drawing, GraphJob& job) {
  SOLVENT_RETURN_IF_ERROR(
      Within("shortest_paths", CompleteRandomPaths(*spec.mutable_shortest_paths())));
  if (!spec.has_test_paths()) *spec.mutable_test_paths() = spec.shortest_paths();
  SOLVENT_RETURN_IF_ERROR(Within("test_paths", CompleteRandomPaths(*spec.mutable_test_paths())));
  const auto drawer = [](const v1::RandomPaths& paths) {
    return [&paths](KeyedRandom random) { return Instance{"", DrawPathGraph(paths, random)}; };
  };
  return drawing.DrawSplits(drawer(spec.shortest_paths()), drawer(spec.test_paths()), job);
}

absl::Status LoadValueModels(const v1::ValuePrediction& spec, const FileReader& files,
                             const ResourceLimits& limits, const GraphDrawing& drawing,
                             GraphJob& job) {
  if (spec.models().has_cost_map())
    return BadInput("models.cost_map: a value job takes each file's own objective");
  if (spec.models().sense() != v1::SENSE_UNSPECIFIED)
    return BadInput("models.sense: a value job takes each file's own objective");
  SOLVENT_ASSIGN_OR_RETURN(std::vector<Instance> instances,
                           ReadInstances(spec.models().files(), files, limits));
  SOLVENT_RETURN_IF_ERROR(job.objective->FitAll(/*will_be_solved=*/true, instances));
  std::vector<NamedTask> listed;
  listed.reserve(instances.size());
  for (const Instance& instance : instances) listed.push_back({instance.name, instance.task});
  job.notes = DescribeSense(listed);
  SOLVENT_ASSIGN_OR_RETURN(
      const TaskSourcePtr training,
      Within("models.variation", VariedTasks(spec.models().variation(), listed, {}, job.notes)));
  if (!training->draws()) return SplitInstances(std::move(instances), job);
  SOLVENT_ASSIGN_OR_RETURN(const TaskSourcePtr testing,
                           Within("test_variation", VariedTasks(spec.test_variation(),
                                                                std::move(listed), {}, job.notes)));
  const auto drawer = [](const TaskSource& from) {
    return [&from](KeyedRandom random) -> absl::StatusOr<Instance> {
      SOLVENT_ASSIGN_OR_RETURN(const TaskPtr task, from.ForScoring(0, random));
      return Instance{"", ProgramGraph(task->task()), task};
    };
  };
  return drawing.DrawSplits(drawer(*training),
                            drawer(spec.has_test_variation() ? *testing : *training), job);
}

}  // namespace

absl::StatusOr<GraphJob> LoadValueJob(v1::JobSpec spec, const FileReader& files,
                                      const ResourceLimits& limits, LoadFor purpose) {
  GraphJob job{std::move(spec)};
  v1::ValuePrediction& values = *job.spec.mutable_value_prediction();
  SOLVENT_RETURN_IF_ERROR(
      CompleteGraphSpecs(*values.mutable_network(), *values.mutable_training(), values.solves()));
  if (!values.has_train_graphs()) values.set_train_graphs(2000);
  SOLVENT_RETURN_IF_ERROR(CheckRange("train_graphs", values.train_graphs(), 1, 1'000'000));
  if (values.has_test_paths() && !values.has_shortest_paths())
    return BadInput("test_paths needs shortest_paths");
  if (values.has_test_variation() && values.models().variation().ByteSizeLong() == 0)
    return BadInput("test_variation needs models with a variation");
  job.objective = MakeValueObjective(values);
  const GraphDrawing drawing{job.spec.seed(), limits.max_data_values,
                             purpose == LoadFor::kChecking};
  if (values.has_graphs()) {
    SOLVENT_RETURN_IF_ERROR(LoadGraphProblem(values.graphs(), files, limits, job));
  } else if (values.has_models()) {
    SOLVENT_RETURN_IF_ERROR(LoadValueModels(values, files, limits, drawing, job));
  } else if (values.has_shortest_paths()) {
    SOLVENT_RETURN_IF_ERROR(DrawPaths(values, drawing, job));
  } else {
    return BadInput("the job names no problem: give shortest_paths, models or graphs");
  }
  const int training_count = std::max(static_cast<int>(job.train.size()), values.train_graphs());
  SOLVENT_RETURN_IF_ERROR(
      PrepareTraining(values.network(), values.training(), training_count, limits, job));
  return job;
}

}  // namespace solvent
