#include "trainer/data/table_dataset.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "common/status_macros.h"
#include "trainer/data/csv_table.h"
#include "trainer/data/names.h"

namespace solvent {
namespace {

constexpr int kAbsent = -1;

// Which column of the table plays which part.
struct Layout {
  bool is_long() const { return variable != kAbsent; }

  int sample = kAbsent;
  int variable = kAbsent;
  int cost = kAbsent;
  int split = kAbsent;
  // By lower-case name.
  std::map<std::string, int> features;
  // For wide data, by the index of the possible cost.
  std::map<int, int> costs;
};

// pandas writes its index first with no name, and a spreadsheet may leave empty columns.
absl::Status CheckUnnamed(const CsvTable& table, int column) {
  for (int row = 0; row < table.row_count() && column > 0; ++row) {
    if (!table.Text(row, column).empty()) {
      return BadInput("column ", column + 1, " has no name, but has a value on line ",
                      table.Line(row));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<Layout> FindLayout(const CsvTable& table, const NameIndex& costs) {
  const std::vector<std::string>& header = table.header();
  const bool is_long = std::ranges::any_of(header, [&](const std::string& name) {
    return absl::EqualsIgnoreCase(name, "variable") && !costs.Find(name);
  });
  Layout layout;
  for (int column = 0; column < header.size(); ++column) {
    const std::string name = absl::AsciiStrToLower(header[column]);
    if (name.empty()) SOLVENT_RETURN_IF_ERROR(CheckUnnamed(table, column));
    if (name.empty() || name == "unnamed: 0") continue;
    int* part = nullptr;
    if (const std::optional<int> cost = costs.Find(header[column]); cost && !is_long) {
      part = &layout.costs.try_emplace(*cost, kAbsent).first->second;
    } else if (name == "sample" || name == "split") {
      part = name == "sample" ? &layout.sample : &layout.split;
    } else if (is_long && (name == "variable" || name == "cost")) {
      part = name == "variable" ? &layout.variable : &layout.cost;
    } else {
      part = &layout.features.try_emplace(name, kAbsent).first->second;
    }
    if (*part != kAbsent) {
      return BadInput("columns ", *part + 1, " and ", column + 1, " are both named '",
                      header[column], "'");
    }
    *part = column;
  }
  if (is_long && (layout.sample == kAbsent || layout.cost == kAbsent)) {
    return BadInput("a table with a column 'variable' also needs a column '",
                    layout.sample == kAbsent ? "sample" : "cost", "'; it has ", ListSome(header));
  }
  if (layout.features.empty()) return BadInput("the table has no feature columns");
  return layout;
}

absl::Status AppendFeatures(const CsvTable& table, const Layout& layout, int row, Dataset& data) {
  for (const auto& [name, column] : layout.features) {
    SOLVENT_ASSIGN_OR_RETURN(data.features.emplace_back(), table.Number(row, column));
  }
  return absl::OkStatus();
}

// Both readers return each sample's first row.
absl::StatusOr<std::vector<int>> ReadWide(const CsvTable& table, const Layout& layout,
                                          std::span<const std::string> possible_costs,
                                          Dataset& data) {
  for (const auto& [cost, column] : layout.costs) data.cost_names.push_back(possible_costs[cost]);
  std::vector<int> first_rows;
  for (int row = 0; row < table.row_count(); ++row) {
    first_rows.push_back(row);
    SOLVENT_RETURN_IF_ERROR(AppendFeatures(table, layout, row, data));
    for (const auto& [cost, column] : layout.costs) {
      SOLVENT_ASSIGN_OR_RETURN(data.costs.emplace_back(), table.Number(row, column));
    }
  }
  return first_rows;
}

absl::StatusOr<std::vector<int>> ReadLong(const CsvTable& table, const Layout& layout,
                                          std::span<const std::string> possible_costs,
                                          const NameIndex& costs, Dataset& data) {
  struct Entry {
    int sample;
    int cost;
    int row;
    auto operator<=>(const Entry&) const = default;
  };
  std::vector<Entry> entries;
  std::vector<int> first_rows;
  std::vector<bool> given(possible_costs.size());
  absl::flat_hash_map<std::string_view, int> samples;
  for (int row = 0; row < table.row_count(); ++row) {
    const std::string_view id = table.Text(row, layout.sample);
    if (id.empty()) return BadInput(table.Where(row, layout.sample), ": the cell is empty");
    const auto [sample, is_new] = samples.try_emplace(id, first_rows.size());
    if (is_new) first_rows.push_back(row);
    const int first = first_rows[sample->second];
    if (layout.split != kAbsent &&
        !absl::EqualsIgnoreCase(table.Text(row, layout.split), table.Text(first, layout.split))) {
      return BadInput(table.Where(row, layout.split), ": sample '", id, "' is in '",
                      table.Text(row, layout.split), "' here, but in '",
                      table.Text(first, layout.split), "' on line ", table.Line(first));
    }
    const std::optional<int> cost = costs.Find(table.Text(row, layout.variable));
    if (!cost) {
      return BadInput(table.Where(row, layout.variable), ": the model has no variable '",
                      table.Text(row, layout.variable), "'; it has ", ListSome(possible_costs));
    }
    given[*cost] = true;
    entries.push_back({sample->second, *cost, row});
  }

  std::vector<int> given_costs;
  for (int cost = 0; cost < given.size(); ++cost) {
    if (!given[cost]) continue;
    given_costs.push_back(cost);
    data.cost_names.push_back(possible_costs[cost]);
  }
  std::ranges::sort(entries);
  auto entry = entries.begin();
  for (int sample = 0; sample < first_rows.size(); ++sample) {
    const std::string_view id = table.Text(first_rows[sample], layout.sample);
    for (const int cost : given_costs) {
      const auto is_here = [&] {
        return entry != entries.end() && entry->sample == sample && entry->cost == cost;
      };
      if (!is_here()) {
        return BadInput("sample '", id, "', from line ", table.Line(first_rows[sample]),
                        ", has no row for variable '", possible_costs[cost], "'");
      }
      const int row = (entry++)->row;
      if (is_here()) {
        return BadInput("lines ", table.Line(row), " and ", table.Line(entry->row),
                        " both give variable '", possible_costs[cost], "' of sample '", id, "'");
      }
      SOLVENT_RETURN_IF_ERROR(AppendFeatures(table, layout, row, data));
      SOLVENT_ASSIGN_OR_RETURN(data.costs.emplace_back(), table.Number(row, layout.cost));
    }
  }
  return first_rows;
}

absl::Status SplitInOrder(int samples, Dataset& data) {
  if (samples < 2) return BadInput("there is one sample; training and testing need one each");
  for (int sample = 0; sample < samples; ++sample) {
    const std::int64_t tenths = 10 * (sample + 1LL);
    (tenths <= 8LL * samples ? data.train : (tenths <= 9LL * samples ? data.validation : data.test))
        .push_back(sample);
  }
  return absl::OkStatus();
}

absl::Status SplitByColumn(const CsvTable& table, int column, const std::vector<int>& first_rows,
                           Dataset& data) {
  const absl::flat_hash_map<std::string, std::vector<int>*> splits = {
      {"train", &data.train}, {"validation", &data.validation}, {"test", &data.test}};
  for (int sample = 0; sample < first_rows.size(); ++sample) {
    const std::string_view name = table.Text(first_rows[sample], column);
    const auto split = splits.find(absl::AsciiStrToLower(name));
    if (split == splits.end()) {
      return BadInput(table.Where(first_rows[sample], column), ": '", name,
                      "' is not train, validation or test");
    }
    split->second->push_back(sample);
  }
  if (data.train.empty() || data.test.empty()) {
    return BadInput("column 'split' names no '", data.train.empty() ? "train" : "test", "' rows");
  }
  if (data.validation.empty()) {
    const auto boundary = data.train.end() - std::ssize(data.train) / 10;
    data.validation.assign(boundary, data.train.end());
    data.train.erase(boundary, data.train.end());
  }
  return absl::OkStatus();
}

absl::StatusOr<Dataset> Read(const std::string& file_name, std::string_view bytes,
                             std::span<const std::string> possible_costs, std::int64_t max_values) {
  const NameIndex costs(possible_costs);
  const auto is_expected = [&](std::string_view name) {
    return costs.Find(name) || absl::EqualsIgnoreCase(name, "variable");
  };
  const absl::StatusOr<CsvTable> table = CsvTable::Parse(bytes, is_expected, max_values);
  if (absl::IsNotFound(table.status())) {
    return BadInput("no header line has a column named after a variable of the model (",
                    ListSome(possible_costs), "), or the columns 'sample', 'variable' and 'cost'; ",
                    "columns are set apart by commas, semicolons or tabs");
  }
  SOLVENT_RETURN_IF_ERROR(table.status());
  SOLVENT_ASSIGN_OR_RETURN(const Layout layout, FindLayout(*table, costs));

  Dataset data{.features_per_cost = layout.is_long(), .file_name = file_name};
  for (const auto& [name, column] : layout.features)
    data.feature_names.push_back(table->header()[column]);
  SOLVENT_ASSIGN_OR_RETURN(const std::vector<int> first_rows,
                           layout.is_long() ? ReadLong(*table, layout, possible_costs, costs, data)
                                            : ReadWide(*table, layout, possible_costs, data));
  for (const int row : first_rows) data.lines.push_back(table->Line(row));
  SOLVENT_RETURN_IF_ERROR(layout.split == kAbsent
                              ? SplitInOrder(data.sample_count(), data)
                              : SplitByColumn(*table, layout.split, first_rows, data));
  return data;
}

}  // namespace

absl::StatusOr<Dataset> ReadTableDataset(const std::string& file_name, std::string_view bytes,
                                         std::span<const std::string> possible_costs,
                                         std::int64_t max_values) {
  return Within(file_name, Read(file_name, bytes, possible_costs, max_values));
}

}  // namespace solvent
