#include "trainer/models/task_encoder.h"

#include <string_view>

#include "ATen/TensorOperators.h"
#include "absl/container/flat_hash_map.h"
#include "trainer/models/gnn.h"

namespace solvent {

TaskEncoder::TaskEncoder(std::span<const Case> cases, const v1::GnnShape& shape)
    : shape_(shape), graphs_(shape.invariant_features()) {
  absl::flat_hash_map<const SharedTask*, std::int64_t> seen;
  for (const Case& one : cases) {
    const auto [entry, is_new] = seen.try_emplace(one.task.get(), graphs_.tasks);
    if (is_new) graphs_.Add(one.task->task());
    task_of_case_.push_back(entry->second);
  }
  const std::int64_t width = graph().counts.variable;
  absl::flat_hash_map<std::string_view, std::int64_t> kinds;
  variable_kinds_.reserve(graph().variables());
  for (std::int64_t j = 0; j < graph().variables(); ++j) {
    const auto row = std::span(graph().variable_features).subspan(j * width, width);
    const auto [kind, is_new] = kinds.try_emplace(
        {reinterpret_cast<const char*>(row.data()), row.size_bytes()}, kinds.size());
    if (is_new) kind_features_.insert(kind_features_.end(), row.begin(), row.end());
    variable_kinds_.push_back(kind->second);
  }
  variable_weights_ = InverseCounts(graph().edge_variables, graph().variables());
  constraint_weights_ = InverseCounts(graph().edge_constraints, graph().constraints());
}

std::vector<HostArray> TaskEncoder::Arrays() const {
  return {task_of_case_,
          kind_features_,
          graph().edge_variables,
          variable_weights_,
          graph().constraint_features,
          graph().edge_constraints,
          constraint_weights_,
          graph().edge_features,
          variable_kinds_,
          graphs_.link_variables,
          graphs_.link_costs,
          graphs_.link_weights};
}

at::Tensor TaskEncoder::EmbedCosts(std::span<const at::Tensor> tensors,
                                   std::span<const at::Tensor> gnn_parameters,
                                   std::int64_t costs) const {
  auto next = tensors.begin() + 1;
  const auto take_rows = [&](std::int64_t width) {
    const at::Tensor& flat = *next++;
    return flat.view({flat.numel() / width, width});
  };
  const GraphTensors on_device{
      .variables = {take_rows(graph().counts.variable), {*next++, take_rows(1)}},
      .constraints = {take_rows(graph().counts.constraint), {*next++, take_rows(1)}},
      .edge_features = take_rows(graph().counts.edge),
      .variable_kinds = *next++};
  const at::Tensor& link_variables = *next++;
  const at::Tensor& link_costs = *next++;
  const at::Tensor link_weights = take_rows(1);

  at::Tensor embeddings = EmbedVariables(shape_, on_device, gnn_parameters);
  if (!EachVariableIsItsCost(costs)) {
    embeddings =
        embeddings.new_zeros({graphs_.tasks * costs, embeddings.size(1)})
            .index_add_(0, link_costs, embeddings.index_select(0, link_variables) * link_weights);
  }
  return embeddings.view({graphs_.tasks, costs, -1});
}

at::Tensor TaskEncoder::ByCase(std::span<const at::Tensor> tensors,
                               const at::Tensor& by_task) const {
  return graphs_.tasks == task_of_case_.size() ? by_task : by_task.index_select(0, tensors.front());
}

bool TaskEncoder::EachVariableIsItsCost(std::int64_t costs) const {
  return graph().variables() == graphs_.tasks * costs &&
         graphs_.link_costs.size() == graph().variables() &&
         graphs_.link_costs == graphs_.link_variables;
}

}  // namespace solvent
