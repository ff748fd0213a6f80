// Whether a task is like those that a model was trained on.
#ifndef SOLVENT_TRAINER_EVALUATION_TASK_DISTANCE_H_
#define SOLVENT_TRAINER_EVALUATION_TASK_DISTANCE_H_

#include <optional>
#include <string>
#include <vector>

#include "solvent/v1/stored_model.pb.h"
#include "trainer/evaluation/evaluation.h"
#include "trainer/graph/tree_distance.h"

namespace solvent {

// Picks some of the tasks on which a model was trained for `samples`, to be kept with the model.
v1::TaskSample SampleTrainingTasks(const TaskSource& tasks, std::span<const int> samples,
                                   std::uint64_t seed, bool shared_head);

// Measures tasks against a model's sample, within a fixed budget of work.
class TaskDistanceMeter {
 public:
  // The sample is valid, and outlives this. `shared_head` is as in the model's inputs.
  TaskDistanceMeter(const v1::TaskSample& training_tasks, bool shared_head);
  explicit TaskDistanceMeter(const v1::StoredModel& model)
      : TaskDistanceMeter(model.provenance().training_tasks(), model.inputs().shared_head()) {}

  // Returns nothing if the task is too large, or the budget is spent.
  std::optional<v1::TaskDistance> Measure(const v1::Task& task, const std::string& name);
  // Returns notes on the tasks so far that were beyond training, or were skipped.
  std::vector<std::string> Notes() const;
  // Returns the distance from each task of the sample to the nearest other one, in rising order.
  std::vector<double> NearestDistances() const;

 private:
  absl::StatusOr<Forest> ForestOf(AttributedGraph graph) const;
  // From each of the first tasks of the sample to all of them.
  std::vector<std::vector<double>> DistancesFromFirst(size_t count) const;
  double DistanceToNearest(const Forest& forest);

  const v1::TaskSample& training_tasks_;
  const bool shared_head_;
  std::optional<GraphScales> scales_;
  std::vector<Forest> sample_;
  // The distances from the first few. It is empty until enough tasks have been measured to pay.
  std::vector<std::vector<double>> landmarks_;
  double work_ = 0;
  int measured_ = 0;
  int skipped_ = 0;
  std::vector<std::string> beyond_;
};

// Gives the result the distances of the tasks that the first model was scored on.
void AddTaskDistances(const ProblemData& problem, const v1::StoredModel& model,
                      Evaluation& evaluation);

// Returns Spearman's correlation, with tied values at their mean rank, or nothing if either list is
// constant.
std::optional<double> RankCorrelation(Doubles a, Doubles b);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_EVALUATION_TASK_DISTANCE_H_
