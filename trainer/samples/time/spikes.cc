#include "trainer/samples/time/spikes.h"

#include <algorithm>
#include <cmath>

#include "trainer/samples/value_ranges.h"

namespace solvent {
namespace {

// A week of days holds every weekday's usual size.
constexpr size_t kNeighbours = 7;

// `series` has one series' moments, and `at` is a place among them.
std::optional<Spikes::Spike> SpikeAt(const EarlierValues& earlier,
                                     std::span<const Spikes::Moment> series, size_t at, int cost,
                                     Envelope envelope) {
  const auto value_at = [&](size_t place) { return earlier.Values(series[place])[cost]; };
  const double value = value_at(at);
  if (!envelope.IsSpike(value)) return std::nullopt;
  size_t known = 0;
  for (size_t place = at; place > 0 && known < kNeighbours; --place) {
    envelope.Add(value_at(place - 1));
    known += std::isnan(value_at(place - 1)) ? 0 : 1;
  }
  if (known == 0 || !envelope.IsSpike(value)) return std::nullopt;
  Spikes::Spike spike{cost, value, envelope.Damp(value)};
  for (size_t place = at + 1; place < std::min(series.size(), at + 1 + kNeighbours); ++place) {
    envelope.Add(value_at(place));
    if (envelope.IsSpike(value)) continue;
    spike.confirmed_at = series[place].period.place;
    break;
  }
  return spike;
}

}  // namespace

Spikes::Spikes(const EarlierValues& earlier, const Dataset& data) : earlier_(earlier) {
  const std::vector<const v1::ValueRange*> ranges = CostRanges(data.schema, data);
  for (std::span<const Moment> rest = earlier.moments(); !rest.empty();) {
    const auto end = std::ranges::upper_bound(rest, rest.front().series, {}, &Moment::series);
    const std::span<const Moment> series(rest.begin(), end);
    rest = rest.subspan(series.size());
    for (size_t at = 0; at < series.size(); ++at) {
      for (int k = 0; k < data.cost_count(); ++k) {
        if (ranges[k] == nullptr) continue;
        if (const auto spike = SpikeAt(earlier, series, at, k, Envelope(*ranges[k])))
          by_moment_[&series[at]].push_back(*spike);
      }
    }
  }
}

std::vector<Spikes::Spike> Spikes::SeenBy(int sample, const Moment& moment,
                                          std::span<const int> delays) const {
  const auto found = by_moment_.find(&moment);
  if (found == by_moment_.end()) return {};
  std::vector<Spike> spikes = found->second;
  std::erase_if(spikes, [&](const Spike& spike) {
    return spike.confirmed_at <= earlier_.Of(sample).period.place - delays[spike.cost];
  });
  return spikes;
}

}  // namespace solvent
