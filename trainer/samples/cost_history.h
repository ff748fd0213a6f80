#ifndef SOLVENT_TRAINER_SAMPLES_COST_HISTORY_H_
#define SOLVENT_TRAINER_SAMPLES_COST_HISTORY_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "trainer/samples/raw_samples.h"

namespace solvent {

// The costs of the samples before some new ones, for a model with lags. They are in file order.
struct CostHistory {
  // A row for each sample, with a number for each of the request's possible costs. NaN is unknown.
  std::vector<double> costs;
  // For each sample, whether it gives the cost of a variable that has since gone.
  std::vector<bool> has_other_costs;
  // It is empty if the table has no time column.
  std::vector<double> times;
  // Says where a user finds each sample, for messages.
  std::vector<std::string> places;
};

// Reads a wide or long table's costs and times, and passes over its other columns and variables. Of
// the request it takes the possible costs, the options and the limit.
absl::StatusOr<CostHistory> ReadCostHistory(const std::string& file_name, TableFile file,
                                            const TableRequest& request);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_COST_HISTORY_H_
