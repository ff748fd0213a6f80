#include "trainer/tasks/cost_map_table.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <optional>
#include <tuple>

#include "absl/strings/ascii.h"
#include "trainer/files/tables/table.h"
#include "trainer/tasks/names.h"

namespace solvent {
namespace {

enum Part : std::uint8_t { kVariable, kCost, kMultiplier };
constexpr std::array<std::string_view, 3> kPartNames = {"variable", "cost", "multiplier"};
constexpr double kLargestMultiplier = 1e15;
constexpr std::string_view kNeeds =
    "a cost map needs the columns 'variable', 'cost' and 'multiplier'";

using Columns = std::array<std::optional<int>, kPartNames.size()>;

size_t PartOf(std::string_view name) {
  return std::ranges::find(kPartNames, absl::AsciiStrToLower(name)) - kPartNames.begin();
}

absl::StatusOr<std::vector<Cells>> FindColumns(const std::vector<std::string>& header,
                                               Columns& columns) {
  std::vector<Cells> cells(header.size());
  for (int column = 0; column < header.size(); ++column) {
    const size_t part = PartOf(header[column]);
    if (part == columns.size()) continue;
    if (columns[part]) return BadInput("two columns are named ", Quote(header[column]));
    columns[part] = column;
    cells[column] = part == kMultiplier ? Cells::kNumbers : Cells::kLabels;
  }
  // A third column may be a misspelled multiplier.
  const bool has_two = std::ssize(header) - std::ranges::count(header, "") == 2;
  if (columns[kVariable] && columns[kCost] && (columns[kMultiplier] || has_two)) return cells;
  return BadInput(kNeeds, "; it has ", ListSome(header));
}

// Returns the index of the pricing's variable that each of the column's labels names.
absl::StatusOr<std::vector<std::optional<int>>> FindVariables(const Table& table, int column,
                                                              bool skip_unknown, Pricing& pricing) {
  const Column& cells = table.columns[column];
  const NameIndex index(pricing.VariableNames());
  std::vector<std::optional<int>> variables(cells.labels.size());
  std::map<int, int> first_code;
  for (int code = 0; code < cells.labels.size(); ++code) {
    const std::string& label = cells.labels[code];
    const auto where = [&] { return table.Where(cells.RowOf(code), column); };
    const absl::StatusOr<std::optional<int>> variable = index.Find(label);
    if (!variable.ok()) return Within(where(), variable.status());
    if (!*variable && skip_unknown) continue;
    if (!*variable) {
      return BadInput(where(), ": the model has no variable ", Quote(label), "; it has ",
                      ListSome(index.names()), code == 0 ? ". " : "",
                      code == 0 ? kHowToExportNames : "");
    }
    const std::string& first = cells.labels[first_code.emplace(**variable, code).first->second];
    if (!DifferInCaseOrSpacesAlone(first, label)) {
      return BadInput(where(), ": ", Quote(first), " and ", Quote(label), " both stand for ",
                      Quote(index.names()[**variable]), "; write it one way");
    }
    pricing.variables[**variable].spelling = first;
    variables[code] = *variable;
  }
  return variables;
}

// Returns the index of the pricing's cost that each label names, and adds those that are new.
absl::StatusOr<std::vector<int>> FindCosts(const Table& table, int column, Pricing& pricing) {
  const Column& cells = table.columns[column];
  const NameIndex known(pricing.costs);
  std::vector<int> costs(cells.labels.size());
  std::vector<std::tuple<std::string, std::string, int>> fresh;
  for (int code = 0; code < cells.labels.size(); ++code) {
    const std::string& label = cells.labels[code];
    if (label.empty())
      return BadInput(table.Where(cells.RowOf(code), column), ": the cell is empty");
    SOLVENT_ASSIGN_OR_RETURN(const std::optional<int> cost, known.Find(label));
    if (cost) costs[code] = *cost;
    if (!cost) fresh.emplace_back(FoldName(label), absl::AsciiStrToLower(label), code);
  }
  std::ranges::sort(fresh);
  for (const auto& [folded, lower_case, code] : fresh) {
    if (pricing.costs.empty() || !DifferInCaseOrSpacesAlone(pricing.costs.back(), lower_case))
      pricing.costs.push_back(cells.labels[code]);
    costs[code] = static_cast<int>(pricing.costs.size()) - 1;
  }
  return costs;
}

}  // namespace

absl::Status ReadCostMap(TableFile file, std::int64_t max_values, Pricing& pricing,
                         bool skip_unknown_variables) {
  Columns columns;
  const absl::StatusOr<Table> table = ReadTable(
      std::move(file),
      {.is_expected = [](std::string_view name) { return PartOf(name) < kPartNames.size(); },
       .cells = [&](const auto& header) { return FindColumns(header, columns); },
       .max_cells = max_values});
  if (absl::IsNotFound(table.status())) return BadInput(kNeeds);
  SOLVENT_RETURN_IF_ERROR(table.status());
  SOLVENT_ASSIGN_OR_RETURN(const auto variables, FindVariables(*table, *columns[kVariable],
                                                               skip_unknown_variables, pricing));
  SOLVENT_ASSIGN_OR_RETURN(const auto costs, FindCosts(*table, *columns[kCost], pricing));

  std::map<std::pair<int, int>, double> sums;
  for (int row = 0; row < table->row_count(); ++row) {
    const std::optional<int> variable = variables[table->columns[*columns[kVariable]].codes[row]];
    if (!variable) continue;
    double& sum = sums[{*variable, costs[table->columns[*columns[kCost]].codes[row]]}];
    sum += columns[kMultiplier] ? table->columns[*columns[kMultiplier]].numbers[row] : 1;
    if (std::abs(sum) <= kLargestMultiplier) continue;
    return BadInput(table->Where(row, *columns[kMultiplier]), ": ",
                    std::isnan(sum) ? "the cell is empty or NaN; it needs a number"
                                    : "a multiplier may be at most 1e15 in magnitude");
  }
  pricing.has_cost_map = true;
  for (Pricing::Variable& variable : pricing.variables) variable.terms.clear();
  for (const auto& [pair, sum] : sums)
    pricing.variables[pair.first].terms.push_back({pair.second, sum});
  return absl::OkStatus();
}

}  // namespace solvent
