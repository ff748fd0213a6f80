// The GNN layers that all the networks share.
#ifndef SOLVENT_TRAINER_MODELS_MESSAGE_PASSING_H_
#define SOLVENT_TRAINER_MODELS_MESSAGE_PASSING_H_

#include <cstdint>
#include <span>
#include <vector>

#include "ATen/core/Tensor.h"
#include "solvent/v1/graph_jobs.pb.h"
#include "trainer/models/parameter_shapes.h"

namespace solvent {

// Hands out parameters in the order of ParameterShapes.
class Layers {
 public:
  explicit Layers(std::span<const at::Tensor> parameters) : rest_(parameters) {}

  bool empty() const { return rest_.empty(); }
  const at::Tensor& Next();
  at::Tensor Linear(const at::Tensor& input);
  // Two linear layers with a ReLU between them.
  at::Tensor Encode(const at::Tensor& input) { return Linear(Linear(input).relu_()); }

 private:
  std::span<const at::Tensor> rest_;
};

// Rows that each belong to a group, as messages do to their nodes.
struct Grouping {
  at::Tensor group_of_row;
  // [groups, 1]: one over the number of its rows, or zero.
  at::Tensor inverse_sizes;
};

// [groups, width]. A group with no rows gets zeros.
at::Tensor Aggregate(const at::Tensor& rows, const Grouping& grouping, v1::Aggregation aggregation);

// The nodes at one end of some directed edges.
struct EdgeEnds {
  at::Tensor embeddings;
  Grouping edges;
};

// The next embeddings of `to`. `edges` holds an embedding for each edge.
at::Tensor PassMessages(v1::GnnLayer layer, v1::Aggregation aggregation, const EdgeEnds& from,
                        const at::Tensor& edges, const EdgeEnds& to, Layers& layers);

// Views of a flat vector.
std::vector<at::Tensor> SplitWeights(const at::Tensor& weights,
                                     const std::vector<ParameterShape>& shapes);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_MESSAGE_PASSING_H_
