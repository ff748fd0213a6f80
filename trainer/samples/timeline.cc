#include "trainer/samples/timeline.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace solvent {

Timeline::Timeline(std::vector<double> times, bool are_dates, const v1::TableOptions& options,
                   size_t series)
    : is_history_(true), times_(std::move(times)), are_dates_(are_dates) {
  int delay = std::max(options.cost_delay(), 1);
  for (const v1::ColumnDelay& own : options.column_delays()) delay = std::max(delay, own.delay());
  gap_ = std::max<size_t>(std::max(options.time_gap(), 0), (delay - 1) * series);
}

std::vector<int> Timeline::InOrder(std::vector<int> samples) const {
  if (!times_.empty())
    std::ranges::stable_sort(samples, {}, [&](int sample) { return times_[sample]; });
  return samples;
}

size_t Timeline::StartOfTime(std::span<const int> samples, size_t place) const {
  if (times_.empty() || place == samples.size()) return place;
  return std::ranges::lower_bound(samples, times_[samples[place]], {},
                                  [&](int sample) { return times_[sample]; }) -
         samples.begin();
}

std::span<const int> Timeline::KnownAt(std::span<const int> samples, size_t place) const {
  place = StartOfTime(samples, place);
  return samples.first(StartOfTime(samples, place - std::min(place, gap_)));
}

std::vector<size_t> Timeline::Periods(std::span<const int> samples, size_t length,
                                      size_t count) const {
  std::vector<size_t> starts(count + 1);
  for (size_t i = 0; i <= count; ++i)
    starts[i] = StartOfTime(samples, samples.size() - (count - i) * length / count);
  return starts;
}

std::vector<int> Timeline::Blocks(std::span<const int> samples) const {
  constexpr size_t kBlocks = 10;
  if (!is_history_) return {};
  std::vector<int> places(samples.size());
  std::iota(places.begin(), places.end(), 0);
  if (!times_.empty())
    std::ranges::stable_sort(places, {}, [&](int place) { return times_[samples[place]]; });
  const std::vector<size_t> starts =
      Periods(InOrder({samples.begin(), samples.end()}), samples.size(), kBlocks);
  std::vector<int> blocks(samples.size());
  for (int block = 0; block < kBlocks; ++block) {
    for (size_t i = starts[block]; i < starts[block + 1]; ++i) blocks[places[i]] = block;
  }
  return blocks;
}

}  // namespace solvent
