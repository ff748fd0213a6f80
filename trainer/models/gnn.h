#ifndef SOLVENT_TRAINER_MODELS_GNN_H_
#define SOLVENT_TRAINER_MODELS_GNN_H_

#include <span>

#include "trainer/models/message_passing.h"

namespace solvent {

// One side of a bipartite graph, on a device.
struct NodeTensors {
  // [nodes, features].
  at::Tensor features;
  // Each edge's node on this side.
  Grouping edges;
};

struct GraphTensors {
  NodeTensors variables;
  NodeTensors constraints;
  // [edges, features].
  at::Tensor edge_features;
  // Each variable's row of `variables.features`.
  at::Tensor variable_kinds;
};

// The variables' embeddings. `parameters` are the GNN's, in the order of ParameterShapes.
//
// Two-layer encoders embed the nodes, and in each layer the edges. A layer passes messages to the
// constraints and then to the variables. A ReLU stands between layers.
at::Tensor EmbedVariables(const v1::GnnShape& shape, const GraphTensors& graph,
                          std::span<const at::Tensor> parameters);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_GNN_H_
