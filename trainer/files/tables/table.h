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
  // Whether the labels are numbers that stand for dates, such as 20260301 or seconds since 1970.
  // Nothing in such a number shows that, so it takes the column's name or the user's word.
  bool numbers_are_dates = false;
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
  // Names the row of units that was left out from under the header. It is empty if there was none.
  std::string units_row;
  // What is left of the file's budget, for the features and costs that its cells expand to.
  MemoryBudget budget;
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
  // These four are as in FileSource.
  std::string encoding;
  std::string sheet;
  v1::DecimalMark decimal_mark = v1::DECIMAL_MARK_UNSPECIFIED;
  bool from_frame = false;
  SizeLimit limit;
  MemoryBudget budget;
  // Whether Parquet's durations and times of day are read in the unit that the file stores them in.
  // Stored models that were trained so need it.
  bool keeps_time_units = false;
};

// What the caller wants from a table, so that a reader can find the header and skip other columns.
struct TablePlan {
  // Whether a name is one that the header may hold.
  std::function<bool(std::string_view)> is_expected;
  // What to read each of the header's columns as.
  std::function<absl::StatusOr<std::vector<Cells>>(const std::vector<std::string>& header)> cells;
  std::int64_t max_cells = 0;
  // Whether a row of units may stand under the header.
  bool allows_units_row = false;
};

// Reads CSV, TSV, Parquet or a workbook, told apart by their content. NotFound means that no header
// holds an expected name. The file is taken so that its bytes are freed on return.
absl::StatusOr<Table> ReadTable(TableFile file, const TablePlan& plan);

absl::Status CheckCellCount(std::int64_t cells, const TablePlan& plan);

// Spells each name that is a time of day as the plan expects it, if it does: a workbook and pandas
// give 08:00:00 for what people write as 08:00 or 8:00.
void RespellTimes(const TablePlan& plan, std::vector<std::string>& names);

// Whether a cell is one of the words, such as NA, that pandas, R, spreadsheets and market data use
// for a missing value, or says that a sensor or a formula failed.
bool SaysMissing(std::string_view text);

// Whether a cell says that a sensor or a formula failed, as `unavailable` and #DIV/0! do.
bool SaysFailed(std::string_view text);

bool IsDash(std::string_view text);

// Parses a number whose decimal mark is a point. `true` and `false` are 1 and 0, and a minus may be
// Unicode's.
std::optional<double> ParseNumber(std::string_view text);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_FILES_TABLES_TABLE_H_
