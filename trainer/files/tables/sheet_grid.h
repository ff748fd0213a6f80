// The cells of one of a workbook's sheets, which become CSV once its merged ranges are known.
#ifndef SOLVENT_TRAINER_FILES_TABLES_SHEET_GRID_H_
#define SOLVENT_TRAINER_FILES_TABLES_SHEET_GRID_H_

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "trainer/files/memory_budget.h"

namespace solvent {

inline constexpr int kMostSheetRows = 1 << 20;
inline constexpr int kMostSheetColumns = 1 << 14;

// Rows count from 1, as the sheet shows them, and columns from 0.
struct SheetPlace {
  // Reads a reference such as "A7".
  static SheetPlace Of(std::string_view reference);

  int row = 0;
  int column = 0;
};

struct SheetValue {
  enum class Kind : std::uint8_t {
    kText,
    // A number or a date.
    kNumber,
    // A number of days that is shown as hours, such as 24:00.
    kHours,
  };
  enum class Formula : std::uint8_t { kNone, kStoresZero, kStoresOther };

  std::string text;
  Kind kind = Kind::kText;
  Formula formula = Formula::kNone;
};

class SheetGrid {
 public:
  // The budget must outlive this.
  explicit SheetGrid(MemoryBudget& budget) : budget_(budget) {}

  int width() const { return static_cast<int>(has_numbers_.size()); }

  // Cells must come in reading order, and have a value.
  absl::Status Add(SheetPlace place, SheetValue value);
  // Notes a range of merged cells, such as "A2:A11".
  absl::Status Merge(std::string_view range);

  // Returns the rows up to `last_row` as CSV, with a line for each. A merged cell's value holds for
  // all its rows that have a value of their own, but none passes from the header to the rows below.
  absl::StatusOr<std::string> Csv(int header_row, int last_row);

  // Returns a cell in a column all of whose formulas, from `first_row` on, store 0. It is empty if
  // there is no such column.
  std::string FindZeroFormulas(int first_row) const;

 private:
  struct Cell {
    // Where its text ends in its row's.
    std::uint32_t end;
    std::uint16_t column;
    SheetValue::Kind kind;
    SheetValue::Formula formula;
  };
  struct Row {
    int number;
    std::string text;
    std::vector<Cell> cells;
  };
  struct Range {
    SheetPlace first;
    SheetPlace last;
  };
  class CsvWriter;

  MemoryBudget& budget_;
  std::deque<Row> rows_;
  std::vector<Range> merged_;
  // Whether each column has a number or a date in it.
  std::vector<bool> has_numbers_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_FILES_TABLES_SHEET_GRID_H_
