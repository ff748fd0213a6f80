// Under --device auto, a network stays on the CPU where it is too small to gain from a GPU.
#ifndef SOLVENT_TRAINER_JOBS_DEVICE_CHOICE_H_
#define SOLVENT_TRAINER_JOBS_DEVICE_CHOICE_H_

#include "solvent/v1/stored_model.pb.h"
#include "trainer/graph_jobs/graph_workload.h"
#include "trainer/models/device.h"
#include "trainer/training/workload.h"

namespace solvent {

struct DeviceChoice {
  // For a job, by the largest network that it may train.
  Device For(const Workload& workload) const;
  Device For(const GraphWorkload& workload) const;
  // For predictions.
  Device For(const v1::StoredModel& model) const;

  // What ChooseDevice gave.
  Device available = Device::kCpu;
  // Whether the user left the choice to us.
  bool automatic = true;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_JOBS_DEVICE_CHOICE_H_
