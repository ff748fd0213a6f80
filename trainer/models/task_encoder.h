#ifndef SOLVENT_TRAINER_MODELS_TASK_ENCODER_H_
#define SOLVENT_TRAINER_MODELS_TASK_ENCODER_H_

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "trainer/graph/task_graph.h"
#include "trainer/models/gnn.h"
#include "trainer/models/graph_summary.h"
#include "trainer/models/plain_gnn.h"
#include "trainer/models/transfer.h"
#include "trainer/tasks/task_source.h"

namespace solvent {

// The distinct tasks of some cases as one graph, on its way through the GNN.
class TaskEncoder {
 public:
  TaskEncoder(std::span<const Case> cases, const v1::GnnShape& shape, Device device);
  TaskEncoder(const TaskEncoder&) = delete;

  // Returns the arrays that have to be on the device. The `tensors` below begin with them,
  // uploaded.
  std::vector<HostArray> Arrays() const;

  // Returns an embedding for each variable. `weights` are the GNN's, flat. This must outlive the
  // result.
  at::Tensor Embed(std::span<const at::Tensor> tensors, const at::Tensor& weights,
                   const std::vector<ParameterShape>& shapes);
  // Turns a row for each variable into [tasks, costs, width]: the mean over the variables that each
  // cost prices.
  at::Tensor ByCost(std::span<const at::Tensor> tensors, at::Tensor rows, std::int64_t costs) const;
  // Turns a row for each task into a row for each case.
  at::Tensor ByCase(std::span<const at::Tensor> tensors, const at::Tensor& by_task) const;

  // If the GNN ran outside LibTorch, this is the leaf at which autograd stops. It is otherwise
  // undefined.
  const at::Tensor& leaf() const { return leaf_; }
  // Goes on from the leaf's gradient, and adds to that of the GNN's weights.
  void FinishBackward(const at::Tensor& leaf_gradient, std::span<float> gradient) const;

 private:
  const BipartiteGraph& graph() const { return graphs_.graph; }
  at::Tensor EmbedPlainly(const at::Tensor& weights);
  GraphTensors GraphOn(std::span<const at::Tensor> tensors) const;
  bool EachVariableIsItsCost(std::int64_t costs) const;

  const v1::GnnShape& shape_;
  const bool is_plain_;
  std::vector<std::int64_t> task_of_case_;
  const TaskGraphs graphs_;
  const GraphSummary summary_;
  std::optional<PlainGnn> plain_;
  at::Tensor leaf_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_TASK_ENCODER_H_
