#include "trainer/samples/table_rows.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace solvent {
namespace {

bool SaysSummary(std::string_view label) {
  constexpr auto kWords = std::to_array<std::string_view>(
      {"total", "totals", "grand total", "subtotal", "sum", "average", "mean", "summe", "gesamt"});
  label = absl::StripSuffix(label, ":");
  return std::ranges::any_of(kWords,
                             [&](auto word) { return absl::EqualsIgnoreCase(label, word); });
}

// Whatever its label says, and in whatever language, a total adds up the other rows' costs.
bool AddsUpTheOthers(const Layout& layout, const Table& table, int row) {
  // With fewer rows, a sample may be such a sum by chance.
  constexpr int kFewestRows = 10;
  if (layout.holds_decisions || table.row_count() < kFewestRows) return false;
  bool stands_out = false;
  for (const int column : layout.CostColumns()) {
    const std::vector<double>& numbers = table.columns[column].numbers;
    if (numbers.empty() || std::isnan(numbers[row])) return false;
    double sum = 0;
    double largest = 0;
    for (int other = 0; other < numbers.size(); ++other) {
      if (other == row || std::isnan(numbers[other])) continue;
      sum += numbers[other];
      largest = std::max(largest, std::abs(numbers[other]));
    }
    // A spreadsheet adds the numbers up before it rounds them.
    if (std::abs(sum - numbers[row]) > 0.01 * std::abs(sum)) return false;
    stands_out |= std::abs(sum) > 3 * largest;
  }
  return stands_out;
}

bool HasNoNumericFeature(const Layout& layout, const Table& table, int row) {
  return std::ranges::all_of(layout.features, [&](int column) {
    const std::vector<double>& numbers = table.columns[column].numbers;
    return numbers.empty() || std::isnan(numbers[row]);
  });
}

}  // namespace

void LeaveOutSummaryRows(const Layout& layout, Table& table, Diagnostics& notes) {
  const int last = table.row_count() - 1;
  std::vector<bool> keeps(table.row_count(), true);
  for (const int row : {0, last}) keeps[row] = !AddsUpTheOthers(layout, table, row);
  // A feature may have a label such as "total" too, so the word counts only in the first column of
  // labels, and there only on a last row that alone has it, or on a row with no numeric feature.
  const auto first = std::ranges::find_if(table.columns, &Column::has_labels);
  if (first != table.columns.end() && first - table.columns.begin() != layout.variable &&
      std::ranges::any_of(first->labels, SaysSummary)) {
    const bool has_numbers = std::ranges::any_of(
        layout.features, [&](int column) { return !table.columns[column].numbers.empty(); });
    const bool names_rows = first->labels.size() > first->codes.size() / 2;
    for (int row = 0; row <= last; ++row) {
      if (!SaysSummary(first->Label(row))) continue;
      const bool closes_table = row == last && names_rows && first->RowOf(first->codes[row]) == row;
      if (closes_table || (has_numbers && HasNoNumericFeature(layout, table, row)))
        keeps[row] = false;
    }
  }
  std::vector<std::string> places;
  for (int row = 0; row <= last; ++row) {
    if (!keeps[row]) places.push_back(table.Where(row));
  }
  if (places.empty() || places.size() == keeps.size()) return;
  notes.Note("summary-rows", "these rows sum up the others, and are left out: " + ListSome(places));
  table.KeepRows(keeps);
}

std::vector<std::string> LeaveOutUnusedRows(const NameIndex& costs, const Layout& layout,
                                            Table& table) {
  const Column& names = table.columns[*layout.variable];
  std::vector<bool> is_used;
  std::vector<std::string> unused;
  for (const std::string& label : names.labels) {
    is_used.push_back(label.empty() || costs.Knows(label));
    if (!is_used.back()) unused.push_back(label);
  }
  if (unused.empty() || unused.size() == is_used.size()) return {};
  std::vector<bool> keeps;
  keeps.reserve(names.codes.size());
  for (const int code : names.codes) keeps.push_back(is_used[code]);
  table.KeepRows(keeps);
  return unused;
}

}  // namespace solvent
