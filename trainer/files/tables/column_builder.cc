#include "trainer/files/tables/column_builder.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/status_macros.h"
#include "trainer/files/quote.h"
#include "trainer/files/tables/units_row.h"

namespace solvent {
namespace {

// Predictions and gradients are single-precision numbers.
constexpr double kLargestNumber = 1e30;
constexpr int kManyLabels = 1000;

std::string_view Trim(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\u00A0";
  if (text.empty() || (absl::ascii_isgraph(text.front()) && absl::ascii_isgraph(text.back())))
    return text;
  if (text.starts_with(kNoBreakSpace)) text.remove_prefix(kNoBreakSpace.size());
  if (text.ends_with(kNoBreakSpace)) text.remove_suffix(kNoBreakSpace.size());
  return absl::StripAsciiWhitespace(text);
}

// Whether the mark at an index could set a number's thousands apart, as in 1.124 but not in 0.124.
bool MaySetThousandsApart(std::string_view text, size_t mark, double value) {
  return text.size() - mark == 4 && std::abs(value) >= 1 && std::abs(value) < 1000 &&
         std::ranges::all_of(text.substr(mark + 1), absl::ascii_isdigit);
}

// Parses a number with this decimal mark. The `grouping` mark may stand only between groups of
// three digits.
std::optional<double> ParseWithMarks(std::string_view text, char decimal, char grouping) {
  std::string plain;
  const size_t whole_end = std::min(text.find(decimal), text.size());
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] != grouping) {
      plain += text[i] == decimal ? '.' : text[i];
    } else if (i == 0 || i >= whole_end || (whole_end - i) % 4 != 0 ||
               ParseNumber(plain).value_or(0) == 0) {
      return std::nullopt;
    }
  }
  return ParseNumber(plain);
}

double MissingNumber(std::string_view text) {
  return text.empty() ? kMissing : std::bit_cast<double>(kStatedMissingBits);
}

// Parses a duration as pandas writes it to CSV, such as "-1 days +22:30:00", into seconds.
std::optional<double> ParseDuration(std::string_view text) {
  constexpr std::string_view kDays = " days";
  const size_t end = text.find(kDays);
  if (end == std::string_view::npos || text.size() > 50) return std::nullopt;
  const std::optional<double> days = ParseNumber(text.substr(0, end));
  std::string_view clock = text.substr(end + kDays.size());
  if (!days || (!clock.empty() && !absl::ConsumePrefix(&clock, " "))) return std::nullopt;
  const std::vector<std::string_view> parts = absl::StrSplit(clock.empty() ? "0:0:0" : clock, ':');
  if (parts.size() != 3) return std::nullopt;
  double seconds = 0;
  for (const std::string_view part : parts)
    seconds = 60 * seconds + ParseNumber(part).value_or(kMissing);
  if (std::isnan(seconds)) return std::nullopt;
  return *days * 86400 + seconds;
}

bool SkipsUnitsRow(const TablePlan& plan, const Table& table,
                   const std::vector<ColumnBuilder>& builders) {
  return plan.allows_units_row && table.row_count() > 1 && StartsWithUnits(builders);
}

}  // namespace

ColumnBuilder::ColumnBuilder(Cells cells, NumberStyle style, size_t expected_rows,
                             MemoryBudget& budget)
    : cells_(cells),
      may_be_labels_(cells == Cells::kNumbersOrLabels),
      style_(style),
      expected_rows_(expected_rows),
      budget_(budget) {
  if (cells == Cells::kNumbers || cells == Cells::kBounds) column_.numbers.reserve(expected_rows);
  if (!takes_numbers()) column_.codes.reserve(expected_rows);
}

void ColumnBuilder::AddText(std::string_view text) {
  text = Trim(text);
  if (cells_ == Cells::kIdsUnlessNumbers)
    cells_ = ParseNumber(text) ? Cells::kNothing : Cells::kIds;
  if (skips()) return;
  if (rows() == 0) first_text_ = text;
  if (cells_ == Cells::kNumbersOrLabels) {
    AddUndecided(text);
  } else if (!takes_numbers()) {
    AddLabel(text);
  } else if (const std::optional<double> value = Parse(text)) {
    AddNumber(*value);
  } else {
    if (!SaysMissing(text)) RefuseAsNumber(rows(), text);
    // A missing bound keeps the model file's number, which nobody meant by an error.
    if (cells_ == Cells::kBounds && SaysFailed(text))
      Refuse(rows(), text, "is not a number; give one, or empty the cell to keep the model's own");
    column_.numbers.push_back(MissingNumber(text));
  }
}

void ColumnBuilder::AddNumber(double value) {
  if (cells_ == Cells::kNumbersOrLabels) BecomeNumbers();
  if (std::abs(value) > kLargestNumber && cells_ != Cells::kBounds) {
    Refuse(rows(), absl::StrCat(value),
           std::isinf(value) ? "is not a finite number" : "is larger than 1e30");
  }
  column_.numbers.push_back(value);
}

void ColumnBuilder::AddNumbers(std::span<const double> values) {
  if (cells_ == Cells::kNumbersOrLabels) BecomeNumbers();
  if (std::ranges::none_of(values, [](double value) { return std::abs(value) > kLargestNumber; })) {
    column_.numbers.insert(column_.numbers.end(), values.begin(), values.end());
    return;
  }
  for (const double value : values) AddNumber(value);
}

std::optional<double> ColumnBuilder::Parse(std::string_view text) {
  const std::optional<double> value = ParseInStyle(text);
  return value ? value : ParseDuration(text);
}

