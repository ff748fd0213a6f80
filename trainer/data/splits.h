#ifndef SOLVENT_TRAINER_DATA_SPLITS_H_
#define SOLVENT_TRAINER_DATA_SPLITS_H_

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "trainer/data/dataset.h"
#include "trainer/data/table_layout.h"
#include "trainer/files/tables/table.h"

namespace solvent {

// The time in each of some rows, from a column of dates or numbers.
absl::StatusOr<std::vector<double>> ReadTimes(const Table& table, int column,
                                              std::span<const int> rows, v1::TableOptions& options);

// The column that puts a table in order of time where the user named none, so that a table saved
// newest first does not train on the future. That is its one column of dates, or a long table's
// `sample`. Several columns of dates are refused unless the file is in order of one already.
absl::StatusOr<std::optional<int>> FindTimeColumn(const Table& table, const Layout& layout,
                                                  v1::DateOrder order);

// Sets the data's splits. `times` is empty, or rises with the samples.
absl::Status SplitSamples(const Table& table, const Layout& layout, std::span<const int> first_rows,
                          Doubles times, Dataset& data, std::vector<std::string>& notes);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_DATA_SPLITS_H_
