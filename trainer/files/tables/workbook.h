#ifndef SOLVENT_TRAINER_FILES_TABLES_WORKBOOK_H_
#define SOLVENT_TRAINER_FILES_TABLES_WORKBOOK_H_

#include "absl/status/statusor.h"
#include "trainer/files/tables/table.h"

namespace solvent {

// Reads a sheet of an .xlsx workbook as its CSV export would be read, but with every digit of each
// number, and with dates whatever their format. Rows keep the sheet's numbers. What is held is
// counted in the file's budget.
absl::StatusOr<Table> ReadWorkbookTable(TableFile& file, const TablePlan& plan);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_FILES_TABLES_WORKBOOK_H_
