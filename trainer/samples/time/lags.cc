#include "trainer/samples/time/lags.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <ranges>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "common/status_macros.h"
#include "common/validation.h"
#include "trainer/samples/feature_encoder.h"
#include "trainer/samples/time/calendar.h"
#include "trainer/samples/time/earlier_values.h"
#include "trainer/samples/time/lag_checks.h"
#include "trainer/samples/time/series_columns.h"
#include "trainer/samples/time/spikes.h"
#include "trainer/samples/value_ranges.h"

namespace solvent {
namespace {

constexpr int kLongestLag = 10'000;

// Returns each cost's delay. Where the user gives them, a name that fits no column is refused.
absl::StatusOr<std::vector<int>> DelaysOf(const Dataset& data, bool is_new) {
  const v1::TableOptions& options = data.schema.options();
  const std::vector<std::string>& columns =
      data.bound_columns.empty() ? data.cost_names : data.bound_columns;
  std::vector<std::string> distinct = columns;
  std::ranges::sort(distinct);
  distinct.erase(std::ranges::unique(distinct).begin(), distinct.end());
  const NameIndex names(distinct);
  std::vector<int> by_name(distinct.size(), std::max(options.cost_delay(), 1));
  for (const v1::ColumnDelay& own : options.column_delays()) {
    const std::vector<int> found = names.FindAll(own.column()).value_or(std::vector<int>());
    if (found.empty() && is_new) {
      return BadInput("`cost_delay` names ", Quote(own.column()),
                      ", which is none of the predicted columns: ", ListSome(distinct));
    }
    for (const int name : found) by_name[name] = own.delay();
  }
  std::vector<int> delays;
  delays.reserve(columns.size());
  for (const std::string& column : columns) delays.push_back(by_name[*names.FindExactly(column)]);
  return delays;
}

// Each mean gives a wide table as many features as it has costs, so it takes enough samples. Among
// few, most would have only a part of the level's values before them, and it would act as a trend.
void ChooseRecentMeans(size_t samples, bool is_long, v1::TableSchema& schema) {
  constexpr int kLevelValues = 28;
  constexpr size_t kFewestForLevel = 3 * kLevelValues;
  constexpr size_t kFewestSeasons = 50;
  const auto add = [&](int step, int count) {
    v1::RecentMean& mean = *schema.add_recent_means();
    mean.set_step(step);
    mean.set_count(count);
  };
  if (!is_long && samples < kFewestForLevel) return;
  add(1, kLevelValues);
  const int season = SeasonOf(schema.calendar());
  if (season > 1 && (is_long || samples >= kFewestSeasons * season)) add(season, 4);
  if (is_long) add(1, 7);
}

absl::Status FitPeriods(std::span<const int> fitted, const Zone& zone, RawSamples& raw) {
  Dataset& data = raw.samples.data;
  v1::TableSchema& schema = data.schema;
  std::vector<std::vector<double>> times;
  if (raw.layout.time) {
    const std::vector<std::string> names = SeriesOfRows(raw.table, raw.layout, raw.first_rows);
    std::map<std::string, std::vector<double>> by_series;
    for (const int sample : data.timeline.InOrder({fitted.begin(), fitted.end()}))
      by_series[names[sample]].push_back(data.timeline.times()[sample]);
    std::ranges::move(std::views::values(by_series), std::back_inserter(times));
    // New samples are put in order by the same column, even if the user did not name it.
    if (schema.options().time_column().empty())
      schema.mutable_options()->set_time_column(raw.table.header[*raw.layout.time]);
  }
  if (schema.options().lags_count_samples()) {
    for (size_t i = 1; !times.empty() && i < times[0].size(); ++i)
      schema.set_longest_time_step(
          std::max(schema.longest_time_step(), times[0][i] - times[0][i - 1]));
    return absl::OkStatus();
  }
  std::optional<PeriodLength> length;
  if (!schema.options().every().empty()) {
    SOLVENT_ASSIGN_OR_RETURN(length, ParsePeriodLength(schema.options().every()));
  }
  *schema.mutable_calendar() =
      times.empty() ? v1::Calendar()
                    : FitCalendar(times, !data.timeline.dates().empty(), zone, length);
  ChooseRecentMeans(fitted.size(), data.features_per_cost, schema);
  return absl::OkStatus();
}

// Makes the blocks of features of one sample at a time.
class LagWriter {
 public:
  // It adds to the data's remarks.
  LagWriter(const EarlierValues& earlier, std::vector<int> delays, Dataset& data)
      : earlier_(earlier),
        data_(data),
        schema_(data.schema),
        spikes_(earlier, data),
        delays_(std::move(delays)),
        values_(delays_.size() * (schema_.options().lags_size() + schema_.recent_means_size())),
        counts_(delays_.size()) {}

