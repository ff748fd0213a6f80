#include "trainer/files/tables/table.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "common/status_macros.h"
#include "trainer/files/quote.h"
#include "trainer/files/tables/csv_table.h"
#include "trainer/files/tables/dates.h"
#include "trainer/files/tables/parquet_table.h"
#include "trainer/files/tables/workbook.h"
#include "trainer/files/utf8_text.h"

namespace solvent {
namespace {

constexpr std::string_view kUnicodeMinus = "\u2212";

bool IsOneOf(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) {
    return text.size() == word.size() && absl::EqualsIgnoreCase(text, word);
  });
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
  SOLVENT_ASSIGN_OR_RETURN(file.bytes, Decompress(std::move(file.bytes), file.limit, file.budget));
  if (file.bytes.starts_with("PK\3\4")) return ReadWorkbookTable(file, plan);
  if (file.bytes.starts_with("\xD0\xCF\x11\xE0"))
    return BadInput("this is an .xls workbook, or one with a password; save it as .xlsx or CSV");
  if (!file.sheet.empty()) return BadInput("a sheet was named, but the file is not a workbook");
  if (file.bytes.starts_with("PAR1")) file.parts.push_back({"", std::exchange(file.bytes, {})});
  if (!file.parts.empty()) return ReadParquetTable(file, plan);

  SOLVENT_ASSIGN_OR_RETURN(const std::string bytes,
                           ToUtf8(std::move(file.bytes), file.encoding, file.limit, file.budget));
  const absl::StatusOr<std::string_view> text = Utf8Text(bytes);
  if (!text.ok())
    return BadInput(text.status().message(), ", or give its `encoding`, such as cp1252 or utf-16");
  std::optional<NumberStyle> style;
  if (file.decimal_mark == v1::DECIMAL_MARK_POINT) style = NumberStyle::kPoint;
  if (file.decimal_mark == v1::DECIMAL_MARK_COMMA) style = NumberStyle::kComma;
  return ReadCsvTable(*text, plan, style,
                      file.from_frame ? Numbering::kFrameRows : Numbering::kLines, file.budget);
}

absl::Status CheckCellCount(std::int64_t cells, const TablePlan& plan) {
  if (cells <= std::min<std::int64_t>(plan.max_cells, INT32_MAX)) return absl::OkStatus();
  return BadInput("the table has ", cells, " cells; the trainer's --max-data-values is ",
                  plan.max_cells);
}

void RespellTimes(const TablePlan& plan, std::vector<std::string>& names) {
  for (std::string& name : names) {
    const std::vector<std::string> spellings = SpellingsOfTime(name);
    if (spellings.empty() || plan.is_expected(name)) continue;
    const auto expected = std::ranges::find_if(spellings, plan.is_expected);
    if (expected != spellings.end()) name = *expected;
  }
}

bool SaysMissing(std::string_view text) {
  // A spreadsheet's #N/A has other letters in other languages.
  return IsOneOf(text, {"", "na", "n/a", "#n/a", "#nv", "#n/d", "#n/b", "<na>", "nan", "nat",
                        "null", "none", "n/e", "n.a."}) ||
         IsDash(text) || SaysFailed(text);
}

bool SaysFailed(std::string_view text) {
  // In every language, a spreadsheet's errors look like #DIV/0! or #NAME?.
  if (text.size() > 3 && text.starts_with('#') && (text.ends_with('!') || text.ends_with('?')))
    return true;
  // LibreOffice numbers its other errors.
  if (text.size() == 7 && text.starts_with("Err:5")) return true;
  return IsOneOf(text, {"unavailable", "unknown", "#getting_data"});
}

bool IsDash(std::string_view text) {
  return IsOneOf(text, {"-", "--", "\u2013", "\u2014", kUnicodeMinus});
}

std::optional<double> ParseNumber(std::string_view text) {
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.remove_prefix(1);
  double value = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (stop == text.data() + text.size() && error == std::errc() && !std::isnan(value)) return value;
  if (absl::EqualsIgnoreCase(text, "true")) return 1;
  if (absl::EqualsIgnoreCase(text, "false")) return 0;
  if (!absl::StrContains(text, kUnicodeMinus)) return std::nullopt;
  return ParseNumber(absl::StrReplaceAll(text, {{kUnicodeMinus, "-"}}));
}

}  // namespace solvent
