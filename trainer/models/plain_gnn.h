#ifndef SOLVENT_TRAINER_MODELS_PLAIN_GNN_H_
#define SOLVENT_TRAINER_MODELS_PLAIN_GNN_H_

#include <cstdint>
#include <span>
#include <vector>

#include "solvent/v1/stored_model.pb.h"
#include "trainer/graph/task_graph.h"
#include "trainer/models/graph_summary.h"
#include "trainer/models/plain_layers.h"

namespace solvent {

// What EmbedVariables computes for the default GNN, as plain loops on the CPU. At this width,
// LibTorch spends more on dispatch and temporaries than on arithmetic.
class PlainGnn {
 public:
  static bool Supports(const v1::GnnShape& shape);

  // Runs the forward pass. `weights` are the GNN's alone. The arguments must outlive this.
  PlainGnn(const v1::GnnShape& shape, const BipartiteGraph& graph, const GraphSummary& summary,
           std::span<const float> weights);

  const plain::Rows& embeddings() const { return layers_.back().variables.output; }
  // Adds to the gradient of the weights what follows from that of the embeddings.
  void Backward(plain::Rows slopes, std::span<float> gradient) const;

 private:
  // One side of the graph.
  struct Side {
    std::span<const std::int64_t> node_of_edge;
    // What a node's sum of messages is multiplied by.
    std::vector<float> shares;
  };

  // The messages to one side, and its next embeddings.
  struct Merge {
    plain::Linear linear;
    plain::Rows received;
    plain::Rows output;
    std::vector<float> inverse_lengths;
  };

  struct Layer {
    plain::Rows variable_inputs;
    plain::Rows constraint_inputs;
    plain::Encoding edges;
    Merge constraints;
    Merge variables;
  };

  // Embeddings, or the slopes of the loss in them, on the way from one side to the other.
  template <typename Rows>
  struct Route {
    Rows& from;
    Rows& edges;
    Rows& to;
  };

  static Merge PassMessages(const plain::Linear& linear, const Side& from, const Side& to,
                            const Route<const plain::Rows>& inputs);
  // Adds to `slopes.from` and `slopes.edges`, and takes `slopes.to` from the merge's output back to
  // its input.
  static void PassSlopes(const Merge& merge, const Side& from, const Side& to,
                         const Route<const plain::Rows>& inputs, const Route<plain::Rows>& slopes,
                         std::span<float> gradient);

  Side variables_;
  Side constraints_;
  std::span<const std::int64_t> variable_kinds_;
  plain::Encoding kind_encoding_;
  plain::Encoding constraint_encoding_;
  std::vector<Layer> layers_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_PLAIN_GNN_H_