  // Returns a value for each block and cost, which is NaN if nothing stands in for it. It adds the
  // lags that are missing for the costs that `wanted` marks to `missing`.
  Doubles Write(int sample, const auto& wanted, std::int64_t& missing) {
    const auto& lags = schema_.options().lags();
    for (int i = 0; i < schema_.recent_means_size(); ++i) {
      const v1::RecentMean& mean = schema_.recent_means(i);
      Average(sample, mean.step(), mean.count(), 2 * mean.count(), Block(lags.size() + i));
    }
    const bool has_level = !schema_.recent_means().empty();
    for (int i = 0; i < lags.size(); ++i) {
      const int lag = lags[i];
      const int stand_ins = lag == 1 ? kStandInsForLatest : kStandIns;
      Average(sample, lag, 1, schema_.has_calendar() ? 1 + stand_ins : 1, Block(i));
      for (size_t cost = 0; cost < delays_.size(); ++cost) {
        const Moment* const own = BackBy(sample, FirstKnown(lag, delays_[cost]));
        missing += wanted(cost) && (own == nullptr || std::isnan(earlier_.Values(*own)[cost]));
        if (own != nullptr && wanted(cost) && Block(i)[cost] != earlier_.Values(*own)[cost])
          RemarkOnSpike(sample, *own, cost, lag);
      }
    }
    for (size_t i = 0; has_level && i < values_.size(); ++i) {
      if (std::isnan(values_[i])) values_[i] = Block(lags.size())[i % delays_.size()];
    }
    return values_;
  }

 private:
  using Moment = EarlierValues::Moment;
  static constexpr int kStandIns = 3;
  static constexpr int kStandInsForLatest = 27;

  // The first multiple of a step at which a cost is known.
  static std::int64_t FirstKnown(int step, int delay) {
    return std::int64_t{(delay + step - 1) / step} * step;
  }

  std::span<double> Block(int block) {
    return std::span(values_).subspan(block * delays_.size(), delays_.size());
  }

  // Neighbouring costs nearly always ask for the same moment.
  const Moment* BackBy(int sample, std::int64_t periods) {
    if (std::exchange(last_asked_, {sample, periods}) != std::pair(sample, periods))
      last_found_ = earlier_.Back(sample, periods);
    return last_found_;
  }

  void RemarkOnSpike(int sample, const Moment& moment, size_t cost, int lag) {
    const bool is_old = std::ranges::any_of(schema_.options().lags(), [&](int other) {
      return FirstKnown(other, delays_[cost]) < FirstKnown(lag, delays_[cost]);
    });
    for (const Spikes::Spike& spike : spikes_.SeenBy(sample, moment, delays_)) {
      if (spike.cost != cost) continue;
      const std::string name = Quote(absl::StrCat(data_.cost_names[cost], ", ", lag, " before"));
      data_.remarks.push_back({.sample = sample,
                               .text = DescribeSpike(name, spike.value, spike.damped),
                               .is_old = is_old});
    }
  }

  // Returns a moment's values as a sample takes them. They last until the next call.
  Doubles DampedValues(int sample, const Moment& moment) {
    const Doubles values = earlier_.Values(moment);
    const std::vector<Spikes::Spike> spikes = spikes_.SeenBy(sample, moment, delays_);
    if (spikes.empty()) return values;
    damped_.assign(values.begin(), values.end());
    for (const Spikes::Spike& spike : spikes) damped_[spike.cost] = spike.damped;
    return damped_;
  }

  // Gives each cost the mean of its `count` latest known values, among `reach` that are a step
  // apart.
  void Average(int sample, int step, int count, int reach, std::span<double> means) {
    std::ranges::fill(means, 0);
    std::ranges::fill(counts_, 0);
    for (size_t first = 0, end = 0; first < delays_.size(); first = end) {
      while (end < delays_.size() && delays_[end] == delays_[first]) ++end;
      size_t unfinished = end - first;
      ForEachSource(sample, step, delays_[first], reach, [&](Doubles values) {
        for (size_t cost = first; cost < end; ++cost) {
          if (std::isnan(values[cost]) || counts_[cost] == count) continue;
          means[cost] += values[cost];
          unfinished -= ++counts_[cost] == count ? 1 : 0;
        }
        return unfinished > 0;
      });
    }
    for (size_t cost = 0; cost < means.size(); ++cost)
      means[cost] = counts_[cost] > 0 ? means[cost] / counts_[cost] : kMissing;
  }

