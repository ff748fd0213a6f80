#ifndef SOLVENT_TRAINER_DATA_TABLE_DATASET_H_
#define SOLVENT_TRAINER_DATA_TABLE_DATASET_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "trainer/data/dataset.h"

namespace solvent {

// Reads a wide or long CSV table. The data set's costs are those of `possible_costs` that the table
// gives, in that order, and its features are sorted by name, so the order of columns is no matter.
absl::StatusOr<Dataset> ReadTableDataset(const std::string& file_name, std::string_view bytes,
                                         std::span<const std::string> possible_costs,
                                         std::int64_t max_values);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_DATA_TABLE_DATASET_H_
