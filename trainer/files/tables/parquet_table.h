#ifndef SOLVENT_TRAINER_FILES_TABLES_PARQUET_TABLE_H_
#define SOLVENT_TRAINER_FILES_TABLES_PARQUET_TABLE_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "trainer/files/tables/table.h"

namespace solvent {

// Gives what the same table gives as CSV. Rows count from 1.
absl::StatusOr<Table> ReadParquetTable(std::string_view bytes, const TablePlan& plan);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_FILES_TABLES_PARQUET_TABLE_H_
