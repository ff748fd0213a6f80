// Turns a table's cells into columns, whatever format they come from.
#ifndef SOLVENT_TRAINER_FILES_TABLES_COLUMN_BUILDER_H_
#define SOLVENT_TRAINER_FILES_TABLES_COLUMN_BUILDER_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "trainer/files/memory_budget.h"
#include "trainer/files/tables/table.h"

namespace solvent {

// The memory that a table's parts take, from its reading until its samples are encoded.
inline constexpr size_t kTableCellBytes = 16;
inline constexpr size_t kTableRowBytes = 96;
inline constexpr size_t kTableColumnBytes = 1024;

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

// Gathers a column cell by cell, and remembers the first cell that cannot be read.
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

  // Labels are counted in `budget`, which must outlive this. Once it is spent, cells are skipped.
  ColumnBuilder(Cells cells, NumberStyle style, size_t expected_rows, MemoryBudget& budget);

  bool skips() const { return cells_ == Cells::kNothing; }
  bool takes_numbers() const {
    return cells_ != Cells::kLabels && cells_ != Cells::kIds && cells_ != Cells::kIdsUnlessNumbers;
  }
  bool takes_ids() const { return cells_ == Cells::kIds; }
  // Whether the caller asked for numbers, and not for whatever the column holds.
  bool needs_numbers() const { return takes_numbers() && !may_be_labels_; }
  void AddText(std::string_view text);
  void AddNumber(double value);
  void AddNumbers(std::span<const double> values);

  const Column& column() const { return column_; }
  // The text of the first cell, unless it came as a number.
  const std::optional<std::string>& first_text() const { return first_text_; }
  // The first row's flaw is kept apart, since that row may turn out to give units.
  const std::optional<Flaw>& flaw_of_first_row() const { return flaw_of_first_row_; }
  const std::optional<Flaw>& later_flaw() const { return later_flaw_; }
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
  std::optional<double> ParseInStyle(std::string_view text);
  void AddLabel(std::string_view text);
  void AddUndecided(std::string_view text);
  void BecomeNumbers();
  void Refuse(int row, std::string_view text, std::string cause);
  void RefuseAsNumber(int row, std::string_view text);

  Cells cells_;
  const bool may_be_labels_;
  const NumberStyle style_;
  const size_t expected_rows_;
  MemoryBudget& budget_;
  Column column_;
  absl::flat_hash_map<std::string, int> codes_;
  std::optional<std::string> first_text_;
  std::optional<Flaw> flaw_of_first_row_;
  std::optional<Flaw> later_flaw_;
  std::optional<Cell> point_;
  std::optional<Cell> comma_;
  bool comma_is_decimal_ = false;
  bool point_is_decimal_ = false;
  bool has_hundreds_ = false;
};

// Refuses the table if one of `builders`, which hold its columns, has a flaw. It names the first.
absl::Status CheckFlaws(const TablePlan& plan, const Table& table,
                        const std::vector<ColumnBuilder>& builders);

// Moves the builders' columns into the table, without a row of units, or refuses their first flaw.
absl::Status FinishColumns(const TablePlan& plan, const MemoryBudget& budget,
                           std::vector<ColumnBuilder> builders, Table& table);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_FILES_TABLES_COLUMN_BUILDER_H_
