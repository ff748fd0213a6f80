// How a forecaster follows the costs to a level that it was not fitted at; see v1::RecentLevel.
#ifndef SOLVENT_TRAINER_MODELS_FORECASTERS_ROWS_RECENT_LEVEL_H_
#define SOLVENT_TRAINER_MODELS_FORECASTERS_ROWS_RECENT_LEVEL_H_

#include <optional>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "solvent/v1/forecaster.pb.h"
#include "trainer/samples/dataset.h"

namespace solvent {

// The units of a row's costs, as v1::LevelUnits describes them. By default they are the table's.
struct RowUnits {
  double FromCost(double cost) const { return (cost - level) / size; }
  double ToCost(double value) const { return level + value * size; }
  // Returns the units that apply these first, and then `inner`.
  RowUnits Then(const RowUnits& inner) const { return {ToCost(inner.level), size * inner.size}; }

  double level = 0;
  double size = 1;
};

// Returns the features that show a level which all the costs share, and how that acts on them. It
// returns nothing if there are none, or the costs are too unlike each other.
std::optional<v1::RecentLevel> FindRecentLevel(const Dataset& data);

// Gives such a level to a forecaster whose rows have been arranged, from the samples that it is
// fitted to, oldest first. With `always`, no level counts as usual.
void FitRecentLevel(v1::RecentLevel level, const Dataset& data, std::span<const int> samples,
                    bool always, v1::Forecaster& forecaster);

absl::Status CheckRecentLevel(const v1::RecentLevel& level, int features);

// A sample as a forecaster takes it.
struct Recentred {
  // How much of the way to the centre it has been moved, from 0 to 1.
  double share = 0;
  RowUnits units;
  // All its features. This is empty if the share is 0.
  std::vector<double> features;
};

// Measures samples' recent levels. A series that comes or goes does not move them.
class LevelMeter {
 public:
  // Both arguments must outlive this.
  LevelMeter(const v1::Forecaster& forecaster, const Dataset& data);

  double LevelOf(int sample) const;
  // A forecaster with no recent level takes the sample as it is.
  Recentred Recentre(int sample) const;

 private:
  const v1::RecentLevel& level_;
  const Dataset& data_;
  // For each row of features, how far its series' mean is above that of all. A new one has none.
  std::vector<std::optional<double>> offsets_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_FORECASTERS_ROWS_RECENT_LEVEL_H_
