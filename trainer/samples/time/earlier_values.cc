#include "trainer/samples/time/earlier_values.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "common/status_macros.h"
#include "trainer/samples/time/series_columns.h"
#include "trainer/samples/time/time_order.h"

namespace solvent {

EarlierValues::EarlierValues(const RawSamples& raw, const CostHistory* history, const Zone& zone)
    : raw_(raw),
      data_(raw.samples.data),
      history_(history),
      zone_(zone),
      has_times_(raw.layout.time && (history == nullptr || !history->times.empty())),
      follows_calendar_(has_times_ &&
                        data_.schema.calendar().unit() != v1::Calendar::UNIT_UNSPECIFIED) {}

absl::StatusOr<EarlierValues> EarlierValues::Gather(const RawSamples& raw,
                                                    const CostHistory* history, const Zone& zone) {
  EarlierValues values(raw, history, zone);
  values.ListMoments();
  if (values.follows_calendar_ && CountsPassingTime(values.data_.schema.calendar()))
    values.UnfoldRepeatedHours();
  SOLVENT_RETURN_IF_ERROR(values.Merge());
  SOLVENT_RETURN_IF_ERROR(values.CopyValues());
  return values;
}

void EarlierValues::ListMoments() {
  absl::flat_hash_map<std::string, int> numbers;
  const auto add = [&](std::span<const std::string> series, Doubles times, int Moment::* field) {
    for (int i = 0; i < series.size(); ++i) {
      moments_.push_back({.series = numbers.try_emplace(series[i], numbers.size()).first->second,
                          .time = times.empty() ? kMissing : times[i]});
      moments_.back().*field = i;
    }
  };
  if (history_ != nullptr) add(history_->series, history_->times, &Moment::earlier);
  add(SeriesOfRows(raw_.table, raw_.layout, raw_.first_rows),
      raw_.layout.time ? data_.timeline.times() : Doubles(), &Moment::sample);
}

int EarlierValues::LineOf(const Moment& moment) const {
  return moment.sample >= 0 ? data_.lines[moment.sample] : moment.earlier;
}

// Times with no offset give one hour twice in autumn, and only the file's order tells which is
// which. The second goes an hour later. Without a zone to place them, so do all later times.
void EarlierValues::UnfoldRepeatedHours() {
  constexpr double kHour = 3600;
  std::map<std::tuple<bool, int, double>, Moment*> firsts;
  std::vector<Moment*> seconds;
  std::set<double> repeated_hours;
  const bool has_zone = !data_.schema.options().time_zone().empty();
  for (Moment& moment : moments_) {
    const auto [first, is_new] =
        firsts.emplace(std::tuple(moment.sample >= 0, moment.series, moment.time), &moment);
    if (is_new || !(has_zone ? zone_.Repeats(zone_.ClockAt(moment.time)) : MayRepeat(moment.time)))
      continue;
    const auto older = first == firsts.begin() ? first : std::prev(first);
    const bool is_newest_first = LineOf(*older->second) > LineOf(moment);
    seconds.push_back(is_newest_first ? first->second : &moment);
    if (!has_zone) repeated_hours.insert(kHour * std::floor(moment.time / kHour));
  }
  for (Moment& moment : moments_) {
    const auto passed = repeated_hours.upper_bound(moment.time - kHour);
    moment.time += kHour * static_cast<double>(std::distance(repeated_hours.begin(), passed));
  }
  for (Moment* second : seconds) second->time += kHour;
}

absl::Status EarlierValues::Merge() {
  for (Moment& moment : moments_) {
    if (follows_calendar_) moment.period = PeriodAt(data_.schema.calendar(), zone_, moment.time);
  }
  // Unless both tables have times, all of the history comes first.
  const auto key = [&](const Moment& moment) {
    const double time = std::isnan(moment.time) ? LineOf(moment) : moment.time;
    return std::tuple(moment.series, !has_times_ && moment.sample >= 0,
                      follows_calendar_ ? static_cast<double>(moment.period.number) : time);
  };
  std::ranges::stable_sort(moments_, {}, key);
  std::vector<Moment> merged;
  moment_of_.resize(data_.sample_count());
  for (size_t i = 0; i < moments_.size(); ++i) {
    const Moment& moment = moments_[i];
    const bool is_new = i == 0 || std::isnan(moment.time) || key(moments_[i - 1]) != key(moment);
    if (!is_new && (moment.sample < 0) == (moments_[i - 1].sample < 0))
      return RefuseTwins(moments_[i - 1], moment);
    if (moment.series == series_starts_.size()) series_starts_.push_back(merged.size());
    if (is_new) {
      const auto count = static_cast<std::int64_t>(merged.size() - series_starts_.back());
      merged.push_back(moment);
      if (!follows_calendar_) merged.back().period = {count, count};
    }
    merged.back().sample = moment.sample;
    if (moment.sample >= 0) moment_of_[moment.sample] = merged.size() - 1;
  }
  moments_ = std::move(merged);
  series_starts_.push_back(moments_.size());
  return absl::OkStatus();
}

absl::Status EarlierValues::RefuseTwins(const Moment& first, const Moment& second) const {
  const std::string both = absl::StrCat(Describe(first), " and ", Describe(second));
  if (first.time != second.time) {
    return BadInput(both, " are in one period, since `lags` count ",
                    DescribePeriods(data_.schema.calendar()), " as in the training samples; give ",
                    "one row for each");
  }
  return BadInput(both, " have the same time, but `lags` need one sample for each. Remove one or, ",
                  "if a column tells them apart, train with it as `series_columns` or, if it has ",
                  "times of day, as `clock_column`");
}

absl::Status EarlierValues::CopyValues() {
  const size_t width = data_.cost_count();
  std::vector<std::optional<int>> in_history(width);
  if (history_ != nullptr) {
    const NameIndex names(history_->names);
    for (size_t cost = 0; cost < width; ++cost) {
      SOLVENT_ASSIGN_OR_RETURN(in_history[cost], names.Find(data_.cost_names[cost]));
    }
  }
  const auto is_known = [](double value) { return !std::isnan(value); };
  values_.assign(moments_.size() * width, kMissing);
  for (size_t i = 0; i < moments_.size(); ++i) {
    Moment& moment = moments_[i];
    const std::span<double> values = std::span(values_).subspan(i * width, width);
    if (moment.sample >= 0)
      std::copy_n(raw_.known_costs.data() + moment.sample * width, width, values.data());
    moment.has_values = std::ranges::any_of(values, is_known);
    if (moment.earlier < 0) continue;
    const size_t given = history_->names.size();
    const Doubles earlier = Doubles(history_->costs).subspan(moment.earlier * given, given);
    moment.has_values |= std::ranges::any_of(earlier, is_known);
    for (size_t cost = 0; cost < width; ++cost) {
      if (in_history[cost] && std::isnan(values[cost])) values[cost] = earlier[*in_history[cost]];
    }
  }
  return absl::OkStatus();
}

std::span<const EarlierValues::Moment> EarlierValues::Before(int sample) const {
  const size_t start = series_starts_[Of(sample).series];
  return moments().subspan(start, moment_of_[sample] - start);
}

const EarlierValues::Moment* EarlierValues::Back(int sample, std::int64_t periods) const {
  const std::span<const Moment> before = Before(sample);
  const std::int64_t place = Of(sample).period.place - periods;
  // Closed periods have the place of the open one that follows them, so that is the last of them.
  const auto after = std::ranges::upper_bound(before, place, {},
                                              [](const Moment& one) { return one.period.place; });
  if (after == before.begin()) return nullptr;
  const Moment& found = *std::prev(after);
  return found.period.place == place && found.period.is_open ? &found : nullptr;
}

Doubles EarlierValues::Values(const Moment& moment) const {
  const size_t width = data_.cost_count();
  return Doubles(values_).subspan((&moment - moments_.data()) * width, width);
}

std::string EarlierValues::Describe(const Moment& moment) const {
  return moment.sample >= 0 ? WhereAndWhen(raw_.table, raw_.layout, raw_.first_rows[moment.sample])
                            : history_->places[moment.earlier];
}

}  // namespace solvent
