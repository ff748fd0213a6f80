#include "trainer/models/forecasters/rows/recent_level.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <utility>

#include "common/status_macros.h"
#include "common/validation.h"
#include "trainer/models/forecasters/rows/feature_rows.h"

namespace solvent {
namespace {

// Prices and demands share no level.
bool HasOneKindOfCost(const Dataset& data) {
  const int entries = data.schema.uncertain_entries_size();
  std::set<std::string_view> columns(data.bound_columns.begin(), data.bound_columns.end());
  columns.erase("");
  return (entries == 0 || entries == data.cost_count()) && columns.size() <= 1;
}

// Whether the costs' means differ by little more than each cost varies, as a day's prices do.
bool CostsAreOfOneSize(const Dataset& data, std::span<const int> samples) {
  double count = 0;
  double sum = 0;
  double squares = 0;
  double squared_means = 0;
  for (int k = 0; k < data.cost_count(); ++k) {
    double own_count = 0;
    double own_sum = 0;
    for (const int sample : samples) {
      if (!data.Has(sample, k)) continue;
      ++own_count;
      own_sum += data.Costs(sample)[k];
      squares += data.Costs(sample)[k] * data.Costs(sample)[k];
    }
    count += own_count;
    sum += own_sum;
    squared_means += own_count > 0 ? own_sum * own_sum / own_count : 0;
  }
  const double between = squared_means - sum * sum / count;
  // Series that differ by more than their common mean are of different sizes, however they vary.
  return between <= 4 * (squares - squared_means) && between <= 0.25 * sum * sum / count;
}

}  // namespace

std::optional<v1::RecentLevel> FindRecentLevel(const Dataset& data) {
  v1::RecentLevel level;
  std::set<int> followed;
  for (const v1::EarlierColumn& column : data.schema.earlier_columns()) {
    level.add_features(column.feature());
    followed.insert(column.cost());
  }
  for (int f = 0; f < data.feature_roles.size(); ++f) {
    if (data.feature_roles[f].kind == FeatureRole::Kind::kColumn) continue;
    level.add_features(f);
    followed.insert(data.feature_roles[f].cost);
  }
  if (level.features().empty() || !HasOneKindOfCost(data)) return std::nullopt;
  const bool is_positive = std::ranges::all_of(
      data.schema.cost_ranges(), [](const v1::ValueRange& range) { return range.low() >= 0; });
  // Differences between costs drive decisions, and whether those grow with the level is not known.
  // Of a factor and a sum, each side takes the one that promises less.
  level.set_scales_down(is_positive);
  if (CostsAreOfOneSize(data, data.Fitted())) return level;
  level.set_scales_up(true);
  const bool follows_all = data.features_per_cost || std::ssize(followed) == data.cost_count();
  return is_positive && follows_all ? std::optional(level) : std::nullopt;
}

void FitRecentLevel(v1::RecentLevel level, const Dataset& data, std::span<const int> samples,
                    bool always, v1::Forecaster& forecaster) {
  *forecaster.mutable_recent_level() = level;
  const LevelMeter meter(forecaster, data);
  std::vector<double> levels;
  levels.reserve(samples.size());
  for (const int sample : samples) levels.push_back(meter.LevelOf(sample));
  const Doubles latest = Doubles(levels).last((levels.size() + 3) / 4);
  level.set_centre(std::accumulate(latest.begin(), latest.end(), 0.0) /
                   static_cast<double>(latest.size()));
  // Too few samples lie beyond these for a fit to have learned from them.
  std::ranges::sort(levels);
  const size_t rare = levels.size() / 100;
  level.set_usual_low(always ? level.centre() : levels[rare]);
  level.set_usual_high(always ? level.centre() : levels[levels.size() - 1 - rare]);
  if (always || level.usual_low() < level.usual_high()) {
    *forecaster.mutable_recent_level() = std::move(level);
  } else {
    forecaster.clear_recent_level();
  }
}

absl::Status CheckRecentLevel(const v1::RecentLevel& level, int features) {
  for (const int f : level.features())
    SOLVENT_RETURN_IF_ERROR(CheckRange("features", f, 0, features - 1));
  if (std::isfinite(level.usual_high() - level.usual_low()) &&
      level.usual_low() <= level.usual_high() && std::isfinite(level.centre()))
    return absl::OkStatus();
  return BadInput("it needs a finite range and centre");
}

LevelMeter::LevelMeter(const v1::Forecaster& forecaster, const Dataset& data)
    : level_(forecaster.recent_level()), data_(data), offsets_(data.feature_rows(), 0.0) {
  const auto& means = forecaster.cost_levels();
  if (level_.features().empty() || !data.features_per_cost || means.empty()) return;
  const double mean = std::accumulate(means.begin(), means.end(), 0.0) / means.size();
  std::ranges::transform(FindCosts(forecaster.known_costs(), data.cost_names), offsets_.begin(),
                         [&](std::optional<int> known) {
                           return known ? std::optional(means[*known] - mean) : std::nullopt;
                         });
}

double LevelMeter::LevelOf(int sample) const {
  double sum = 0;
  double count = 0;
  for (int row = 0; row < data_.feature_rows(); ++row) {
    const std::optional<double>& offset = offsets_[row];
    if (!offset || (data_.features_per_cost && !data_.Has(sample, row))) continue;
    for (const int f : level_.features()) sum += data_.FeaturesOfCost(sample, row)[f] - *offset;
    count += level_.features_size();
  }
  return count > 0 ? sum / count : level_.centre();
}

Recentred LevelMeter::Recentre(int sample) const {
  if (level_.features().empty()) return {};
  // The move starts and ends this many widths of the usual range beyond it, so it makes no jump.
  constexpr double kStart = 0.1;
  constexpr double kEnd = 0.3;
  const double own = LevelOf(sample);
  const double excess = std::max(level_.usual_low() - own, own - level_.usual_high());
  const double width = level_.usual_high() - level_.usual_low();
  Recentred moved{.share =
                      width > 0 ? std::min((excess / width - kStart) / (kEnd - kStart), 1.0) : 1};
  if (!(moved.share > 0)) return {};
  const double target = std::lerp(own, level_.centre(), moved.share);
  const bool scales = (own > target ? level_.scales_up() : level_.scales_down()) && target > 0;
  // After a closure the level is zero, which no factor can undo.
  constexpr double kLeastFactor = 0.05;
  moved.units = scales ? RowUnits{.size = std::max(own / target, kLeastFactor)}
                       : RowUnits{.level = own - target};
  const Doubles features = data_.Features(sample);
  moved.features.assign(features.begin(), features.end());
  for (size_t first = 0; first < features.size(); first += data_.feature_count()) {
    for (const int f : level_.features())
      moved.features[first + f] = moved.units.FromCost(features[first + f]);
  }
  return moved;
}

}  // namespace solvent
