#include <algorithm>
#include <numeric>

#include "common/validation.h"
#include "trainer/tasks/built_in/families.h"
#include "trainer/tasks/built_in/task_builder.h"

namespace solvent {
namespace {

std::vector<double> DrawWeights(const v1::Knapsack& spec, KeyedRandom& random) {
  std::vector<double> weights(spec.items());
  for (double& weight : weights)
    weight = random.Normal(spec.weights().mean(), spec.weights().stddev());
  return weights;
}

v1::Task BuildTask(Doubles weights, const std::vector<int>& items, double relative_capacity) {
  const int count = static_cast<int>(items.size());
  v1::Task task = NewTask(static_cast<int>(weights.size()), count, count);
  task.mutable_milp()->set_sense(v1::SENSE_MAXIMIZE);
  std::vector<Term> row;
  row.reserve(items.size());
  double total = 0;
  for (const int item : items) {
    row.push_back({AddPricedVariable(1, /*integer=*/true, {item, 1}, task), weights[item]});
    total += weights[item];
  }
  AddConstraint(-kInfinity, row, relative_capacity * total, *task.mutable_milp());
  return task;
}

absl::Status Complete(v1::Knapsack& spec) {
  if (!spec.has_items()) spec.set_items(40);
  if (!spec.has_weights()) *spec.mutable_weights() = MakeNormal(1, 0.75);
  if (!spec.has_relative_capacity()) spec.set_relative_capacity(0.5);
  SOLVENT_RETURN_IF_ERROR(CheckRange("items", spec.items(), 1, 100'000));
  SOLVENT_RETURN_IF_ERROR(CheckNormal("weights", spec.weights()));
  SOLVENT_RETURN_IF_ERROR(CheckRange("relative_capacity", spec.relative_capacity(), 0, 1));
  const v1::Uniform& range = spec.task_relative_capacity();
  SOLVENT_RETURN_IF_ERROR(CheckRange("task_relative_capacity.low", range.low(), 0, 1));
  SOLVENT_RETURN_IF_ERROR(CheckRange("task_relative_capacity.high", range.high(), range.low(), 1));
  if (!spec.has_task_items() && !spec.has_most_task_items()) return absl::OkStatus();
  SOLVENT_RETURN_IF_ERROR(CheckRange("task_items", spec.task_items(), 1, spec.items()));
  if (!spec.has_most_task_items()) return absl::OkStatus();
  return CheckRange("most_task_items", spec.most_task_items(), spec.task_items(), spec.items());
}

}  // namespace

absl::StatusOr<TaskFamily> MakeKnapsack(v1::Knapsack& spec, const FamilyOptions& options) {
  SOLVENT_RETURN_IF_ERROR(Complete(spec));
  SOLVENT_RETURN_IF_ERROR(CheckNonzeros(spec.items(), options.max_nonzeros));
  KeyedRandom base_random(options.seed, Purpose::kBaseTask);
  const std::vector<double> weights = DrawWeights(spec, base_random);
  std::vector<int> all(spec.items());
  std::iota(all.begin(), all.end(), 0);
  std::vector<std::string> names;
  names.reserve(all.size());
  for (const int item : all) names.push_back(absl::StrCat("item", item));

  TaskFamily family = FamilyOf(BuildTask(weights, all, spec.relative_capacity()), names, names);
  if (!spec.vary_weights() && !spec.has_task_relative_capacity() && !spec.has_task_items()) {
    return family;
  }
  family.generate = [spec, weights, all](KeyedRandom& random) {
    std::vector<int> items = all;
    if (spec.has_task_items()) {
      items = random.Permutation(spec.items());
      const int sizes = spec.most_task_items() - spec.task_items() + 1;
      items.resize(spec.task_items() + (sizes > 1 ? random.Index(sizes) : 0));
      std::ranges::sort(items);
    }
    const v1::Uniform& range = spec.task_relative_capacity();
    const double capacity = spec.has_task_relative_capacity()
                                ? random.Uniform(range.low(), range.high())
                                : spec.relative_capacity();
    return BuildTask(spec.vary_weights() ? DrawWeights(spec, random) : weights, items, capacity);
  };
  return family;
}

}  // namespace solvent
