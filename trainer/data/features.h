// From a table's columns to a data set's features.
#ifndef SOLVENT_TRAINER_DATA_FEATURES_H_
#define SOLVENT_TRAINER_DATA_FEATURES_H_

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "trainer/data/dataset.h"
#include "trainer/data/table_layout.h"
#include "trainer/files/tables/table.h"

namespace solvent {

// Below, `rows` holds the table's row for each of the data set's rows of features, or this.
inline constexpr int kNoRow = -1;

// Chooses `data.schema`'s columns from the training samples. Columns that turn out to be ids, or
// to hold nothing, leave the layout's features.
absl::Status FitFeatures(const Table& table, std::span<const int> rows, Layout& layout,
                         Dataset& data);

// Fills in the features that `data.schema` describes. With `fit`, it also sets the schema's fills.
absl::Status EncodeFeatures(const Table& table, std::span<const int> rows, const Layout& layout,
                            bool fit, std::int64_t max_values, Dataset& data,
                            std::vector<std::string>& notes);

std::vector<std::string> FeatureNames(const v1::TableSchema& schema);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_DATA_FEATURES_H_
