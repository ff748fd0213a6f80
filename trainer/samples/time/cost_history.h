#ifndef SOLVENT_TRAINER_SAMPLES_TIME_COST_HISTORY_H_
#define SOLVENT_TRAINER_SAMPLES_TIME_COST_HISTORY_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "trainer/samples/raw_samples.h"

namespace solvent {

// The costs of the samples before some new ones, for a model with lags. They are in file order.
struct CostHistory {
  // The costs that the table gives. Those that the model knows are spelled as it spells them.
  std::vector<std::string> names;
  // A row for each sample, with a number for each of `names`. NaN is unknown.
  std::vector<double> costs;
  // Each sample's series, as SeriesOfRows names it.
  std::vector<std::string> series;
  // It is empty if the table has no time column.
  std::vector<double> times;
  // Says where a user finds each sample, for messages.
  std::vector<std::string> places;
  Diagnostics warnings;
};

// Reads a wide or long table's costs and times, and passes over its other columns. Of the request
// it takes the possible costs, the options, the schema and the limit.
absl::StatusOr<CostHistory> ReadCostHistory(const std::string& file_name, TableFile file,
                                            const TableRequest& request);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_TIME_COST_HISTORY_H_
