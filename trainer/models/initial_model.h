#ifndef SOLVENT_TRAINER_MODELS_INITIAL_MODEL_H_
#define SOLVENT_TRAINER_MODELS_INITIAL_MODEL_H_

#include <cstdint>

#include "solvent/v1/stored_model.pb.h"
#include "trainer/samples/problem_data.h"

namespace solvent {

// The model that a job, or one of its candidates, is to train.
struct ModelSettings {
  // The heads, the link, the hidden layer and the shape of the GNN.
  v1::NetworkSpec network;
  // Whether the model has that GNN.
  bool sees_task = false;
  // Whether features are standardized, and outputs scaled to the costs.
  bool rescales = true;
  // It keys the first weights.
  std::uint64_t seed = 0;
};

// Returns a network that rescales nothing, and has no parameters yet.
v1::Network Architecture(const ModelSettings& settings, const Dataset& data);

// Returns a model with the problem's inputs, and nothing else.
v1::StoredModel EmptyModel(const ProblemData& problem, bool shared_head);

// Returns the model before training. That is `earlier`, which must have a network, less its
// forecast. If it is null, it is a new network whose preprocessing is fitted to the training
// samples.
v1::StoredModel InitialModel(const ModelSettings& settings, const ProblemData& problem,
                             const v1::StoredModel* earlier = nullptr);

// Returns a corrected policy that as yet changes nothing. It has no forecast and no mixture.
v1::StoredModel InitialCorrection(const ModelSettings& settings, const ProblemData& problem);

// Returns a network that tunes scenarios, and as yet changes nothing.
v1::Network InitialTuning(const ModelSettings& settings, const Dataset& data);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_INITIAL_MODEL_H_
