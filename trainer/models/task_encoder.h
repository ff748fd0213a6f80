#ifndef SOLVENT_TRAINER_MODELS_TASK_ENCODER_H_
#define SOLVENT_TRAINER_MODELS_TASK_ENCODER_H_

#include <cstdint>
#include <span>
#include <vector>

#include "trainer/graph/task_graph.h"
#include "trainer/models/network.h"
#include "trainer/models/transfer.h"

namespace solvent {

// The distinct tasks of some cases as one graph, on its way through the GNN.
class TaskEncoder {
 public:
  TaskEncoder(std::span<const Case> cases, const v1::GnnShape& shape);

  // What has to be on the device. The `tensors` below begin with these, uploaded.
  std::vector<HostArray> Arrays() const;

  // [tasks, costs, embedding size]: the mean embedding of the variables that each cost prices.
  at::Tensor EmbedCosts(std::span<const at::Tensor> tensors,
                        std::span<const at::Tensor> gnn_parameters, std::int64_t costs) const;
  // From a row for each task to a row for each case.
  at::Tensor ByCase(std::span<const at::Tensor> tensors, const at::Tensor& by_task) const;

 private:
  const BipartiteGraph& graph() const { return graphs_.graph; }
  bool EachVariableIsItsCost(std::int64_t costs) const;

  const v1::GnnShape& shape_;
  TaskGraphs graphs_;
  std::vector<std::int64_t> task_of_case_;
  std::vector<float> kind_features_;
  std::vector<std::int64_t> variable_kinds_;
  std::vector<float> variable_weights_;
  std::vector<float> constraint_weights_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_TASK_ENCODER_H_