  // Visits earlier values, the latest first, while `visit` returns true. Steps of one period pass
  // over any gap, so that a series keeps its level through a closure.
  void ForEachSource(int sample, int step, int delay, int reach, const auto& visit) {
    if (step > 1) {
      for (std::int64_t i = 0; i < reach; ++i) {
        const Moment* const source = earlier_.Back(sample, FirstKnown(step, delay) + i * step);
        if (source != nullptr && !visit(DampedValues(sample, *source))) return;
      }
      return;
    }
    const std::int64_t latest = earlier_.Of(sample).period.place - delay;
    for (const Moment& source : std::views::reverse(earlier_.Before(sample))) {
      if (source.period.place > latest || !source.period.is_open) continue;
      if (reach-- == 0 || !visit(DampedValues(sample, source))) return;
    }
  }

  const EarlierValues& earlier_;
  Dataset& data_;
  const v1::TableSchema& schema_;
  const Spikes spikes_;
  const std::vector<int> delays_;
  std::vector<double> values_;
  std::vector<double> damped_;
  std::vector<int> counts_;
  std::pair<int, std::int64_t> last_asked_ = {-1, 0};
  const Moment* last_found_ = nullptr;
};

// Writes the features from `before` on of some samples, with NaN where nothing stands in. It
// returns how many of their lags are missing.
std::int64_t WriteLags(std::span<const int> samples, size_t before, LagWriter& writer,
                       Dataset& data) {
  const size_t costs = data.cost_count();
  const size_t stride = data.feature_count();
  std::int64_t missing = 0;
  for (const int sample : samples) {
    const auto has = [&](size_t cost) { return data.Has(sample, cost); };
    const Doubles values = writer.Write(sample, has, missing);
    double* const rows = &data.features[stride * data.feature_rows() * sample + before];
    if (!data.features_per_cost) std::ranges::copy(values, rows);
    for (size_t i = 0; data.features_per_cost && i < values.size(); ++i) {
      if (has(i % costs)) rows[i % costs * stride + i / costs] = values[i];
    }
  }
  return missing;
}

void FitLagFills(std::span<const int> fitted, size_t before, Dataset& data) {
  std::vector<double> sums(data.feature_count());
  std::vector<double> counts(sums.size());
  for (const int sample : fitted) {
    for (int row = 0; row < data.feature_rows(); ++row) {
      if (data.features_per_cost && !data.Has(sample, row)) continue;
      const Doubles values = data.FeaturesOfCost(sample, row);
      for (size_t f = before; f < values.size(); ++f) {
        if (std::isnan(values[f])) continue;
        sums[f] += values[f];
        ++counts[f];
      }
    }
  }
  for (size_t f = before; f < sums.size(); ++f)
    data.schema.add_fills(sums[f] / std::max(counts[f], 1.0));
}

// Gives the data the names and roles of the new features, and room for them.
void AddLagFeatures(size_t rows, Dataset& data) {
  const size_t before = data.feature_names.size();
  data.feature_roles.resize(before);
  const auto add = [&](FeatureRole::Kind kind, const std::string& what) {
    for (int cost = 0; cost < (data.features_per_cost ? 1 : data.cost_count()); ++cost) {
      data.feature_roles.push_back({kind, cost});
      data.feature_names.push_back(
          absl::StrCat(data.features_per_cost ? "cost" : data.cost_names[cost], ", ", what));
    }
  };
  for (const int lag : data.schema.options().lags())
    add(FeatureRole::Kind::kLag, absl::StrCat(lag, " before"));
  for (int i = 0; i < data.schema.recent_means_size(); ++i) {
    const v1::RecentMean& mean = data.schema.recent_means(i);
    add(i == 0 ? FeatureRole::Kind::kLevel : FeatureRole::Kind::kRecentMean,
        absl::StrCat("mean of the last ", mean.count(),
                     mean.step() > 1 ? absl::StrCat(", ", mean.step(), " apart") : ""));
  }
  const size_t stride = data.feature_names.size();
  std::vector<double> features(rows * stride);
  for (size_t row = 0; row < rows; ++row)
    std::copy_n(data.features.data() + row * before, before, &features[row * stride]);
  data.features = std::move(features);
}

}  // namespace

absl::Status SettleLags(v1::TableOptions& options) {
  SOLVENT_RETURN_IF_ERROR(CheckRange("`cost_delay`", options.cost_delay(), 0, kLongestLag));
  if (!options.series_columns().empty() && !options.bindings().empty())
    return BadInput("`series_columns` is for a wide table; with `bindings`, each name is a series");
  int shortest = options.cost_delay();
  for (const v1::ColumnDelay& own : options.column_delays()) {
    SOLVENT_RETURN_IF_ERROR(
        CheckRange("`cost_delay` of " + Quote(own.column()), own.delay(), 1, kLongestLag));
    shortest = std::min(shortest, own.delay());
  }
  auto& lags = *options.mutable_lags();
  for (const int lag : lags) {
    SOLVENT_RETURN_IF_ERROR(CheckRange("each of `lags`", lag, 1, kLongestLag));
    if (lag >= shortest) continue;
    return BadInput("`lags` has ", lag, ", but with a `cost_delay` of ", shortest,
                    " the values of so recent a sample are not known in time");
  }
  std::ranges::sort(lags);
  lags.erase(std::unique(lags.begin(), lags.end()), lags.end());
  return absl::OkStatus();
}

bool HasValidLags(const v1::TableSchema& schema) {
  const auto is_valid = [](const v1::RecentMean& mean) {
    return mean.step() >= 1 && mean.step() <= 10'080 && mean.count() >= 1 && mean.count() <= 1000;
  };
  return IsValidCalendar(schema.calendar()) && std::ranges::all_of(schema.recent_means(), is_valid);
}

void CopyFittedLags(const v1::TableSchema& from, v1::TableSchema& to) {
  to.set_longest_time_step(from.longest_time_step());
  to.clear_calendar();
  if (from.has_calendar()) *to.mutable_calendar() = from.calendar();
  *to.mutable_recent_means() = from.recent_means();
}

std::int64_t LagFeatureCount(const v1::TableSchema& schema, int costs, bool is_long) {
  return std::int64_t{schema.options().lags_size() + schema.recent_means_size()} *
         (is_long ? 1 : costs);
}

absl::Status AddLags(const TableRequest& request, std::span<const int> fitted, RawSamples& raw) {
  Dataset& data = raw.samples.data;
  v1::TableSchema& schema = data.schema;
  if (data.holds_decisions) return BadInput("`lags` needs true costs, and the table has decisions");
  const bool is_new = request.schema == nullptr;
  SOLVENT_ASSIGN_OR_RETURN(const Zone zone, Zone::Named(schema.options().time_zone()));
  SOLVENT_ASSIGN_OR_RETURN(std::vector<int> delays, DelaysOf(data, is_new));
  if (is_new) {
    SOLVENT_RETURN_IF_ERROR(FitPeriods(fitted, zone, raw));
  } else {
    CopyFittedLags(*request.schema, schema);
  }
  const size_t before = data.feature_names.size();
  const size_t stride = before + LagFeatureCount(schema, data.cost_count(), data.features_per_cost);
  if (!is_new && schema.fills_size() != stride)
    return BadInput("the model was not trained with these `lags`, or not on this shape of table");
  SOLVENT_RETURN_IF_ERROR(CheckFeatureCount(raw, stride, request.max_values));
  SOLVENT_ASSIGN_OR_RETURN(const EarlierValues earlier,
                           EarlierValues::Gather(raw, request.history, zone));
  SOLVENT_RETURN_IF_ERROR(CheckHistory(earlier, request, raw));

  AddLagFeatures(raw.feature_rows().size(), data);
  LagWriter writer(earlier, std::move(delays), data);
  std::vector<int> kept = data.train;
  kept.insert(kept.end(), data.validation.begin(), data.validation.end());
  std::vector<int> kept_fitted;
  std::ranges::copy_if(
      kept, std::back_inserter(kept_fitted),
      [all = std::set(fitted.begin(), fitted.end())](int sample) { return all.contains(sample); });
  kept.insert(kept.end(), data.test.begin(), data.test.end());
  const std::int64_t missing = WriteLags(kept, before, writer, data);
  if (is_new) FitLagFills(kept_fitted, before, data);
  for (size_t i = 0; i < data.features.size(); ++i) {
    if (std::isnan(data.features[i])) data.features[i] = schema.fills(static_cast<int>(i % stride));
  }
  if (missing == 0) return absl::OkStatus();
  raw.samples.notes.Note(
      "missing-lags",
      absl::StrCat(missing, missing == 1 ? " earlier value is" : " earlier values are",
                   " missing. ",
                   schema.has_calendar() ? "The same lag further back stands in, or else a mean"
                                         : "The training mean stands in"));
  return absl::OkStatus();
}

}  // namespace solvent
