// Which tasks a job's samples are trained on.
#ifndef SOLVENT_TRAINER_TRAINING_TRAINING_TASKS_H_
#define SOLVENT_TRAINER_TRAINING_TRAINING_TASKS_H_

#include "trainer/training/workload.h"

namespace solvent {

// A recorded decision, or a sample that lacks costs, means nothing on another sample's task.
inline bool SamplesKeepTheirTasks(const Workload& workload) {
  return !workload.family.own.empty() &&
         (workload.data.holds_decisions || !workload.data.absent.empty());
}

// A sample's task under a method that draws none.
inline const TaskPtr& FixedTaskOf(const Workload& workload, int sample) {
  return SamplesKeepTheirTasks(workload) ? workload.family.own[sample] : workload.family.base();
}

inline bool TrainingTaskChanges(const Workload& workload) {
  return SamplesKeepTheirTasks(workload) || (workload.samples_tasks() && workload.family.varies());
}

// Whether each sample meets the same task in every epoch.
inline bool SamplesRepeatTheirTasks(const Workload& workload) {
  const TaskFamily& family = workload.family;
  return !workload.samples_tasks() ||
         (family.generate == nullptr && (!family.own.empty() || family.listed.size() == 1));
}

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TRAINING_TRAINING_TASKS_H_
