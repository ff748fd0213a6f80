// Linear or two-layer heads, with or without a GNN over the task.
#ifndef SOLVENT_TRAINER_MODELS_NETWORK_H_
#define SOLVENT_TRAINER_MODELS_NETWORK_H_

#include <memory>

#include "absl/status/status.h"
#include "solvent/v1/stored_model.pb.h"
#include "trainer/models/cost_model.h"

namespace solvent {

inline constexpr int kMostHiddenUnits = 4096;

// The predictions that a network's outputs are added to, and the share of those that is added.
struct NetworkStart {
  // It is null for a network by itself.
  std::shared_ptr<const CostModel> model;
  double share = 1;
};

// `network` must be valid, and must outlive the result.
std::unique_ptr<DifferentiableModel> MakeNetwork(const v1::Network& network, Device device,
                                                 NetworkStart start = {});

absl::Status CheckLayerChoice(v1::GnnLayer layer, v1::Aggregation aggregation);
absl::Status CheckNetwork(const v1::Network& network, const v1::Inputs& inputs,
                          bool needs_second_head = false);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_NETWORK_H_
