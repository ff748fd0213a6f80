#include "trainer/data/csv_table.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "arrow/array.h"
#include "arrow/buffer.h"
#include "arrow/csv/reader.h"
#include "arrow/io/memory.h"
#include "arrow/memory_pool.h"
#include "arrow/table.h"
#include "common/status_macros.h"
#include "trainer/data/utf8_text.h"

namespace solvent {
namespace {

constexpr int kMostLinesAboveHeader = 50;
// A line must fit in one block.
constexpr int kBlockBytes = 16 << 20;
// Predictions and gradients are single-precision numbers.
constexpr double kLargestNumber = 1e30;
constexpr size_t kLongestQuote = 60;

arrow::Result<std::shared_ptr<arrow::Table>> ReadWithArrow(
    std::string_view text, arrow::csv::ReadOptions read, const arrow::csv::ParseOptions& parse,
    const arrow::csv::ConvertOptions& convert) {
  // One thread keeps the rows' numbers known. The system's pool gives memory back after a job.
  read.use_threads = false;
  read.block_size = kBlockBytes;
  const arrow::io::IOContext context(arrow::system_memory_pool());
  auto input = std::make_shared<arrow::io::BufferReader>(std::make_shared<arrow::Buffer>(text));
  ARROW_ASSIGN_OR_RAISE(auto reader,
                        arrow::csv::TableReader::Make(context, input, read, parse, convert));
  ARROW_ASSIGN_OR_RAISE(auto table, reader->Read());
  return table->CombineChunks(context.pool());
}

// Empty if the line cannot be split.
std::vector<std::string> SplitLine(std::string_view line, char separator) {
  arrow::csv::ParseOptions parse;
  parse.delimiter = separator;
  const std::string text = absl::StrCat(line, "\n");
  const auto table = ReadWithArrow(text, {}, parse, {});
  std::vector<std::string> names =
      table.ok() ? (*table)->ColumnNames() : std::vector<std::string>();
  for (std::string& name : names) absl::StripAsciiWhitespace(&name);
  return names;
}

// Removes a line with its ending from the front of `text`.
std::string_view TakeLine(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  absl::ConsumePrefix(&text, "\r");
  absl::ConsumePrefix(&text, "\n");
  return line;
}

bool ParseWithDecimalComma(std::string_view text, double& value) {
  return !absl::StrContains(text, '.') &&
         absl::SimpleAtod(absl::StrReplaceAll(text, {{",", "."}}), &value);
}

}  // namespace

absl::StatusOr<CsvTable> CsvTable::Parse(std::string_view bytes,
                                         absl::FunctionRef<bool(std::string_view)> is_expected,
                                         std::int64_t max_cells) {
  SOLVENT_ASSIGN_OR_RETURN(std::string_view text, Utf8Text(bytes));
  if (absl::StripAsciiWhitespace(text).empty()) return BadInput("the file is empty");
  for (int line = 1; line <= kMostLinesAboveHeader + 1 && !text.empty(); ++line) {
    const std::string_view candidate = TakeLine(text);
    for (const char separator : {',', ';', '\t'}) {
      CsvTable table;
      table.header_ = SplitLine(candidate, separator);
      if (std::ranges::none_of(table.header_, is_expected)) continue;
      const std::int64_t lines =
          std::max(std::ranges::count(text, '\n'), std::ranges::count(text, '\r'));
      const std::int64_t cells = lines * std::ssize(table.header_);
      if (cells > max_cells) {
        return BadInput("the table has ", cells, " cells; the trainer's --max-data-values is ",
                        max_cells);
      }
      if (!text.empty()) SOLVENT_RETURN_IF_ERROR(table.ReadBody(text, separator, line + 1));
      if (table.rows_.empty()) return BadInput("there are no rows under the header on line ", line);
      table.decimal_comma_ = separator == ';' && table.HasDecimalComma();
      return table;
    }
  }
  return absl::NotFoundError("no header");
}

absl::Status CsvTable::ReadBody(std::string_view body, char separator, int first_line) {
  arrow::csv::ReadOptions read;
  arrow::csv::ConvertOptions convert;
  convert.check_utf8 = false;
  for (int column = 0; column < header_.size(); ++column) {
    read.column_names.push_back(absl::StrCat(column));
    convert.column_types[read.column_names.back()] = arrow::large_utf8();
  }
  arrow::csv::ParseOptions parse;
  parse.delimiter = separator;
  parse.ignore_empty_lines = false;
  std::vector<int> skipped_lines;
  absl::Status ragged;
  parse.invalid_row_handler = [&](const arrow::csv::InvalidRow& row) {
    const int line = first_line + static_cast<int>(row.number) - 1;
    if (std::ranges::all_of(row.text,
                            [&](char c) { return c == separator || absl::ascii_isspace(c); })) {
      skipped_lines.push_back(line);
      return arrow::csv::InvalidRowResult::Skip;
    }
    ragged = BadInput("line ", line, " has ", row.actual_columns, " cells, but the header has ",
                      row.expected_columns);
    return arrow::csv::InvalidRowResult::Error;
  };
  const auto table = ReadWithArrow(body, read, parse, convert);
  SOLVENT_RETURN_IF_ERROR(ragged);
  if (!table.ok()) return BadInput(table.status().message());
  if ((*table)->num_rows() == 0) return absl::OkStatus();

  for (const auto& column : (*table)->columns()) {
    columns_.push_back(std::static_pointer_cast<arrow::LargeStringArray>(column->chunk(0)));
  }
  auto skipped = skipped_lines.begin();
  for (int index = 0, line = first_line; index < (*table)->num_rows(); ++index, ++line) {
    for (; skipped != skipped_lines.end() && *skipped == line; ++skipped) ++line;
    const bool blank = std::ranges::all_of(columns_, [&](const auto& column) {
      return absl::StripAsciiWhitespace(column->GetView(index)).empty();
    });
    if (!blank) rows_.push_back({index, line});
  }
  return absl::OkStatus();
}

bool CsvTable::HasDecimalComma() const {
  double ignored = 0;
  for (int row = 0; row < row_count(); ++row) {
    for (int column = 0; column < header_.size(); ++column) {
      const std::string_view text = Text(row, column);
      if (absl::StrContains(text, ',') && ParseWithDecimalComma(text, ignored)) return true;
    }
  }
  return false;
}

std::string_view CsvTable::Text(int row, int column) const {
  return absl::StripAsciiWhitespace(columns_[column]->GetView(rows_[row].index));
}

absl::StatusOr<double> CsvTable::Number(int row, int column) const {
  const std::string_view text = Text(row, column);
  double value = 0;
  const bool parsed =
      decimal_comma_ ? ParseWithDecimalComma(text, value) : absl::SimpleAtod(text, &value);
  if (parsed && std::abs(value) <= kLargestNumber) return value;
  if (absl::EqualsIgnoreCase(text, "true")) return 1;
  if (absl::EqualsIgnoreCase(text, "false")) return 0;
  if (text.empty()) return BadInput(Where(row, column), ": the cell is empty; it needs a number");
  std::string_view cause = "is not a number";
  if (parsed) {
    cause = std::isfinite(value) ? "is larger than 1e30" : "is not a finite number";
  } else if (decimal_comma_ && absl::StrContains(text, '.')) {
    cause = "has a point, in a file with decimal commas; remove any thousands separators";
  } else if (absl::StrContains(text, ',')) {
    cause = "is not a number; remove thousands separators, and use a decimal point";
  }
  return BadInput(Where(row, column), ": '", text.size() > kLongestQuote ? "..." : text, "' ",
                  cause);
}

std::string CsvTable::Where(int row, int column) const {
  return absl::StrCat("line ", Line(row), ", column '", header_[column], "'");
}

}  // namespace solvent
