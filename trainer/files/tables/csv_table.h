#ifndef SOLVENT_TRAINER_FILES_TABLES_CSV_TABLE_H_
#define SOLVENT_TRAINER_FILES_TABLES_CSV_TABLE_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "trainer/files/tables/table.h"

namespace solvent {

// The header is the first line with expected names, and the separator is the comma, semicolon or
// tab that sets those names apart. Empty rows are left out.
absl::StatusOr<Table> ReadCsvTable(std::string_view bytes, const TablePlan& plan);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_FILES_TABLES_CSV_TABLE_H_
