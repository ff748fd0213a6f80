#ifndef SOLVENT_TRAINER_PROBLEMS_TASK_FAMILY_H_
#define SOLVENT_TRAINER_PROBLEMS_TASK_FAMILY_H_

#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/keyed_random.h"
#include "common/shared_task.h"
#include "common/status_macros.h"

namespace solvent {

// A base task and a distribution of tasks, all over the same costs.
struct TaskFamily {
  struct Listed {
    // For messages.
    std::string name;
    TaskPtr task;
  };

  const TaskPtr& base() const { return listed.front().task; }
  bool varies() const { return generate != nullptr || listed.size() > 1 || !own.empty(); }

  absl::StatusOr<TaskPtr> Draw(KeyedRandom random) const {
    if (generate == nullptr) return listed[random.Index(static_cast<int>(listed.size()))].task;
    SOLVENT_ASSIGN_OR_RETURN(v1::Task task, generate(random));
    return Share(std::move(task));
  }

  // The task on which a sample is validated or tested.
  absl::StatusOr<TaskPtr> ForScoring(int sample, KeyedRandom random) const {
    return own.empty() ? Draw(random) : own[sample];
  }

  // The task on which a sample is trained. It is a new one if and only if `generate` is set.
  absl::StatusOr<TaskPtr> ForTraining(int sample, KeyedRandom random) const {
    if (own.empty() || generate == nullptr) return ForScoring(sample, random);
    SOLVENT_ASSIGN_OR_RETURN(v1::Task task, vary(own[sample]->task(), own_source[sample], random));
    return Share(std::move(task));
  }

  // The listed task that a sample's own task was made from or, without own tasks, the base task.
  // It has the same variables, and VariableName gives them in the user's spelling, as it does for
  // every listed task. Own and drawn tasks may go without names.
  const Listed& SourceOf(int sample) const {
    return listed[own_source.empty() ? 0 : own_source[sample]];
  }

  // The base task first.
  std::vector<Listed> listed;
  // Makes a new task. Without it, tasks are drawn evenly from `listed`.
  std::function<absl::StatusOr<v1::Task>(KeyedRandom&)> generate;
  // Each sample's own task. Empty: any sample goes with any task.
  std::vector<TaskPtr> own;
  // For each of `own`, the index of its source in `listed`.
  std::vector<int> own_source;
  // Makes a new task around one that comes from listed[source]. Set where `own` and `generate` are.
  std::function<absl::StatusOr<v1::Task>(const v1::Task&, int source, KeyedRandom&)> vary;
  std::vector<std::string> cost_names;
  // Synthetic data multiplies each cost by this. Empty means 1.
  std::vector<double> synthetic_scales;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_PROBLEMS_TASK_FAMILY_H_
