#include "trainer/samples/time/series_columns.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <ranges>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "trainer/files/tables/dates.h"
#include "trainer/samples/labels.h"
#include "trainer/samples/time/time_names.h"

namespace solvent {
namespace {

constexpr std::string_view kSeriesWords =
    "series|store|shop|site|branch|outlet|location|region|zone|area|city|plant|depot|warehouse|"
    "product|item|sku|customer|unique";
constexpr std::string_view kPartOfDayWords =
    "time|hour|minute|shift|slot|period|block|session|meal|part|daypart|peak";

std::string SeriesLabel(const Column& cells, int row) {
  const std::optional<double> number =
      cells.has_labels() ? ParseNumber(cells.Label(row)) : cells.numbers[row];
  // Longer numbers lose digits as doubles.
  constexpr double kLargestExact = 1e15;
  if (number && (!cells.has_labels() || std::abs(*number) < kLargestExact))
    return std::format("{}", *number);
  return CategoryOf(cells.Label(row));
}

// Numbers the rows' labels in order of first sight, so that columns which divide the rows alike
// give the same. It gives nothing if two rows of one label share a time, or if there are far more
// labels than a time has rows.
std::vector<int> DivisionBy(const Column& cells, std::span<const double> times,
                            size_t most_at_once) {
  absl::flat_hash_map<std::string, int> numbers;
  absl::flat_hash_set<std::pair<int, double>> seen;
  std::vector<int> division;
  for (int row = 0; row < times.size(); ++row) {
    division.push_back(numbers.try_emplace(SeriesLabel(cells, row), numbers.size()).first->second);
    if (numbers.size() > 2 * most_at_once || !seen.emplace(division.back(), times[row]).second)
      return {};
  }
  return division;
}

// Returns the one of some columns that tells apart the rows of each time, if many rows share one.
std::optional<int> OnlyDivider(const Table& table, std::span<const int> columns,
                               std::span<const double> times) {
  absl::flat_hash_map<double, size_t> counts;
  size_t most_at_once = 0;
  for (const double time : times) most_at_once = std::max(most_at_once, ++counts[time]);
  // A few repeated rows are a mistake, or an hour that the clocks repeat.
  if (10 * counts.size() > 9 * times.size()) return std::nullopt;
  std::optional<int> found;
  std::vector<int> its_division;
  for (const int column : columns) {
    std::vector<int> division = DivisionBy(table.columns[column], times, most_at_once);
    if (division.empty() || division == its_division) continue;
    if (found) return std::nullopt;
    found = column;
    its_division = std::move(division);
  }
  return found;
}

bool AreEvenlySpaced(std::span<const double> times) {
  std::vector<double> steps(times.begin(), times.end());
  std::ranges::sort(steps);
  for (size_t i = 0; i + 1 < steps.size(); ++i) steps[i] = steps[i + 1] - steps[i];
  steps.pop_back();
  return !steps.empty() &&
         10 * std::ranges::count(steps, std::ranges::min(steps)) > 9 * std::ssize(steps);
}

}  // namespace

std::optional<int> FindSeriesColumn(const Table& table, const Layout& layout,
                                    std::span<const double> clocks, bool are_dates) {
  std::vector<int> columns = layout.features;
  columns.insert(columns.end(), layout.ids.begin(), layout.ids.end());
  std::erase_if(columns, [&](int column) {
    return column == layout.time || column == layout.clock ||
           layout.named_features.contains(column) || HasWord(table.header[column], kPartOfDayWords);
  });
  const auto is_named_so = [&](int column) { return HasWord(table.header[column], kSeriesWords); };
  std::ranges::stable_partition(columns, is_named_so);
  const std::optional<int> by_time = OnlyDivider(table, columns, clocks);
  if (by_time || !are_dates) return by_time;
  // Each series may have its own hour of the day. Labels of the day's parts look the same, so this
  // takes a telling name, or words where the times do not make one even series.
  const bool is_one_series = AreEvenlySpaced(clocks);
  std::erase_if(columns, [&](int column) {
    const Column& cells = table.columns[column];
    const bool has_words = cells.has_labels() && !absl::ascii_isdigit(cells.Label(0)[0]);
    return !is_named_so(column) && (is_one_series || !has_words);
  });
  std::vector<double> days;
  for (const double clock : clocks) days.push_back(std::floor(clock / Date::kSecondsInADay));
  return OnlyDivider(table, columns, days);
}

std::vector<std::string> SeriesOfRows(const Table& table, const Layout& layout,
                                      std::span<const int> rows) {
  std::vector<std::string> names(rows.size());
  for (const int column : layout.series) {
    for (size_t i = 0; i < rows.size(); ++i) {
      const std::string label = SeriesLabel(table.columns[column], rows[i]);
      absl::StrAppend(&names[i], label.size(), ":", label);
    }
  }
  return names;
}

}  // namespace solvent
