#ifndef SOLVENT_TRAINER_MODELS_TASK_ENCODER_H_
#define SOLVENT_TRAINER_MODELS_TASK_ENCODER_H_

#include <cstdint>
#include <span>
#include <vector>

#include "trainer/graph/task_graph.h"
#include "trainer/models/gnn.h"
#include "trainer/models/graph_summary.h"
#include "trainer/models/transfer.h"
#include "trainer/tasks/task_source.h"

namespace solvent {

// The distinct tasks of some cases as one graph, on its way through the GNN.
class TaskEncoder {
 public:
  TaskEncoder(std::span<const Case> cases, const v1::GnnShape& shape);
  TaskEncoder(const TaskEncoder&) = delete;

  // Returns the arrays that have to be on the device. The `tensors` below begin with them,
  // uploaded.
  std::vector<HostArray> Arrays() const;

  // Returns an embedding for each variable. `parameters` are the GNN's.
  at::Tensor Embed(std::span<const at::Tensor> tensors,
                   std::span<const at::Tensor> parameters) const;
  // Turns a row for each variable into [tasks, costs, width]: the mean over the variables that each
  // cost prices.
  at::Tensor ByCost(std::span<const at::Tensor> tensors, at::Tensor rows, std::int64_t costs) const;
  // Turns a row for each task into a row for each case.
  at::Tensor ByCase(std::span<const at::Tensor> tensors, const at::Tensor& by_task) const;

 private:
  const BipartiteGraph& graph() const { return graphs_.graph; }
  GraphTensors GraphOn(std::span<const at::Tensor> tensors) const;
  bool EachVariableIsItsCost(std::int64_t costs) const;

  const v1::GnnShape& shape_;
  std::vector<std::int64_t> task_of_case_;
  const TaskGraphs graphs_;
  const GraphSummary summary_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_TASK_ENCODER_H_
