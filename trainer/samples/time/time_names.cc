#include "trainer/samples/time/time_names.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <functional>
#include <span>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "re2/re2.h"
#include "trainer/files/tables/dates.h"

namespace solvent {
namespace {

constexpr std::string_view kTimeWords =
    "date|datetime|timestamp|time|ts|ds|epoch|unix|unixtime|day|week|month|quarter|year|period|"
    "datum|zeit|fecha";

// Names such as lead_time hold these words too, so their numbers must be unmistakable.
bool MayBeDate(std::string_view name, double number) {
  if (number >= 1e7) return true;
  if (number >= 1e5) return HasWord(name, "date|month|period") && !HasWord(name, "week");
  return number > 3e4 && number < 6e4 && HasWord(name, "date|datetime|timestamp|datum|fecha");
}

// 2026030114 is an hour of 2026 or, as seconds since 1970, a time in 2034.
bool MayBeDateAndHour(const std::string& label) {
  static constexpr LazyRE2 kForm = {R"((19|20)\d\d(0[1-9]|1[0-2])[0-3]\d[0-2]\d)"};
  return RE2::FullMatch(label, *kForm);
}

void TryNumbersAsDates(std::string_view name, Column& cells) {
  const auto is_doubtful = [&](double number) {
    return !std::isnan(number) && !MayBeDate(name, number);
  };
  const auto spells_doubt = [&](const std::string& label) {
    return !SaysMissing(label) && is_doubtful(ParseNumber(label).value_or(0));
  };
  if (std::ranges::any_of(cells.numbers, is_doubtful) ||
      std::ranges::any_of(cells.labels, spells_doubt))
    return;
  Column dated = cells;
  SpellNumbers(dated);
  dated.numbers_are_dates = true;
  if (HoldsOnlyDates(dated) && !std::ranges::all_of(dated.labels, MayBeDateAndHour))
    cells = std::move(dated);
}

bool HadDates(const v1::TableSchema& schema, const Layout& layout, const Table& table, int column) {
  if (absl::EqualsIgnoreCase(table.header[column], schema.date_column())) return true;
  if (column == layout.time && schema.calendar().unit() > v1::Calendar::UNIT_NUMBERS) return true;
  const auto feature = std::ranges::find(layout.features, column) - layout.features.begin();
  return feature < schema.columns_size() &&
         schema.columns(static_cast<int>(feature)).kind() == v1::COLUMN_KIND_DATE;
}

// Labels such as day1, day2 and day3 show by themselves that the file is in order.
bool CountUp(std::span<const std::string> labels) {
  static constexpr LazyRE2 kCounter = {R"((\D*)(\d{1,9}))"};
  std::vector<std::pair<std::string, int>> parts;
  for (const std::string& label : labels) {
    auto& [stem, number] = parts.emplace_back();
    if (!RE2::FullMatch(label, *kCounter, &stem, &number) || stem != parts[0].first) return false;
  }
  return std::ranges::is_sorted(parts);
}

bool LooksLikeTimes(std::string_view name, const Column& cells) {
  static constexpr LazyRE2 kDateLike = {
      R"((?i)\d\d?[-/.]\d\d?[-/.]\d{4}|(19|20)\d\d[-/.]\d\d?[-/.]\d|\pL\.? (19|20)\d\d$|)"
      R"(^(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[- ']+\d+$|)"
      R"(^\d+[- ](jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec))"};
  // The labels of a week's days or a year's months come round again, and order nothing.
  constexpr size_t kMostCyclicLabels = 12;
  if (cells.labels.size() <= kMostCyclicLabels && cells.labels.size() < cells.codes.size())
    return false;
  const auto first = std::span(cells.labels).first(std::min<size_t>(cells.labels.size(), 200));
  if (CountUp(first)) return false;
  const bool is_named_so = HasWord(name, kTimeWords);
  const auto fits = [&](const std::string& label) {
    if (ParseTimeOfDay(label)) return false;
    return RE2::PartialMatch(label, *kDateLike) ||
           (is_named_so && !ParseNumber(label) && std::ranges::any_of(label, absl::ascii_isdigit));
  };
  return 2 * std::ranges::count_if(first, fits) > std::ssize(first);
}

// Numbers that rise keep the file's order anyway, and those that rise and fall are a cycle or a
// measurement.
bool CountsDown(std::string_view name, const Column& cells) {
  const std::vector<double>& numbers = cells.numbers;
  return numbers.size() > 2 && numbers.front() > numbers.back() &&
         RE2::FullMatch(FoldName(name), RE2(kTimeWords)) &&
         std::ranges::is_sorted(numbers, std::greater());
}

}  // namespace

bool HasWord(std::string_view name, std::string_view alternatives) {
  const std::vector<std::string> words = absl::StrSplit(FoldName(name), '_');
  const std::vector<std::string> wanted = absl::StrSplit(alternatives, '|');
  return std::ranges::find_first_of(words, wanted) != words.end();
}

void SpellNumbers(Column& column) {
  absl::flat_hash_map<std::string, int> codes;
  for (const double number : std::exchange(column.numbers, {})) {
    const bool is_whole = number == std::floor(number);
    const auto [found, is_new] = codes.try_emplace(
        std::isnan(number) ? ""
                           : (is_whole ? std::format("{:.0f}", number) : std::format("{}", number)),
        codes.size());
    if (is_new) column.labels.push_back(found->first);
    column.codes.push_back(found->second);
  }
}

void ReadNumbersAsDates(const v1::TableSchema* schema, const Layout& layout, Table& table) {
  for (const std::vector<int>* columns : {&layout.features, &layout.ids}) {
    for (const int column : *columns) {
      Column& cells = table.columns[column];
      if (schema != nullptr) {
        cells.numbers_are_dates |= HadDates(*schema, layout, table, column);
        // A bound table's schema describes it as rewritten, and keeps no trace of its numbers.
        if (column == layout.time && !schema->options().bindings().empty() &&
            !schema->has_calendar())
          TryNumbersAsDates(table.header[column], cells);
        continue;
      }
      const bool is_declared =
          layout.named_features.contains(column) ||
          (columns == &layout.features && layout.cells[column] == Cells::kLabels);
      if (column == layout.time || (!is_declared && HasWord(table.header[column], kTimeWords)))
        TryNumbersAsDates(table.header[column], cells);
    }
  }
}

std::optional<std::string> DescribeUnreadTime(const Table& table, const Layout& layout,
                                              const v1::TableOptions& options) {
  const NameIndex ids({options.id_columns().begin(), options.id_columns().end()});
  const NameIndex categories(
      {options.categorical_columns().begin(), options.categorical_columns().end()});
  for (const std::vector<int>* columns : {&layout.features, &layout.ids}) {
    for (const int column : *columns) {
      const std::string& name = table.header[column];
      const Column& cells = table.columns[column];
      if (ids.Knows(name) || categories.Knows(name) || layout.named_features.contains(column))
        continue;
      if (CountsDown(name, cells)) {
        return absl::StrCat("column ", Quote(name),
                            " seems to be the time, with the newest first; ",
                            "give it to `time_column` or, if it is not, to `feature_columns`");
      }
      if (!cells.has_labels() || HoldsOnlyDates(cells) || !LooksLikeTimes(name, cells)) continue;
      const auto unread = std::ranges::find_if(cells.labels, [](const std::string& label) {
        return !SaysMissing(label) && !HoldsDates({.labels = {label}});
      });
      const int code =
          static_cast<int>(unread - cells.labels.begin()) % static_cast<int>(cells.labels.size());
      return absl::StrCat(table.Where(cells.RowOf(code), column), ": ", Quote(cells.labels[code]),
                          " seems to be a time, but cannot be read; write it as 2026-03-01 or, if ",
                          "the rows are oldest first, give the column to `id_columns`");
    }
  }
  return std::nullopt;
}

}  // namespace solvent
