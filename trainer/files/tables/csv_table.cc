#include "trainer/files/tables/csv_table.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "arrow/csv/parser.h"
#include "arrow/memory_pool.h"
#include "common/status_macros.h"
#include "trainer/files/quote.h"

namespace solvent {
namespace {

using arrow::csv::BlockParser;

// A block is read a column at a time, so it should fit in the processor's cache.
constexpr size_t kBlockBytes = 128 << 10;
constexpr int kMostBlockCells = 1 << 18;
constexpr size_t kLongestRow = 16 << 20;

template <typename Visit>
void ForEachCell(const BlockParser& parser, int column, Visit visit) {
  int row = 0;
  std::ignore = parser.VisitColumn(column, [&](const uint8_t* data, uint32_t size, bool quoted) {
    visit(row++, std::string_view(reinterpret_cast<const char*>(data), size), quoted);
    return arrow::Status::OK();
  });
}

bool IsBlank(std::string_view text) { return std::ranges::all_of(text, absl::ascii_isspace); }

bool EndsLine(char c) { return c == '\n' || c == '\r'; }

// Removes a line with its ending from the front of `text`.
std::string_view TakeLine(std::string_view& text) {
  const std::string_view line = {text.begin(), std::ranges::find_if(text, EndsLine)};
  text.remove_prefix(line.size());
  absl::ConsumePrefix(&text, "\r");
  absl::ConsumePrefix(&text, "\n");
  return line;
}

struct LineCell {
  std::string text;
  bool quoted;
};

// Returns the line's cells, or none if the line cannot be split or has more than `most_cells`.
std::vector<LineCell> SplitLine(std::string_view line, char separator,
                                size_t most_cells = SIZE_MAX) {
  arrow::csv::ParseOptions options;
  options.delimiter = separator;
  BlockParser parser(arrow::system_memory_pool(), options, -1, -1, /*max_num_rows=*/1);
  std::vector<LineCell> cells;
  uint32_t parsed = 0;
  if (line.size() > kLongestRow || !parser.ParseFinal(line, &parsed).ok() ||
      parser.num_rows() == 0 || parser.num_cols() > most_cells)
    return cells;
  for (int column = 0; column < parser.num_cols(); ++column) {
    ForEachCell(parser, column, [&](int, std::string_view cell, bool quoted) {
      cells.push_back({std::string(cell), quoted});
    });
  }
  return cells;
}

// People type x[plant1,week3] with no quotes around it. Returns the cell that closes the bracket
// which cell `first` leaves open, or `first` if there is none.
size_t LastCellOfName(const std::vector<LineCell>& cells, size_t first) {
  const auto leaves_open = [](const LineCell& cell) {
    const size_t last = cell.text.find_last_of("[]");
    return !cell.quoted && last != std::string::npos && cell.text[last] == '[';
  };
  if (!leaves_open(cells[first])) return first;
  for (size_t i = first + 1; i < cells.size(); ++i) {
    const size_t bracket = cells[i].text.find_first_of("[]");
    if (bracket == std::string::npos) continue;
    if (cells[i].text[bracket] == '[') break;
    if (!leaves_open(cells[i])) return i;
  }
  return first;
}

std::vector<std::string> SplitHeader(std::string_view line, char separator) {
  const std::vector<LineCell> cells = SplitLine(line, separator);
  std::vector<std::string> names;
  for (size_t i = 0; i < cells.size(); ++i) {
    std::string& name = names.emplace_back(cells[i].text);
    const size_t last = separator == ',' ? LastCellOfName(cells, i) : i;
    while (i < last) absl::StrAppend(&name, ",", cells[++i].text);
    absl::StripAsciiWhitespace(&name);
  }
  return names;
}

struct Header {
  std::vector<std::string> names;
  char separator = ',';
  HeaderLine line;
  std::string_view body;
};

absl::StatusOr<Header> FindHeader(std::string_view text, const TablePlan& plan,
                                  const MemoryBudget& budget) {
  constexpr int kSure = 3;
  constexpr size_t kMostBytesAboveHeader = 1 << 20;
  const size_t size = text.size();
  Header best;
  for (int line = 1; line <= kMostLinesAboveHeader + 1 && !text.empty() &&
                     size - text.size() <= kMostBytesAboveHeader;
       ++line) {
    const std::string_view candidate = TakeLine(text);
    for (const char separator : {',', ';', '\t'}) {
      const size_t separators = std::ranges::count(candidate, separator);
      if (separator != ',' && separators == 0) continue;
      SOLVENT_RETURN_IF_ERROR(budget.CheckRoom(separators, kTableColumnBytes));
      std::vector<std::string> names = SplitHeader(candidate, separator);
      RespellTimes(plan, names);
      int expected = 0;
      for (size_t i = 0; i < names.size() && expected < 2; ++i)
        expected += plan.is_expected(names[i]) ? 1 : 0;
      if (expected == 0) continue;
      const bool alone = std::ranges::count(names, "") + 1 == names.size();
      const int evidence = alone ? 1 : expected + 1;
      if (evidence > best.line.evidence)
        best = {std::move(names), separator, {line, evidence}, text};
      if (best.line.evidence == kSure) return best;
    }
  }
  return best;
}

// Counts a table's lines and cells before they are parsed, and returns the most rows it can have.
absl::StatusOr<size_t> HoldRows(const Header& header, const TablePlan& plan, MemoryBudget& budget) {
  const std::string_view body = header.body;
  size_t lines = body.empty() ? 0 : 1;
  size_t rows = lines;
  for (const char ending : {'\n', '\r'}) {
    for (size_t next = 0; (next = body.find(ending, next) + 1) != 0 && next < body.size();) {
      if (ending == '\r' && body[next] == '\n') continue;
      SOLVENT_RETURN_IF_ERROR(budget.CheckRoom(++lines, kTableRowBytes));
      rows += EndsLine(body[next]) ? 0 : 1;
    }
  }
  const size_t columns = header.names.size();
  SOLVENT_RETURN_IF_ERROR(CheckCellCount(static_cast<std::int64_t>(lines * columns), plan));
  SOLVENT_RETURN_IF_ERROR(budget.Hold(columns * kTableColumnBytes + lines * kTableRowBytes +
                                      rows * columns * kTableCellBytes));
  return rows;
}

// R's write.table begins each row with the row's name, and gives that column no cell in the header.
// This tells such a file from others whose rows have one cell too many, as a decimal comma causes.
bool LacksCellForRowNames(const Header& header) {
  std::string_view body = header.body;
  for (int row = 1; row <= 2 && !body.empty(); ++row) {
    const std::vector<LineCell> cells =
        SplitLine(TakeLine(body), header.separator, header.names.size() + 1);
    if (cells.size() != header.names.size() + 1 || IsBlank(cells.back().text)) return false;
    const bool is_number = ParseNumber(cells[0].text).has_value();
    if (cells[0].text != absl::StrCat(row) && !(cells[0].quoted && is_number)) return false;
    // A decimal comma after a first column that counts the rows would leave a whole number.
    if (header.separator == ',' && !cells[0].quoted) return false;
  }
  return !header.body.empty();
}

// Passes the text under a header to the columns' builders, block by block.
class BodyReader {
 public:
  BodyReader(const Header& header, Numbering numbering, const TablePlan& plan,
             const MemoryBudget& budget, Table& table, std::vector<ColumnBuilder>& builders)
      : plan_(plan),
        budget_(budget),
        table_(table),
        builders_(builders),
        separator_(header.separator),
        is_frame_(numbering == Numbering::kFrameRows),
        line_(is_frame_ ? 0 : header.line.number + 1) {}

