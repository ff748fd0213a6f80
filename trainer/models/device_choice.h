// Under --device auto, a network stays on the CPU where it is too small to gain from a GPU.
#ifndef SOLVENT_TRAINER_MODELS_DEVICE_CHOICE_H_
#define SOLVENT_TRAINER_MODELS_DEVICE_CHOICE_H_

#include "solvent/v1/stored_model.pb.h"
#include "trainer/models/device.h"

namespace solvent {

// Estimates the multiplications of a GNN's forward pass over one graph.
double GnnMultiplications(double nodes, double edges, double width, double layers);

// Estimates those of a network's forward pass over some samples, which have `tasks` different
// tasks of the size of `milp`.
double PassMultiplications(const v1::Network& network, bool features_per_cost, const v1::Milp& milp,
                           double samples, double tasks);

struct DeviceChoice {
  // Chooses the device for forward passes of this size.
  Device For(double multiplications) const;
  // Chooses the device for a stored model's predictions.
  Device For(const v1::StoredModel& model) const;

  // The best device that works, as ChooseDevice found it.
  Device available = Device::kCpu;
  // Whether the user left the choice to the trainer.
  bool automatic = true;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_DEVICE_CHOICE_H_
