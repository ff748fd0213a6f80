// A user's table as columns of numbers or labels, whatever its format.
#ifndef SOLVENT_TRAINER_FILES_TABLES_TABLE_H_
#define SOLVENT_TRAINER_FILES_TABLES_TABLE_H_

#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "solvent/v1/file_source.pb.h"
#include "trainer/files/decoding.h"

namespace solvent {

inline constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();
// The NaN of a cell that says that its number is not known, as NA and #DIV/0! do.
inline constexpr std::uint64_t kStatedMissingBits = 0x7FF8'0000'0000'0001;

// Whether one of a column's numbers comes from a cell with nothing in it.
inline bool IsEmptyCell(double number) {
  return std::isnan(number) && std::bit_cast<std::uint64_t>(number) != kStatedMissingBits;
}

// What a column's cells are read as.
enum class Cells : std::uint8_t {
  kNothing,
  kNumbers,
  // Numbers that may be infinite.
  kBounds,
  kLabels,
  // Labels that seldom repeat, such as ids. To save a look-up, equal ones may get different codes.
  kIds,
  kNumbersOrLabels,
  // The same as kIds, except that a column whose first cell is a number is not read at all.
  kIdsUnlessNumbers,
};

// How a table's text writes its numbers.
enum class NumberStyle : std::uint8_t {
  // The numbers are as programs write them, with a decimal point and no grouping of thousands.
  kPlain,
  // A point is probably the decimal mark, but the table is refused if its numbers leave a doubt.
  kLikelyPoint,
  // The decimal mark is a point or a comma, and the numbers must show which.
  kPointOrComma,
  // The user named the decimal mark. The other mark may then set thousands apart.
  kPoint,
  kComma,
};

struct Column {
  bool has_labels() const { return !codes.empty(); }
  const std::string& Label(int row) const { return labels[codes[row]]; }
  // Returns the first row whose label has this code.
  int RowOf(int code) const;

  // In a column of numbers, each row's value, or NaN where it is missing. Otherwise empty.
  std::vector<double> numbers;
  // In a column of labels, each row's index into `labels`. Otherwise empty.
  std::vector<int> codes;
  // The labels, without the spaces around them. The empty label is a missing value.
  std::vector<std::string> labels;
};

struct Table {
  int row_count() const { return static_cast<int>(lines.size()); }
  // Names a row for a message, as in "line 3".
  std::string Where(int row) const;
  // Names a cell for a message, as in "line 3, column 'cost'".
  std::string Where(int row, int column) const;
  // Removes the rows whose flag is false, and the labels that only those rows have.
  void KeepRows(const std::vector<bool>& keeps);

  std::vector<std::string> header;
  std::vector<Column> columns;
  // Each row's line number in the file, and the word by which messages call a line.
  std::vector<int> lines;
  std::string line_word = "line";
};

// A table's bytes, and how they were saved.
struct TableFile {
  struct Part {
    // Its path within the folder.
    std::string name;
    std::string bytes;
  };

  std::string bytes;
  // A folder of Parquet files has these in place of `bytes`.
  std::vector<Part> parts;
  // These three are as in FileSource.
  std::string encoding;
  std::string sheet;
  v1::DecimalMark decimal_mark = v1::DECIMAL_MARK_UNSPECIFIED;
  SizeLimit limit;
};

// What the caller wants from a table, so that a reader can find the header and skip other columns.
struct TablePlan {
  // Whether a name is one that the header may hold.
  std::function<bool(std::string_view)> is_expected;
  // What to read each of the header's columns as.
  std::function<absl::StatusOr<std::vector<Cells>>(const std::vector<std::string>& header)> cells;
  std::int64_t max_cells = 0;
};

// Reads CSV, TSV, Parquet or a workbook, told apart by their content. NotFound means that no header
// holds an expected name. The file is taken so that its bytes are freed on return.
absl::StatusOr<Table> ReadTable(TableFile file, const TablePlan& plan);

absl::Status CheckCellCount(std::int64_t cells, const TablePlan& plan);

// Whether a cell is one of the words, such as NA, that pandas, R, spreadsheets and market data use
// for a missing value.
bool SaysMissing(std::string_view text);

// Parses a number whose decimal mark is a point. `true` and `false` are 1 and 0.
std::optional<double> ParseNumber(std::string_view text);

// Gathers a column cell by cell, and remembers the first cell that cannot be read, as its `flaw`.
class ColumnBuilder {
 public:
  struct Cell {
    int row;
    std::string text;
  };
  struct Flaw {
    Cell cell;
    std::string cause;
  };

  ColumnBuilder(Cells cells, NumberStyle style, size_t expected_rows);

  bool skips() const { return cells_ == Cells::kNothing; }
  bool takes_numbers() const {
    return cells_ != Cells::kLabels && cells_ != Cells::kIds && cells_ != Cells::kIdsUnlessNumbers;
  }
  void AddText(std::string_view text);
  void AddNumber(double value);
  void AddNumbers(std::span<const double> values);

  const std::optional<Flaw>& flaw() const { return flaw_; }
  // These return the first number that was written with a point, and the first with a comma.
  const std::optional<Cell>& point() const { return point_; }
  const std::optional<Cell>& comma() const { return comma_; }
  // Whether some comma must be a decimal mark, since it could not have set thousands apart.
  bool comma_is_decimal() const { return comma_is_decimal_; }
  // Whether some point must be a decimal mark, for the same reason.
  bool point_is_decimal() const { return point_is_decimal_; }
  // Whether a whole number of three digits came while the decimal mark was still unknown. Beside
  // 835, the cell 1.124 may well mean 1124.
  bool has_hundreds() const { return has_hundreds_; }

  Column Finish() && { return std::move(column_); }

 private:
  int rows() const { return static_cast<int>(column_.numbers.size() + column_.codes.size()); }
  std::optional<double> Parse(std::string_view text);
  void AddLabel(std::string_view text);
  void AddUndecided(std::string_view text);
  void BecomeNumbers();
  void Refuse(int row, std::string_view text, std::string cause);
  void RefuseAsNumber(int row, std::string_view text);

  Cells cells_;
  const bool may_be_labels_;
  const NumberStyle style_;
  const size_t expected_rows_;
  Column column_;
  absl::flat_hash_map<std::string, int> codes_;
  std::optional<Flaw> flaw_;
  std::optional<Cell> point_;
  std::optional<Cell> comma_;
  bool comma_is_decimal_ = false;
  bool point_is_decimal_ = false;
  bool has_hundreds_ = false;
};

// Refuses the table if one of `builders`, which hold its columns, has a flaw. It names the first.
absl::Status CheckFlaws(const Table& table, const std::vector<ColumnBuilder>& builders);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_FILES_TABLES_TABLE_H_
