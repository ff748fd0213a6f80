#ifndef SOLVENT_TRAINER_FILES_TABLES_CSV_TABLE_H_
#define SOLVENT_TRAINER_FILES_TABLES_CSV_TABLE_H_

#include <optional>
#include <string_view>

#include "absl/status/statusor.h"
#include "trainer/files/tables/table.h"

namespace solvent {

inline constexpr int kMostLinesAboveHeader = 50;

// The header is the first line with expected names, and the separator is the comma, semicolon or
// tab that sets those names apart. Empty rows are left out. Without a `style`, the numbers
// themselves must show their decimal mark. The text is UTF-8.
absl::StatusOr<Table> ReadCsvTable(std::string_view text, const TablePlan& plan,
                                   std::optional<NumberStyle> style, std::string_view line_word);

// How much the best of a text's first lines looks like the header. 0 means that none does.
int HeaderEvidence(std::string_view text, const TablePlan& plan);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_FILES_TABLES_CSV_TABLE_H_
