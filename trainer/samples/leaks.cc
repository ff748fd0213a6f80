#include "trainer/samples/leaks.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"
#include "common/milp.h"
#include "common/status_macros.h"
#include "trainer/samples/cost_shapes.h"
#include "trainer/samples/straight_line.h"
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

std::vector<int> Suspects(const Table& table, const Layout& layout) {
  std::vector<int> suspects = layout.features;
  std::erase_if(suspects, [&](int column) { return !MayBeCost(table, layout, column); });
  return suspects;
}

// Numbers that a feature might give away: a whole column, or a long table's rows of one variable.
struct Target {
  std::string name;
  int column;
  // It is empty for the whole column.
  std::vector<int> rows;
};

std::vector<double> Gather(Doubles numbers, std::span<const int> rows) {
  std::vector<double> gathered;
  gathered.reserve(rows.size());
  for (const int row : rows) gathered.push_back(numbers[row]);
  return gathered;
}

std::vector<Target> TargetsOf(const Table& table, const Layout& layout) {
  std::vector<Target> targets;
  for (const int cost : layout.CostColumns())
    targets.push_back({"the column " + Quote(table.header[cost]), cost});
  if (!layout.is_long() || targets.empty()) return targets;
  const Target whole = targets[0];
  const Doubles costs = table.columns[whole.column].numbers;
  const Column& variables = table.columns[*layout.variable];
  for (const std::string& label : variables.labels)
    targets.push_back({absl::StrCat(whole.name, " in the rows of ", Quote(label)), whole.column});
  bool varies = false;
  for (int row = 0; row < table.row_count(); ++row) {
    std::vector<int>& rows = targets[1 + variables.codes[row]].rows;
    varies = varies || (!rows.empty() && std::abs(costs[row] - costs[rows.back()]) > 0);
    rows.push_back(row);
  }
  // Costs that differ only between the same few variables are no secret.
  if (!varies && 2 * variables.labels.size() <= costs.size()) return {};
  std::erase_if(targets, [](const Target& target) { return target.rows.size() == 1; });
  return targets;
}

// A flag such as `weekend` may well set a tariff of two prices, and be known beforehand.
bool IsFlagOfTariff(Doubles feature, const StraightLine& line, Doubles cost) {
  const auto is_flag = [](Doubles numbers) {
    return std::ranges::all_of(numbers, [](double x) { return x == 0 || x == 1 || std::isnan(x); });
  };
  return line.levels == 2 && is_flag(feature) && !is_flag(cost);
}

std::string DescribeLine(const StraightLine& line, std::string_view target) {
  std::string text = absl::StrFormat("is %.4g times %s", line.slope, target);
  if (line.intercept != 0) {
    absl::StrAppendFormat(&text, ", %s %.4g", line.intercept > 0 ? "plus" : "less",
                          std::abs(line.intercept));
  }
  return text;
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
  const std::vector<int> suspects = Suspects(table, layout);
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

absl::Status CheckForScaledLeaks(const Table& table, const Layout& layout, Diagnostics& notes) {
  // A past decision may well have followed a rule, which is what there is to learn.
  if (layout.holds_decisions) return absl::OkStatus();
  const std::vector<int> suspects = Suspects(table, layout);
  const std::vector<Target> targets = TargetsOf(table, layout);
  // This is the chance that is allowed of a false refusal, over all the pairs that are compared.
  constexpr double kChance = 1e-3;
  const double most_log_chance = std::log(
      kChance / static_cast<double>(std::max<size_t>(1, suspects.size() * targets.size())));
  std::vector<std::string> flags;
  for (const int column : suspects) {
    const Doubles feature = table.columns[column].numbers;
    const LineFinder finder(feature);
    for (const Target& target : targets) {
      const Doubles cost = table.columns[target.column].numbers;
      const std::optional<StraightLine> line =
          target.rows.empty()
              ? finder.Find(cost)
              : LineFinder(Gather(feature, target.rows)).Find(Gather(cost, target.rows));
      if (!line || line->log_chance > most_log_chance) continue;
      const std::string& name = table.header[column];
      if (!IsFlagOfTariff(feature, *line, cost))
        return RefuseLeak(name, DescribeLine(*line, target.name));
      if (flags.empty() || flags.back() != name) flags.push_back(name);
    }
  }
  if (flags.empty()) return absl::OkStatus();
  notes.Warn("flag-gives-cost",
             absl::StrCat("each of these flags tells exactly which of its two values a cost has: ",
                          ListSome(flags), ". If it is known before the decision, give it to ",
                          "`feature_columns`; if not, give it to `id_columns`"),
             "feature_columns");
  return absl::OkStatus();
}

}  // namespace solvent
