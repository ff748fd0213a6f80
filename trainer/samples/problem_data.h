#ifndef SOLVENT_TRAINER_SAMPLES_PROBLEM_DATA_H_
#define SOLVENT_TRAINER_SAMPLES_PROBLEM_DATA_H_

#include "trainer/files/diagnostics.h"
#include "trainer/samples/dataset.h"
#include "trainer/tasks/carry/carried.h"
#include "trainer/tasks/task_source.h"

namespace solvent {

struct History;
class Uncertainty;

struct Aims {
  // Whether plans need scenarios even where only costs are uncertain.
  bool mind_risk() const { return tail_weight > 0 || !service.empty(); }

  struct Service {
    std::string variables;
    double level = 0;
  };

  // The share of the worst samples whose mean every result gives, and the weight of that mean in
  // what plans are for.
  double tail_share = 0.1;
  double tail_weight = 0;
  std::vector<Service> service;
};

// What a cost model learns from or is applied to: tasks and samples, over the same costs.
struct ProblemData {
  // Returns the tasks to train on. A method that does not sample tasks trains on the base task,
  // unless the samples mean nothing on it: a recorded decision, or a sample that lacks some costs,
  // only fits its own task.
  TaskSourcePtr TrainingTasks(bool samples_tasks) const {
    if (samples_tasks) return tasks;
    if (!tasks->own_tasks().empty() && (data.holds_decisions || !data.absent.empty()))
      return OwnTasksAlone(*tasks);
    return ListedTasks({tasks->listed().front()});
  }

  TaskSourcePtr tasks;
  Dataset data;
  // How the files were understood, for their user.
  Diagnostics notes;
  // The tasks' uncertain entries and recourse variables, or null if they have neither. It belongs
  // to the listed tasks, so any problem over the same tasks must carry it along.
  std::shared_ptr<const Uncertainty> uncertainty;
  // What each sample hands on to the next. With any, all tasks have the base task's shape.
  std::vector<CarriedAmount> carried;
  // What plans aim at beside the mean objective.
  Aims aims;
  // In a backtest, the parsed table of which `data` is the first period. Otherwise null.
  std::shared_ptr<const History> history;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_PROBLEM_DATA_H_
