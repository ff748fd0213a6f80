// Whether a task is like those that a model was trained on.
#ifndef SOLVENT_TRAINER_TRAINING_FAMILIARITY_H_
#define SOLVENT_TRAINER_TRAINING_FAMILIARITY_H_

#include <optional>
#include <string>
#include <vector>

#include "solvent/v1/stored_model.pb.h"
#include "trainer/graph/tree_distance.h"
#include "trainer/training/evaluation.h"

namespace solvent {

// The tasks to keep with a model, which has the job's architecture.
v1::TaskSample SampleTrainingTasks(const Workload& workload, const v1::StoredModel& model);

// Measures tasks against a model's sample, within a fixed budget of work.
class Familiarity {
 public:
  // `model` is valid, and outlives this.
  explicit Familiarity(const v1::StoredModel& model);

  // Nothing if the task is too large, or the budget is spent.
  std::optional<v1::TaskDistance> Measure(const v1::Task& task, const std::string& name);
  // On the tasks so far that were beyond training, or were skipped.
  std::vector<std::string> Notes() const;
  // From each task of the sample to the nearest other.
  std::vector<double> NearestDistances() const;

 private:
  absl::StatusOr<Forest> ForestOf(AttributedGraph graph) const;

  const v1::StoredModel& model_;
  std::optional<GraphScales> scales_;
  std::vector<Forest> sample_;
  double work_ = 0;
  int measured_ = 0;
  int skipped_ = 0;
  std::vector<std::string> beyond_;
};

// Gives the result the distances of the tasks that the first model was scored on.
void AddTaskDistances(const Workload& workload, const v1::StoredModel& model,
                      Evaluation& evaluation);

// Spearman's, with tied values at their mean rank. Nothing if either is constant.
std::optional<double> RankCorrelation(Doubles a, Doubles b);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TRAINING_FAMILIARITY_H_