std::optional<double> ColumnBuilder::ParseInStyle(std::string_view text) {
  if (style_ == NumberStyle::kPoint) return ParseWithMarks(text, '.', ',');
  if (style_ == NumberStyle::kComma) return ParseWithMarks(text, ',', '.');
  std::optional<double> value = ParseNumber(text);
  if (value && style_ != NumberStyle::kPlain && !point_is_decimal_) {
    if (const size_t point = text.find('.'); point != std::string_view::npos) {
      if (!point_) point_ = {rows(), std::string(text)};
      point_is_decimal_ = !MaySetThousandsApart(text, point, *value);
    } else {
      has_hundreds_ |= std::abs(*value) >= 100 && std::abs(*value) < 1000;
    }
  }
  if (value || style_ != NumberStyle::kPointOrComma) return value;
  const size_t comma = text.find(',');
  if (comma == std::string_view::npos) return value;
  std::string with_point(text);
  with_point[comma] = '.';
  value = ParseNumber(with_point);
  if (!value) return value;
  if (!comma_) comma_ = {rows(), std::string(text)};
  comma_is_decimal_ |= !MaySetThousandsApart(text, comma, *value);
  return value;
}

void ColumnBuilder::AddLabel(std::string_view text) {
  std::vector<int>& codes = column_.codes;
  if (!codes.empty() && column_.labels[codes.back()] == text) {
    codes.push_back(codes.back());
    return;
  }
  std::vector<std::string>& labels = column_.labels;
  const int next = static_cast<int>(labels.size());
  // While labels only rise, as times do, each is new, and no look-up is needed.
  const bool is_new =
      cells_ == Cells::kIds || (codes_.empty() && (next == 0 || labels.back() < text));
  for (int code = static_cast<int>(codes_.size()); !is_new && code < next; ++code)
    codes_.emplace(labels[code], code);
  codes.push_back(is_new ? next : codes_.try_emplace(text, next).first->second);
  if (codes.back() != next) return;
  // If no label has repeated so far, most rows will bring a new one, so room is made for them all.
  if (next == kManyLabels && codes.size() == next + 1) labels.reserve(expected_rows_);
  labels.emplace_back(text);
  // A label is held here, in the look-up, and by the samples or their encoding.
  if (!budget_.Hold(sizeof(std::string) + text.size(), 3).ok()) cells_ = Cells::kNothing;
}

// Cells are kept as labels until one is a number.
void ColumnBuilder::AddUndecided(std::string_view text) {
  if (const std::optional<double> value = Parse(text)) {
    AddNumber(*value);
  } else {
    AddLabel(text);
  }
}

void ColumnBuilder::BecomeNumbers() {
  const Column words = std::exchange(column_, {});
  column_.numbers.reserve(expected_rows_);
  for (const int code : words.codes) {
    const std::string& word = words.labels[code];
    if (!later_flaw_ && !SaysMissing(word)) RefuseAsNumber(rows(), word);
    column_.numbers.push_back(MissingNumber(word));
  }
  cells_ = Cells::kNumbers;
}

void ColumnBuilder::Refuse(int row, std::string_view text, std::string cause) {
  std::optional<Flaw>& flaw = row == 0 ? flaw_of_first_row_ : later_flaw_;
  if (!flaw) flaw = {{row, std::string(text)}, std::move(cause)};
}

void ColumnBuilder::RefuseAsNumber(int row, std::string_view text) {
  if (later_flaw_) return;
  std::string cause = "is not a number";
  if (ParseNumber(absl::StrReplaceAll(
          text, {{",", ""}, {".", ""}, {" ", ""}, {"'", ""}, {"\u00A0", ""}, {"\u202F", ""}}))) {
    cause += "; remove thousands separators and use a decimal point, or give `decimal_mark`";
  } else if (may_be_labels_) {
    cause +=
        ", as other cells there are; empty the cell if its value is missing or, for labels or ids, "
        "give the column to `categorical_columns` or `id_columns`";
  }
  Refuse(row, text, std::move(cause));
}

absl::Status CheckFlaws(const TablePlan& plan, const Table& table,
                        const std::vector<ColumnBuilder>& builders) {
  const bool first_row_counts =
      std::ranges::any_of(builders,
                          [](auto& one) { return one.flaw_of_first_row().has_value(); }) &&
      !SkipsUnitsRow(plan, table, builders);
  const ColumnBuilder::Flaw* first = nullptr;
  int first_column = 0;
  for (int column = 0; column < builders.size(); ++column) {
    const std::optional<ColumnBuilder::Flaw>& flaw =
        first_row_counts ? builders[column].flaw_of_first_row() : builders[column].later_flaw();
    if (!flaw || (first != nullptr && first->cell.row <= flaw->cell.row)) continue;
    first = &*flaw;
    first_column = column;
  }
  if (first == nullptr) return absl::OkStatus();
  return BadInput(table.Where(first->cell.row, first_column), ": ", Quote(first->cell.text), " ",
                  first->cause);
}

absl::Status FinishColumns(const TablePlan& plan, const MemoryBudget& budget,
                           std::vector<ColumnBuilder> builders, Table& table) {
  SOLVENT_RETURN_IF_ERROR(CheckFlaws(plan, table, builders));
  table.budget = budget;
  const bool has_units = SkipsUnitsRow(plan, table, builders);
  for (ColumnBuilder& builder : builders) table.columns.push_back(std::move(builder).Finish());
  if (!has_units) return absl::OkStatus();
  table.units_row = table.Where(0);
  std::vector<bool> keeps(table.row_count(), true);
  keeps[0] = false;
  table.KeepRows(keeps);
  return absl::OkStatus();
}

}  // namespace solvent
