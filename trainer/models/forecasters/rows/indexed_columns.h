// Finds the series in a wide table, from how its costs and columns are named.
#ifndef SOLVENT_TRAINER_MODELS_FORECASTERS_ROWS_INDEXED_COLUMNS_H_
#define SOLVENT_TRAINER_MODELS_FORECASTERS_ROWS_INDEXED_COLUMNS_H_

#include <optional>
#include <string>
#include <vector>

#include "solvent/v1/forecaster.pb.h"
#include "trainer/samples/dataset.h"

namespace solvent {

// A cost's own features are its lags and the columns that have its index or a part of it, as
// promotion_s2_p101 and rain_s2 have that of demand_s2_p101.
// This returns nothing for a long table, or where the costs are not alike: they have neither a stem
// in common nor features of their own.
std::optional<v1::RowForEachCost> FindIndexedColumns(const Dataset& data);

// Returns as many labels for each of one or more costs, numbered from 0: one for each part of their
// index that some costs share, such as the store, and one for the cost itself.
std::vector<int> LabelsOfCosts(const std::vector<std::string>& names);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_FORECASTERS_ROWS_INDEXED_COLUMNS_H_
