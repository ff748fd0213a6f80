#include "trainer/files/tables/table.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "common/status_macros.h"
#include "trainer/files/quote.h"
#include "trainer/files/tables/csv_table.h"
#include "trainer/files/tables/parquet_table.h"
#include "trainer/files/tables/workbook.h"
#include "trainer/files/utf8_text.h"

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

template <typename T>
void KeepElements(const std::vector<bool>& keeps, std::vector<T>& elements) {
  size_t kept = 0;
  for (size_t i = 0; i < elements.size(); ++i) {
    if (keeps[i]) elements[kept++] = elements[i];
  }
  elements.resize(kept);
}

}  // namespace

int Column::RowOf(int code) const {
  return static_cast<int>(std::ranges::find(codes, code) - codes.begin());
}

std::string Table::Where(int row) const { return absl::StrCat(line_word, " ", lines[row]); }

std::string Table::Where(int row, int column) const {
  return absl::StrCat(Where(row), ", column ", Quote(header[column]));
}

void Table::KeepRows(const std::vector<bool>& keeps) {
  KeepElements(keeps, lines);
  for (Column& column : columns) {
    KeepElements(keeps, column.numbers);
    KeepElements(keeps, column.codes);
    // The new codes, like the old ones, are in the order in which the labels first appear.
    std::vector<int> new_codes(column.labels.size(), -1);
    std::vector<std::string> labels;
    for (int& code : column.codes) {
      if (new_codes[code] < 0) {
        new_codes[code] = static_cast<int>(labels.size());
        labels.push_back(std::move(column.labels[code]));
      }
      code = new_codes[code];
    }
    column.labels = std::move(labels);
  }
}

absl::StatusOr<Table> ReadTable(TableFile file, const TablePlan& plan) {
  SOLVENT_ASSIGN_OR_RETURN(file.bytes, Decompress(std::move(file.bytes), file.limit));
  if (file.bytes.starts_with("PK\3\4")) return ReadWorkbookTable(file, plan);
  if (file.bytes.starts_with("\xD0\xCF\x11\xE0"))
    return BadInput("this is an .xls workbook, or one with a password; save it as .xlsx or CSV");
  if (!file.sheet.empty()) return BadInput("a sheet was named, but the file is not a workbook");
  if (file.bytes.starts_with("PAR1")) file.parts.push_back({"", std::exchange(file.bytes, {})});
  if (!file.parts.empty()) return ReadParquetTable(file.parts, file.limit, plan);

  SOLVENT_ASSIGN_OR_RETURN(const std::string bytes,
                           ToUtf8(std::move(file.bytes), file.encoding, file.limit));
  const absl::StatusOr<std::string_view> text = Utf8Text(bytes);
  if (!text.ok())
    return BadInput(text.status().message(), ", or give its `encoding`, such as cp1252 or utf-16");
  std::optional<NumberStyle> style;
  if (file.decimal_mark == v1::DECIMAL_MARK_POINT) style = NumberStyle::kPoint;
  if (file.decimal_mark == v1::DECIMAL_MARK_COMMA) style = NumberStyle::kComma;
  return ReadCsvTable(*text, plan, style, "line");
}

absl::Status CheckCellCount(std::int64_t cells, const TablePlan& plan) {
  if (cells <= std::min<std::int64_t>(plan.max_cells, INT32_MAX)) return absl::OkStatus();
  return BadInput("the table has ", cells, " cells; the trainer's --max-data-values is ",
                  plan.max_cells);
}

bool SaysMissing(std::string_view text) {
  constexpr std::array kWords = {"",     "na",  "n/a",  "#n/a", "<na>", "nan",    "nat",   "null",
                                 "none", "n/e", "n.a.", "-",    "--",   "\u2013", "\u2014"};
  return std::ranges::any_of(kWords,
                             [&](const char* word) { return absl::EqualsIgnoreCase(text, word); });
}

std::optional<double> ParseNumber(std::string_view text) {
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.remove_prefix(1);
  double value = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (stop == text.data() + text.size() && error == std::errc() && !std::isnan(value)) return value;
  if (absl::EqualsIgnoreCase(text, "true")) return 1;
  if (absl::EqualsIgnoreCase(text, "false")) return 0;
  return std::nullopt;
}

ColumnBuilder::ColumnBuilder(Cells cells, NumberStyle style, size_t expected_rows)
    : cells_(cells),
      may_be_labels_(cells == Cells::kNumbersOrLabels),
      style_(style),
      expected_rows_(expected_rows) {
  if (cells == Cells::kNumbers || cells == Cells::kBounds) column_.numbers.reserve(expected_rows);
  if (!takes_numbers()) column_.codes.reserve(expected_rows);
}

void ColumnBuilder::AddText(std::string_view text) {
  text = Trim(text);
  if (cells_ == Cells::kIdsUnlessNumbers)
    cells_ = ParseNumber(text) ? Cells::kNothing : Cells::kIds;
  if (skips()) return;
  if (cells_ == Cells::kNumbersOrLabels) {
    AddUndecided(text);
  } else if (!takes_numbers()) {
    AddLabel(text);
  } else if (const std::optional<double> value = Parse(text)) {
    AddNumber(*value);
  } else {
    if (!SaysMissing(text)) RefuseAsNumber(rows(), text);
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
  const auto word = std::ranges::find_if_not(column_.labels, SaysMissing);
  if (word != column_.labels.end())
    RefuseAsNumber(column_.RowOf(static_cast<int>(word - column_.labels.begin())), *word);
  const Column words = std::exchange(column_, {});
  column_.numbers.reserve(expected_rows_);
  for (const int code : words.codes) column_.numbers.push_back(MissingNumber(words.labels[code]));
  cells_ = Cells::kNumbers;
}

void ColumnBuilder::Refuse(int row, std::string_view text, std::string cause) {
  if (!flaw_) flaw_ = {{row, std::string(text)}, std::move(cause)};
}

void ColumnBuilder::RefuseAsNumber(int row, std::string_view text) {
  if (flaw_) return;
  std::string cause = "is not a number";
  if (ParseNumber(absl::StrReplaceAll(
          text, {{",", ""}, {".", ""}, {" ", ""}, {"'", ""}, {"\u00A0", ""}, {"\u202F", ""}}))) {
    cause += "; remove thousands separators and use a decimal point, or give `decimal_mark`";
  } else if (may_be_labels_) {
    cause +=
        ", as other cells there are; for labels or ids, give the column to `categorical_columns` "
        "or `id_columns`";
  }
  Refuse(row, text, std::move(cause));
}

absl::Status CheckFlaws(const Table& table, const std::vector<ColumnBuilder>& builders) {
  const ColumnBuilder::Flaw* first = nullptr;
  int first_column = 0;
  for (int column = 0; column < builders.size(); ++column) {
    const std::optional<ColumnBuilder::Flaw>& flaw = builders[column].flaw();
    if (!flaw || (first != nullptr && first->cell.row <= flaw->cell.row)) continue;
    first = &*flaw;
    first_column = column;
  }
  if (first == nullptr) return absl::OkStatus();
  return BadInput(table.Where(first->cell.row, first_column), ": ", Quote(first->cell.text), " ",
                  first->cause);
}

}  // namespace solvent
