#include "trainer/tasks/task_source.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "common/status_macros.h"

namespace solvent {
namespace {

class ListedSource : public TaskSource {
 public:
  explicit ListedSource(std::vector<NamedTask> listed) : TaskSource(std::move(listed), "") {}

  absl::StatusOr<TaskPtr> ForScoring(int /*sample*/, KeyedRandom random) const override {
    return listed()[random.Index(static_cast<int>(listed().size()))].task;
  }
  bool varies() const override { return listed().size() > 1; }
  bool repeats() const override { return !varies(); }
  std::span<const NamedTask> common_tasks() const override { return listed(); }
  int TestTaskCount(int /*draws*/) const override { return static_cast<int>(listed().size()) - 1; }
};

class DrawnSource : public TaskSource {
 public:
  DrawnSource(std::vector<NamedTask> listed, TaskGenerator generate, std::string drawn_name)
      : TaskSource(std::move(listed), std::move(drawn_name)), generate_(std::move(generate)) {}

  absl::StatusOr<TaskPtr> ForScoring(int /*sample*/, KeyedRandom random) const override {
    SOLVENT_ASSIGN_OR_RETURN(v1::Task task, generate_(random));
    return Share(std::move(task));
  }
  bool draws() const override { return true; }
  int TestTaskCount(int draws) const override { return draws; }
  absl::StatusOr<NamedTask> TestTask(int index, std::uint64_t seed) const override {
    SOLVENT_ASSIGN_OR_RETURN(TaskPtr task,
                             ForScoring(0, KeyedRandom(seed, Purpose::kTestTask, 0, index)));
    return NamedTask{absl::StrCat("test task ", index + 1), std::move(task)};
  }

 private:
  const TaskGenerator generate_;
};

class OwnSource : public TaskSource {
 public:
  OwnSource(std::vector<NamedTask> listed, SampleTasks own, TaskPerturber perturb,
            std::string drawn_name)
      : TaskSource(std::move(listed), std::move(drawn_name)),
        own_(std::move(own)),
        perturb_(std::move(perturb)) {}

  absl::StatusOr<TaskPtr> ForTraining(int sample, KeyedRandom random) const override {
    if (!draws()) return own_.tasks[sample];
    SOLVENT_ASSIGN_OR_RETURN(v1::Task task,
                             perturb_(own_.tasks[sample]->task(), own_.origins[sample], random));
    return Share(std::move(task));
  }
  absl::StatusOr<TaskPtr> ForScoring(int sample, KeyedRandom /*random*/) const override {
    return own_.tasks[sample];
  }
  bool draws() const override { return perturb_ != nullptr; }
  bool repeats() const override { return !draws(); }
  std::span<const TaskPtr> own_tasks() const override { return own_.tasks; }
  const NamedTask& OriginOf(int sample) const override { return listed()[own_.origins[sample]]; }

 private:
  const SampleTasks own_;
  const TaskPerturber perturb_;
};

}  // namespace

std::string TaskSource::NameOf(const Case& where, const std::string& sample_name) const {
  const auto found = std::ranges::find(listed_, where.task, &NamedTask::task);
  if (found != listed_.end()) return found->name;
  if (own_tasks().empty() || own_tasks()[where.sample] != where.task) return drawn_name_;
  return absl::StrCat(OriginOf(where.sample).name, " with the entries of ", sample_name);
}

TaskSourcePtr ListedTasks(std::vector<NamedTask> listed) {
  return std::make_shared<ListedSource>(std::move(listed));
}

TaskSourcePtr DrawnTasks(std::vector<NamedTask> listed, TaskGenerator generate,
                         std::string drawn_name) {
  return std::make_shared<DrawnSource>(std::move(listed), std::move(generate),
                                       std::move(drawn_name));
}

TaskSourcePtr OwnTasks(std::vector<NamedTask> listed, SampleTasks own, TaskPerturber perturb,
                       std::string drawn_name) {
  return std::make_shared<OwnSource>(std::move(listed), std::move(own), std::move(perturb),
                                     std::move(drawn_name));
}

TaskSourcePtr OwnTasksAlone(const TaskSource& source) {
  SampleTasks own{.tasks = {source.own_tasks().begin(), source.own_tasks().end()}};
  own.origins.reserve(own.tasks.size());
  for (int sample = 0; sample < own.tasks.size(); ++sample)
    own.origins.push_back(static_cast<int>(&source.OriginOf(sample) - source.listed().data()));
  return OwnTasks(source.listed(), std::move(own));
}

}  // namespace solvent
