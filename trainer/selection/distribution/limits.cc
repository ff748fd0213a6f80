#include "trainer/selection/distribution/limits.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <ranges>

namespace solvent {
namespace {

struct Gaps {
  double least = kInfinity;
  double mean = 0;
  // The lower cost's mean.
  double level = 0;
};

// Returns nothing unless the order held on enough samples to be a rule, and both costs varied.
std::optional<Gaps> GapsBetween(const Dataset& data, std::span<const int> samples, int lower,
                                int upper) {
  constexpr double kFewestSamples = 30;
  Gaps gaps;
  double count = 0;
  Doubles first;
  bool lower_varies = false;
  bool upper_varies = false;
  for (const int sample : samples) {
    if (!data.Has(sample, lower) || !data.Has(sample, upper)) continue;
    const Doubles costs = data.Costs(sample);
    const double gap = costs[upper] - costs[lower];
    if (gap < 0) return std::nullopt;
    if (first.empty()) first = costs;
    lower_varies |= costs[lower] != first[lower];
    upper_varies |= costs[upper] != first[upper];
    ++count;
    gaps = {std::min(gaps.least, gap), gaps.mean + (gap - gaps.mean) / count,
            gaps.level + (costs[lower] - gaps.level) / count};
  }
  if (count < kFewestSamples || !lower_varies || !upper_varies) return std::nullopt;
  return gaps;
}

}  // namespace

void SetLimits(const Dataset& data, v1::Distribution& distribution) {
  std::vector<double> lows(data.cost_count());
  std::vector<double> highs(data.cost_count());
  for (const int sample : data.Fitted()) {
    for (int k = 0; k < data.cost_count(); ++k) {
      if (data.Costs(sample)[k] < 0) lows[k] = -kInfinity;
      if (data.Costs(sample)[k] > 0) highs[k] = kInfinity;
    }
  }
  const double low = std::ranges::min(lows);
  const double high = std::ranges::max(highs);
  for (int k = 0; k < data.cost_count(); ++k) {
    const bool is_unseen = data.features_per_cost && lows[k] == highs[k];
    distribution.add_lows(is_unseen ? low : lows[k]);
    distribution.add_highs(is_unseen ? high : highs[k]);
  }
}

std::vector<v1::CostOrder> SetOrders(const Dataset& data, const Predictions& spreads,
                                     v1::Distribution& distribution) {
  // Every pair is looked at, and every order in every scenario.
  constexpr size_t kMostCosts = 1500;
  constexpr size_t kOrdersForEachCost = 4;
  // These two are in units of the two costs' spreads together.
  constexpr double kWithinReach = 4;
  constexpr double kClose = 2;
  const size_t width = spreads.width;
  std::vector<int> costs;
  for (int k = 0; k < width; ++k) {
    if (distribution.columns(k) >= distribution.shared_columns()) costs.push_back(k);
  }
  if (costs.size() > kMostCosts) return {};
  std::vector<double> usual(width);
  for (size_t at = 0; at < spreads.costs.size(); ++at)
    usual[at % width] +=
        spreads.costs[at] * static_cast<double>(width) / static_cast<double>(spreads.costs.size());
  struct Found {
    int lower;
    int upper;
    double distance;
    double level;
  };
  const std::vector<int> samples = data.Fitted();
  std::vector<Found> found;
  for (const int lower : costs) {
    for (const int upper : costs) {
      const double reach = usual[lower] + usual[upper];
      const std::optional<Gaps> gaps =
          lower == upper ? std::nullopt : GapsBetween(data, samples, lower, upper);
      if (gaps && gaps->least < kWithinReach * reach)
        found.push_back({lower, upper, gaps->mean / reach, gaps->level});
    }
  }
  std::ranges::stable_sort(found, {}, &Found::distance);
  found.resize(std::min(found.size(), kOrdersForEachCost * width));
  std::ranges::stable_sort(found, {}, &Found::level);
  std::vector<v1::CostOrder> close;
  for (const Found& one : found) {
    v1::CostOrder& order = *distribution.add_orders();
    order.set_lower(one.lower);
    order.set_upper(one.upper);
    if (one.distance < kClose) close.push_back(order);
  }
  return close;
}

}  // namespace solvent