  absl::Status Read(std::string_view text) {
    std::string last_block;
    for (size_t size = kBlockBytes; !text.empty();) {
      std::string_view rest = text.substr(std::min(size, text.size()));
      TakeLine(rest);
      std::string_view block = text.substr(0, text.size() - rest.size());
      if (block.size() > 2 * kLongestRow)
        return BadInput("line ", line_, " is over 16 MB long, or has a quote that never closes");
      if (rest.empty() && !block.ends_with('\n')) block = last_block = absl::StrCat(block, "\n");
      SOLVENT_ASSIGN_OR_RETURN(const size_t parsed, ReadBlock(block));
      if (parsed == 0 && rest.empty())
        return BadInput("line ", line_, " has a quote that never closes");
      size = parsed == 0 ? 2 * size : kBlockBytes;
      text.remove_prefix(std::min(parsed, text.size()));
    }
    return absl::OkStatus();
  }

 private:
  // A row with the wrong number of cells.
  struct Ragged {
    // Its position among all the block's rows.
    int index;
    int cells;
    bool blank;
    bool has_brackets;
  };

  // Returns how many bytes held whole rows.
  absl::StatusOr<size_t> ReadBlock(std::string_view block) {
    const int columns = static_cast<int>(builders_.size());
    std::vector<Ragged> ragged;
    arrow::csv::ParseOptions options;
    options.delimiter = separator_;
    options.ignore_empty_lines = false;
    options.invalid_row_handler = [&](const arrow::csv::InvalidRow& row) {
      const bool blank = std::ranges::all_of(
          row.text, [&](char c) { return c == separator_ || absl::ascii_isspace(c); });
      ragged.push_back({static_cast<int>(row.number), row.actual_columns, blank,
                        absl::StrContains(row.text, '[')});
      return arrow::csv::InvalidRowResult::Skip;
    };
    const int most_rows = std::min(kMostBlockCells, static_cast<int>(block.size())) / columns + 1;
    // Unlike Arrow's default memory pool, the system's gives memory back after a job.
    BlockParser parser(arrow::system_memory_pool(), options, columns, /*first_row=*/0, most_rows);
    uint32_t parsed = 0;
    if (const arrow::Status status = parser.Parse(block, &parsed); !status.ok())
      return BadInput("from line ", line_, ": ", status.message());

    const std::vector<char> blank = BlankRows(parser);
    std::vector<int> line_breaks(parser.num_rows());
    for (int column = 0; column < columns; ++column) {
      ColumnBuilder& builder = builders_[column];
      ForEachCell(parser, column, [&](int row, std::string_view cell, bool quoted) {
        if (quoted && !is_frame_)
          line_breaks[row] += static_cast<int>(std::ranges::count(cell, '\n'));
        if (blank[row] == 0 && !builder.skips()) builder.AddText(cell);
      });
    }
    auto next_ragged = ragged.begin();
    const Ragged* refused = nullptr;
    int refused_line = 0;
    for (int index = 0, row = 0; index < parser.total_num_rows(); ++index, ++line_) {
      if (next_ragged == ragged.end() || next_ragged->index != index) {
        if (blank[row] == 0) table_.lines.push_back(line_);
        line_ += line_breaks[row++];
      } else if (const Ragged& one = *next_ragged++; !one.blank && refused == nullptr) {
        refused = &one;
        refused_line = line_;
      }
    }
    if (refused != nullptr) {
      const bool needs_quotes = refused->has_brackets && refused->cells > columns;
      return BadInput("line ", refused_line, " has ", refused->cells, " cells, but the header has ",
                      columns, needs_quotes ? "; put a name with a comma in double quotes" : "");
    }
    if (budget_.left() < 0) return budget_.Refusal();
    // One row alone cannot show whether it gives units.
    if (table_.row_count() > 1) SOLVENT_RETURN_IF_ERROR(CheckFlaws(plan_, table_, builders_));
    return parsed;
  }

