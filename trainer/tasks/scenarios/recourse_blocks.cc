#include "trainer/tasks/scenarios/recourse_blocks.h"

#include "common/disjoint_sets.h"
#include "common/quadratic.h"

namespace solvent {

bool DependsOnOutcome(const v1::Milp& milp, const Stages& stages, int row) {
  bool depends = stages.is_uncertain_row[row];
  ForEachEntry(milp.matrix(), row, [&](int j, double) { depends |= stages.is_recourse[j]; });
  return depends;
}

std::vector<RecourseBlock> FindBlocks(const v1::Task& task, const Stages& stages) {
  const v1::Milp& milp = task.milp();
  const int costs = task.cost_map().cost_count();
  // The variables come first, then the rows, and then the costs.
  const int first_row = VariableCount(milp);
  const int first_cost = first_row + RowCount(milp);
  DisjointSets sets(first_cost + costs);
  for (int row = 0; row < RowCount(milp); ++row) {
    ForEachEntry(milp.matrix(), row, [&](int j, double) {
      if (stages.is_recourse[j]) sets.Join(j, first_row + row);
    });
  }
  ForEachProduct(milp, [&](int i, int j, double) {
    if (stages.is_recourse[i] && stages.is_recourse[j]) sets.Join(i, j);
  });
  const v1::SparseMatrix& multipliers = task.cost_map().multipliers();
  for (const int j : stages.recourse) {
    if (j + 1 < multipliers.row_starts_size())
      ForEachEntry(multipliers, j, [&](int k, double) { sets.Join(j, first_cost + k); });
  }
  int entry = first_cost + costs - static_cast<int>(stages.places.size());
  for (const std::optional<Place>& place : stages.places) {
    if (place && place->row >= 0) sets.Join(entry, first_row + place->row);
    if (place && place->twin_row >= 0) sets.Join(entry, first_row + place->twin_row);
    if (place && place->variable >= 0 && stages.is_recourse[place->variable])
      sets.Join(entry, place->variable);
    ++entry;
  }

  std::vector<RecourseBlock> blocks;
  std::vector<int> block_of_set(first_cost + costs, -1);
  const auto block_of = [&](int member) -> RecourseBlock& {
    int& block = block_of_set[sets.Find(member)];
    if (block >= 0) return blocks[block];
    block = static_cast<int>(blocks.size());
    return blocks.emplace_back();
  };
  for (const int j : stages.recourse) block_of(j).variables.push_back(j);
  for (int row = 0; row < RowCount(milp); ++row) {
    if (DependsOnOutcome(milp, stages, row)) block_of(first_row + row).rows.push_back(row);
  }
  for (int k = 0; k < costs; ++k) block_of(first_cost + k).costs.push_back(k);
  int product = 0;
  ForEachProduct(milp, [&](int i, int j, double) {
    if (stages.is_recourse[i] || stages.is_recourse[j])
      block_of(stages.is_recourse[i] ? i : j).products.push_back(product);
    ++product;
  });
  return blocks;
}

}  // namespace solvent
