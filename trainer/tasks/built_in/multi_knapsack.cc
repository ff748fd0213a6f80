#include "common/validation.h"
#include "trainer/tasks/built_in/families.h"
#include "trainer/tasks/built_in/task_builder.h"

namespace solvent {
namespace {

// A row for each dimension.
using Weights = std::vector<std::vector<Term>>;

Weights DrawWeights(const v1::MultiKnapsack& spec, KeyedRandom& random) {
  Weights weights(spec.dimensions());
  for (std::vector<Term>& row : weights) {
    row.reserve(spec.items());
    for (int item = 0; item < spec.items(); ++item)
      row.push_back({item, Draw(spec.weights(), random)});
  }
  return weights;
}

v1::Task BuildTask(const Weights& weights, Doubles relative_capacities) {
  const int items = static_cast<int>(weights[0].size());
  v1::Task task = NewTask(items, items, items * static_cast<int>(weights.size()));
  task.mutable_milp()->set_sense(v1::SENSE_MAXIMIZE);
  for (int item = 0; item < items; ++item) AddPricedVariable(1, /*integer=*/true, {item, 1}, task);
  for (int row = 0; row < weights.size(); ++row) {
    double total = 0;
    for (const Term& term : weights[row]) total += term.value;
    AddConstraint(-kInfinity, weights[row], relative_capacities[row] * total, *task.mutable_milp());
  }
  return task;
}

absl::Status Complete(v1::MultiKnapsack& spec) {
  if (!spec.has_items()) spec.set_items(32);
  if (!spec.has_dimensions()) spec.set_dimensions(3);
  if (!spec.has_weights()) {
    spec.mutable_weights()->set_low(3);
    spec.mutable_weights()->set_high(8);
  }
  if (!spec.has_relative_capacity()) spec.set_relative_capacity(0.5);
  SOLVENT_RETURN_IF_ERROR(CheckRange("items", spec.items(), 1, 10'000));
  SOLVENT_RETURN_IF_ERROR(CheckRange("dimensions", spec.dimensions(), 1, 1000));
  SOLVENT_RETURN_IF_ERROR(CheckUniform("weights", spec.weights(), 1e9));
  SOLVENT_RETURN_IF_ERROR(CheckRange("relative_capacity", spec.relative_capacity(), 0, 1));
  return CheckUniform("task_relative_capacity", spec.task_relative_capacity(), 1);
}

}  // namespace

absl::StatusOr<TaskFamily> MakeMultiKnapsack(v1::MultiKnapsack& spec,
                                             const FamilyOptions& options) {
  SOLVENT_RETURN_IF_ERROR(Complete(spec));
  SOLVENT_RETURN_IF_ERROR(CheckNonzeros(spec.items() * spec.dimensions(), options.max_nonzeros));
  KeyedRandom base_random(options.seed, Purpose::kBaseTask);
  const Weights weights = DrawWeights(spec, base_random);
  const std::vector<double> base_capacities(spec.dimensions(), spec.relative_capacity());
  const std::vector<std::string> names = NumberedNames("item", spec.items());

  TaskFamily family = FamilyOf(BuildTask(weights, base_capacities), names, names);
  if (!spec.vary_weights() && !spec.has_task_relative_capacity()) return family;
  family.generate = [spec, weights, base_capacities](KeyedRandom& random) {
    std::vector<double> capacities = base_capacities;
    if (spec.has_task_relative_capacity()) {
      for (double& capacity : capacities) capacity = Draw(spec.task_relative_capacity(), random);
    }
    return BuildTask(spec.vary_weights() ? DrawWeights(spec, random) : weights, capacities);
  };
  return family;
}

}  // namespace solvent
