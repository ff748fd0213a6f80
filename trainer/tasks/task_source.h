// Where the task of each sample comes from.
#ifndef SOLVENT_TRAINER_TASKS_TASK_SOURCE_H_
#define SOLVENT_TRAINER_TASKS_TASK_SOURCE_H_

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "common/keyed_random.h"
#include "common/shared_task.h"

namespace solvent {

// A sample of the data, to be decided on a task.
struct Case {
  int sample = 0;
  TaskPtr task;
};

struct NamedTask {
  // The name is for messages. It is usually that of a model file.
  std::string name;
  TaskPtr task;
};

// Gives each sample its task. All the tasks of one source are over the same costs, and the same
// random stream always gives the same task. Thread-safe.
class TaskSource {
 public:
  virtual ~TaskSource() = default;

  // The tasks that were given outright, of which the first is the base task. Only these are sure to
  // have names for their variables.
  const std::vector<NamedTask>& listed() const { return listed_; }
  const TaskPtr& base() const { return listed_.front().task; }

  virtual absl::StatusOr<TaskPtr> ForTraining(int sample, KeyedRandom random) const {
    return ForScoring(sample, random);
  }
  // The task on which a sample is validated, tested or decided.
  virtual absl::StatusOr<TaskPtr> ForScoring(int sample, KeyedRandom random) const = 0;

  // Whether there is any task but the base task.
  virtual bool varies() const { return true; }
  // Whether ForTraining builds a new task at each call, so that no solve of it can be reused.
  virtual bool draws() const { return false; }
  // Whether ForTraining gives a sample the same task in every epoch.
  virtual bool repeats() const { return false; }

  // The tasks that any sample may meet, if they are a finite list. Otherwise this is empty.
  virtual std::span<const NamedTask> common_tasks() const { return {}; }
  // One task for each sample, if each has its own. Otherwise this is empty.
  virtual std::span<const TaskPtr> own_tasks() const { return {}; }
  // The listed task that has the same variables as a sample's own task, or else the base task.
  virtual const NamedTask& OriginOf(int /*sample*/) const { return listed_.front(); }

  // How many tasks beside the base task all test samples are scored on, in a job that asks for
  // `draws` drawn ones.
  virtual int TestTaskCount(int /*draws*/) const { return 0; }
  // One of those tasks. They depend on the seed alone, so that all methods meet the same ones.
  virtual absl::StatusOr<NamedTask> TestTask(int index, std::uint64_t /*seed*/) const {
    return listed_[index + 1];
  }

  // Names a case's task for a message. `sample_name` says where a user finds the case's sample.
  std::string NameOf(const Case& where, const std::string& sample_name) const;

 protected:
  TaskSource(std::vector<NamedTask> listed, std::string drawn_name)
      : listed_(std::move(listed)), drawn_name_(std::move(drawn_name)) {}

 private:
  const std::vector<NamedTask> listed_;
  const std::string drawn_name_;
};

using TaskSourcePtr = std::shared_ptr<const TaskSource>;

// Builds a new task from a random stream.
using TaskGenerator = std::function<absl::StatusOr<v1::Task>(KeyedRandom&)>;
// Builds a new task around `task`, which has the variables and rows of the listed task `origin`.
using TaskPerturber =
    std::function<absl::StatusOr<v1::Task>(const v1::Task& task, int origin, KeyedRandom&)>;

// The task of each sample, and the index of the listed task that it was made from.
struct SampleTasks {
  std::vector<TaskPtr> tasks;
  std::vector<int> origins;
};

// Each sample meets any of the tasks, with equal chance. With one task, that is a fixed task.
TaskSourcePtr ListedTasks(std::vector<NamedTask> listed);
// Each sample meets a new task every time. Messages call such a task `drawn_name`.
TaskSourcePtr DrawnTasks(std::vector<NamedTask> listed, TaskGenerator generate,
                         std::string drawn_name);
// Each sample is scored on its own task. It is trained on that too, or on new tasks around it if
// `perturb` is set.
TaskSourcePtr OwnTasks(std::vector<NamedTask> listed, SampleTasks own,
                       TaskPerturber perturb = nullptr, std::string drawn_name = "");
// Each sample has the task that `source` scores it on, which must have own tasks, and no other.
TaskSourcePtr OwnTasksAlone(const TaskSource& source);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TASKS_TASK_SOURCE_H_
