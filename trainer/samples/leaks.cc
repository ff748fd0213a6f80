#include "trainer/samples/leaks.h"

#include <algorithm>
#include <cmath>

#include "common/milp.h"
#include "common/status_macros.h"
#include "trainer/samples/cost_shapes.h"
#include "trainer/tasks/names.h"

namespace solvent {
namespace {

// Keeps the search for misspellings quick where there are very many variables.
constexpr size_t kMostNameComparisons = 5'000'000;

bool MayBeCost(const Table& table, const Layout& layout, int column) {
  return !table.columns[column].has_labels() && !layout.named_features.contains(column);
}

absl::Status RefuseLeak(const std::string& name, std::string_view cause) {
  return BadInput(
      "column ", Quote(name), " ", cause, ". As a feature it would give the answer ",
      "away. If it is known before the decision, give it to `feature_columns`; to leave it ",
      "out, give it to `id_columns`");
}

absl::Status CheckCostLikeNames(std::span<const std::string> possible_costs, const Table& table,
                                const Layout& layout, const std::vector<int>& suspects) {
  std::vector<std::string> given;
  std::vector<std::pair<std::string, int>> uncosted;
  for (int cost = 0; cost < possible_costs.size(); ++cost) {
    const auto column = layout.costs.find(cost);
    if (column != layout.costs.end()) given.push_back(table.header[column->second]);
    if (column == layout.costs.end()) uncosted.emplace_back(FoldName(possible_costs[cost]), cost);
  }
  const CostShapes shapes(given);
  size_t comparisons = 0;
  for (const int column : suspects) {
    const std::string& name = table.header[column];
    const std::string folded = FoldName(name);
    comparisons += uncosted.size();
    if (comparisons > kMostNameComparisons) uncosted.clear();
    for (const auto& [variable, cost] : uncosted) {
      if (!IsMisspelling(folded, variable)) continue;
      return RefuseLeak(name, absl::StrCat("is nearly the variable ", Quote(possible_costs[cost]),
                                           ", which has no cost; if it is that cost, rename it"));
    }
    if (const std::optional<std::string> sibling = shapes.Sibling(name)) {
      return RefuseLeak(
          name, absl::StrCat("is named like the cost ", Quote(*sibling), ", but the ",
                             "model has no such variable; an exporter may drop one that is fixed"));
    }
  }
  return absl::OkStatus();
}

// Whether two columns agree wherever both have a number, in more rows than chance would explain.
bool AreCopies(Doubles feature, Doubles cost) {
  constexpr int kFewestChanges = 5;
  int changes = 0;
  double last = 0;
  for (size_t row = 0; row < cost.size(); ++row) {
    if (std::isnan(feature[row]) || std::isnan(cost[row])) continue;
    // One of the two may have passed through single precision.
    if (std::abs(feature[row] - cost[row]) > 1e-7 * std::abs(cost[row])) return false;
    changes += std::exchange(last, cost[row]) != cost[row] ? 1 : 0;
  }
  return changes >= kFewestChanges;
}

}  // namespace

std::vector<std::string> TakeUnusedPrices(std::span<const std::string> costs, const Table& table,
                                          const Layout& layout, std::vector<int>& columns) {
  const CostShapes shapes(costs);
  std::vector<std::string> unused;
  std::erase_if(columns, [&](int column) {
    if (!MayBeCost(table, layout, column) || !shapes.Sibling(table.header[column])) return false;
    unused.push_back(table.header[column]);
    return true;
  });
  return unused;
}

absl::Status CheckForLeaks(std::span<const std::string> possible_costs, const Table& table,
                           const Layout& layout) {
  std::vector<int> suspects = layout.features;
  std::erase_if(suspects, [&](int column) { return !MayBeCost(table, layout, column); });
  if (!layout.is_long())
    SOLVENT_RETURN_IF_ERROR(CheckCostLikeNames(possible_costs, table, layout, suspects));

  const std::vector<int> cost_columns = layout.CostColumns();
  for (const int column : suspects) {
    // Sparse columns agree on their zeros, so the comparison begins where the feature is not zero.
    const Doubles numbers = table.columns[column].numbers;
    const size_t probe =
        std::ranges::find_if(numbers, [](double x) { return std::abs(x) > 0; }) - numbers.begin();
    for (const int cost : cost_columns) {
      const Doubles costs = table.columns[cost].numbers;
      if (!AreCopies(numbers.subspan(probe), costs.subspan(probe)) || !AreCopies(numbers, costs))
        continue;
      return RefuseLeak(table.header[column], "equals the column " + Quote(table.header[cost]));
    }
  }
  return absl::OkStatus();
}

}  // namespace solvent
