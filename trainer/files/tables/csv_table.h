#ifndef SOLVENT_TRAINER_FILES_TABLES_CSV_TABLE_H_
#define SOLVENT_TRAINER_FILES_TABLES_CSV_TABLE_H_

#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/status/statusor.h"
#include "trainer/files/tables/column_builder.h"
#include "trainer/files/tables/table.h"

namespace solvent {

inline constexpr int kMostLinesAboveHeader = 50;

// How messages name a row: by its line or its row in a sheet, both from 1, or by its place in a
// frame, from 0.
enum class Numbering : std::uint8_t { kLines, kSheetRows, kFrameRows };

// Reads UTF-8 text as a table. The header is the first line that holds names which `plan` expects,
// and the separator is the comma, semicolon or tab that sets those names apart. Empty rows are left
// out. Without a `style`, the decimal mark is inferred from the numbers.
absl::StatusOr<Table> ReadCsvTable(std::string_view text, const TablePlan& plan,
                                   std::optional<NumberStyle> style, Numbering numbering,
                                   MemoryBudget& budget);

struct HeaderLine {
  // It counts from 1.
  int number = 0;
  // How much the line looks like the header, or 0 if no line does. A title line may hold one
  // expected name too, but seldom two.
  int evidence = 0;
};

// Finds the line, among a text's first, that looks most like the header.
absl::StatusOr<HeaderLine> FindHeaderLine(std::string_view text, const TablePlan& plan,
                                          const MemoryBudget& budget);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_FILES_TABLES_CSV_TABLE_H_
