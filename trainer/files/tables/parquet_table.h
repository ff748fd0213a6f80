#ifndef SOLVENT_TRAINER_FILES_TABLES_PARQUET_TABLE_H_
#define SOLVENT_TRAINER_FILES_TABLES_PARQUET_TABLE_H_

#include "absl/status/statusor.h"
#include "trainer/files/tables/table.h"

namespace solvent {

// Reads the file's parts as one table, with the result that the same table would give as CSV. Rows
// count from 1, through all the parts. A folder called NAME=VALUE in a part's path, as Spark writes
// for a partition, adds a column called NAME.
absl::StatusOr<Table> ReadParquetTable(TableFile& file, const TablePlan& plan);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_FILES_TABLES_PARQUET_TABLE_H_
