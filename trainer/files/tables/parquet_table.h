#ifndef SOLVENT_TRAINER_FILES_TABLES_PARQUET_TABLE_H_
#define SOLVENT_TRAINER_FILES_TABLES_PARQUET_TABLE_H_

#include <span>

#include "absl/status/statusor.h"
#include "trainer/files/tables/table.h"

namespace solvent {

// Gives what the same table gives as CSV. Rows count from 1, through all the parts. A folder
// called NAME=VALUE in a part's path, as Spark writes for a partition, gives a column.
absl::StatusOr<Table> ReadParquetTable(std::span<const TableFile::Part> parts,
                                       const SizeLimit& limit, const TablePlan& plan);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_FILES_TABLES_PARQUET_TABLE_H_
