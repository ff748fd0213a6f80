// Saying where the costs of some cases may lie.
#ifndef SOLVENT_TRAINER_MODELS_DISTRIBUTION_DISTRIBUTION_H_
#define SOLVENT_TRAINER_MODELS_DISTRIBUTION_DISTRIBUTION_H_

#include <span>
#include <string>
#include <vector>

#include "solvent/v1/stored_model.pb.h"
#include "trainer/models/cost_model.h"
#include "trainer/models/forecasters/rows/feature_rows.h"

namespace solvent {

// What one member of a distribution's mixture makes of some cases' errors, in units of their
// spread.
struct Shape {
  static Shape Plain(size_t cases, size_t width);
  // From the 10% and the 90% quantiles of the errors.
  static Shape Between(Predictions lows, Predictions highs);
  // Moves this by `weight` times what `other` adds to a plain one.
  void Mix(double weight, const Shape& other);

  Predictions shifts;
  Predictions stretches;
};

// Returns the spreads that a distribution's shapes are in units of.
Predictions PlainSpreads(const v1::Distribution& distribution, Predictions predicted);
Spread Shaped(Predictions centres, Predictions plain_spreads, const Shape& shape);
// `centres` is the forecast of the cases.
Spread Locate(const v1::Distribution& distribution, const Dataset& data,
              std::span<const Case> cases, Predictions centres);

// Returns the costs of the case at an index, given an error for each of the distribution's columns.
// A cost that the sample lacks stays at its centre. Where there are `blocks`, as in Planning, the
// errors are joint only within each, and only there can an order be kept.
std::vector<double> CostsAt(const v1::Distribution& distribution, const Dataset& data, int sample,
                            const Spread& spread, size_t index, Doubles errors,
                            std::span<const int> blocks = {});

// Returns the distribution's own scenarios.
Outlook SpreadOut(const v1::Distribution& distribution, const Dataset& data,
                  std::span<const Case> cases, const Spread& spread);

inline int ScenarioCount(const v1::Distribution& distribution) {
  return distribution.errors_size() / distribution.column_count();
}

// The shared column that a cost takes if it has none of its own.
int SharedColumnOf(std::string_view cost_name, int shared_columns);

// Returns a long table's distribution for other costs, which are found by name among the model's. A
// new one takes the least of the spreads, their mean unit and the widest limits.
v1::Distribution ForCosts(const v1::Distribution& distribution, const CostNames& names,
                          std::span<const std::string> other_names);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_DISTRIBUTION_DISTRIBUTION_H_
