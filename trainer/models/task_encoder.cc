#include "trainer/models/task_encoder.h"

#include "ATen/TensorOperators.h"
#include "absl/container/flat_hash_map.h"

namespace solvent {
namespace {

// Places in TaskEncoder::Arrays.
constexpr int kTaskOfCase = 0;
constexpr int kLinkVariables = 1;
constexpr int kLinkCosts = 2;
constexpr int kLinkWeights = 3;
constexpr int kGraph = 4;

TaskGraphs JoinDistinctTasks(std::span<const Case> cases, bool invariant,
                             std::vector<std::int64_t>& task_of_case) {
  TaskGraphs graphs(invariant);
  absl::flat_hash_map<const SharedTask*, std::int64_t> seen;
  for (const Case& one : cases) {
    const auto [entry, is_new] = seen.try_emplace(one.task.get(), graphs.tasks);
    if (is_new) graphs.Add(one.task->task());
    task_of_case.push_back(entry->second);
  }
  return graphs;
}

}  // namespace

TaskEncoder::TaskEncoder(std::span<const Case> cases, const v1::GnnShape& shape)
    : shape_(shape),

      graphs_(JoinDistinctTasks(cases, shape.invariant_features(), task_of_case_)),
      summary_(graphs_.graph) {}

std::vector<HostArray> TaskEncoder::Arrays() const {
  return {task_of_case_,
          graphs_.link_variables,
          graphs_.link_costs,
          graphs_.link_weights,
          summary_.kind_features,
          graph().edge_variables,
          summary_.variable_inverse_degrees,
          graph().constraint_features,
          graph().edge_constraints,
          summary_.constraint_inverse_degrees,
          graph().edge_features,
          summary_.variable_kinds};
}

GraphTensors TaskEncoder::GraphOn(std::span<const at::Tensor> tensors) const {
  auto next = tensors.begin() + kGraph;
  const auto take_rows = [&](std::int64_t width) {
    const at::Tensor& flat = *next++;
    return flat.view({flat.numel() / width, width});
  };
  return {.variables = {take_rows(graph().counts.variable), {*next++, take_rows(1)}},
          .constraints = {take_rows(graph().counts.constraint), {*next++, take_rows(1)}},
          .edge_features = take_rows(graph().counts.edge),
          .variable_kinds = *next++};
}

at::Tensor TaskEncoder::Embed(std::span<const at::Tensor> tensors,
                              std::span<const at::Tensor> parameters) const {
  return EmbedVariables(shape_, GraphOn(tensors), parameters);
}

at::Tensor TaskEncoder::ByCost(std::span<const at::Tensor> tensors, at::Tensor rows,
                               std::int64_t costs) const {
  if (!EachVariableIsItsCost(costs)) {
    rows = rows.new_zeros({graphs_.tasks * costs, rows.size(1)})
               .index_add_(0, tensors[kLinkCosts],
                           rows.index_select(0, tensors[kLinkVariables]) *
                               tensors[kLinkWeights].unsqueeze(1));
  }
  return rows.view({graphs_.tasks, costs, -1});
}

at::Tensor TaskEncoder::ByCase(std::span<const at::Tensor> tensors,
                               const at::Tensor& by_task) const {
  return graphs_.tasks == task_of_case_.size() ? by_task
                                               : by_task.index_select(0, tensors[kTaskOfCase]);
}

bool TaskEncoder::EachVariableIsItsCost(std::int64_t costs) const {
  return graph().variables() == graphs_.tasks * costs &&
         graphs_.link_costs.size() == graph().variables() &&
         graphs_.link_costs == graphs_.link_variables;
}

}  // namespace solvent
