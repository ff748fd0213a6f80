#ifndef SOLVENT_TRAINER_MODELS_GNN_H_
#define SOLVENT_TRAINER_MODELS_GNN_H_

#include <span>

#include "ATen/core/Tensor.h"

namespace solvent {

// One side of a bipartite graph, on a device.
struct NodeTensors {
  // [nodes, features].
  at::Tensor features;
  // Each edge's node on this side.
  at::Tensor edge_ends;
  // [nodes, 1]: one over the node's degree, or zero.
  at::Tensor inverse_degrees;
};

struct GraphTensors {
  NodeTensors variables;
  NodeTensors constraints;
  // [edges, features].
  at::Tensor edge_features;
  // Most variables have the same features, so `variables.features` has one row for each kind, and
  // this gives each variable's row.
  at::Tensor variable_kinds;
};

// The variables' embeddings, each of unit length. `parameters` are the GNN's, in the order of
// ParameterShapes.
//
// Two-layer encoders embed the nodes, and in each layer the edges. A layer passes messages to the
// constraints and then to the variables: a node takes the mean of relu(neighbour + edge), merges it
// linearly with its own embedding, and is normalized. A ReLU stands between layers.
at::Tensor EmbedVariables(const GraphTensors& graph, std::span<const at::Tensor> parameters);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_GNN_H_