  static std::vector<char> BlankRows(const BlockParser& parser) {
    std::vector<char> blank(parser.num_rows(), 1);
    for (int column = 0; column < parser.num_cols() && std::ranges::count(blank, 1) > 0; ++column) {
      ForEachCell(parser, column, [&](int row, std::string_view cell, bool) {
        if (!IsBlank(cell)) blank[row] = 0;
      });
    }
    return blank;
  }

  const TablePlan& plan_;
  const MemoryBudget& budget_;
  Table& table_;
  std::vector<ColumnBuilder>& builders_;
  const char separator_;
  const bool is_frame_;
  int line_;
};

// Refuses a table whose decimal mark is in doubt. Points and commas cannot both be decimal marks,
// and a number such as 1,234 or 1.234 may have a thousands separator instead.
absl::Status CheckDecimalMarks(const Table& table, const std::vector<ColumnBuilder>& builders,
                               char separator) {
  const auto comma = std::ranges::find_if(builders, [](auto& one) { return !!one.comma(); });
  const auto point = std::ranges::find_if(builders, [](auto& one) { return !!one.point(); });
  const auto describe = [&](auto builder, const ColumnBuilder::Cell& cell) {
    return absl::StrCat(table.Where(cell.row, static_cast<int>(builder - builders.begin())), ": ",
                        Quote(cell.text));
  };
  if (comma == builders.end()) {
    // A file with commas between its cells nearly always has decimal points, so there a doubt needs
    // evidence, such as 835 in the same column as 1.124.
    const auto doubtful = std::ranges::find_if(builders, [&](const ColumnBuilder& one) {
      return one.point() && (separator != ',' || one.has_hundreds());
    });
    if (doubtful == builders.end() ||
        std::ranges::any_of(builders, &ColumnBuilder::point_is_decimal))
      return absl::OkStatus();
    return BadInput(describe(doubtful, *doubtful->point()), " may have a decimal point or a ",
                    "thousands separator; give `decimal_mark` point or `decimal_mark` comma");
  }
  if (point != builders.end()) {
    return BadInput(describe(point, *point->point()), " has a point, and ",
                    describe(comma, *comma->comma()),
                    " a comma; use one decimal mark, or give `decimal_mark` point or comma");
  }
  if (separator == ';' || std::ranges::any_of(builders, &ColumnBuilder::comma_is_decimal))
    return absl::OkStatus();
  return BadInput(describe(comma, *comma->comma()), " may have a decimal comma or a thousands ",
                  "separator; give `decimal_mark` point or `decimal_mark` comma");
}

}  // namespace

absl::StatusOr<HeaderLine> FindHeaderLine(std::string_view text, const TablePlan& plan,
                                          const MemoryBudget& budget) {
  SOLVENT_ASSIGN_OR_RETURN(const Header header, FindHeader(text, plan, budget));
  return header.line;
}

absl::StatusOr<Table> ReadCsvTable(std::string_view text, const TablePlan& plan,
                                   std::optional<NumberStyle> style, Numbering numbering,
                                   MemoryBudget& budget) {
  if (IsBlank(text)) return BadInput("the file is empty");
  SOLVENT_ASSIGN_OR_RETURN(Header header, FindHeader(text, plan, budget));
  if (header.line.evidence == 0) return absl::NotFoundError("no header");
  if (LacksCellForRowNames(header)) header.names.insert(header.names.begin(), "");
  if (!style)
    style = header.separator == ',' ? NumberStyle::kLikelyPoint : NumberStyle::kPointOrComma;
  SOLVENT_ASSIGN_OR_RETURN(const size_t most_rows, HoldRows(header, plan, budget));

  Table table{.header = header.names, .line_word = numbering == Numbering::kLines ? "line" : "row"};
  table.lines.reserve(most_rows);
  SOLVENT_ASSIGN_OR_RETURN(const std::vector<Cells> kinds, plan.cells(table.header));
  std::vector<ColumnBuilder> builders;
  builders.reserve(kinds.size());
  for (const Cells cells : kinds) builders.emplace_back(cells, *style, most_rows, budget);
  SOLVENT_RETURN_IF_ERROR(
      BodyReader(header, numbering, plan, budget, table, builders).Read(header.body));
  if (table.lines.empty() && numbering == Numbering::kFrameRows)
    return BadInput("the table has no rows");
  if (table.lines.empty())
    return BadInput("there are no rows under the header on ", table.line_word, " ",
                    header.line.number);
  SOLVENT_RETURN_IF_ERROR(CheckDecimalMarks(table, builders, header.separator));
  SOLVENT_RETURN_IF_ERROR(FinishColumns(plan, budget, std::move(builders), table));
  return table;
}

}  // namespace solvent
