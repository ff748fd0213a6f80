#ifndef SOLVENT_TRAINER_MODELS_GRAPH_NETWORK_H_
#define SOLVENT_TRAINER_MODELS_GRAPH_NETWORK_H_

#include <memory>
#include <span>
#include <vector>

#include "common/keyed_random.h"
#include "solvent/v1/stored_model.pb.h"
#include "trainer/files/graphs/attributed_graph.h"
#include "trainer/models/device.h"
#include "trainer/models/parameter_shapes.h"

namespace solvent {

// How many eigenpairs the matrix extension takes.
inline constexpr int kEigenpairs = 4;

using GraphBatch = std::span<const AttributedGraph* const>;

// A model of values or sets, as a function of weights that the caller holds.
class GraphNetwork {
 public:
  struct Tape;
  struct Pass {
    // For values, one for each graph, in units of the model's `value_scale`. For sets, a logit for
    // each node. For the matrix extension, each eigenpair's point over all the nodes, and then each
    // graph's weights.
    std::vector<double> outputs;
    std::shared_ptr<Tape> tape;
  };

  // `model` is valid, and outlives this. Its parameters are not read.
  GraphNetwork(const v1::StoredModel& model, Device device);

  // `randoms` has a stream for each graph, and is used for sets alone.
  Pass Forward(const DeviceVector& weights, GraphBatch graphs, std::span<KeyedRandom> randoms,
               bool differentiable) const;
  // Turns a gradient that is laid out like the pass's outputs into one over its weights.
  DeviceVector Backward(const Pass& pass, Doubles gradient) const;

 private:
  const v1::StoredModel& model_;
  const Device device_;
  const std::vector<ParameterShape> shapes_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_GRAPH_NETWORK_H_
