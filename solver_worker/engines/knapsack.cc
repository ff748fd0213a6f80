#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>
#include <cstdint>
#include <functional>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "solver_worker/engines/engines.h"
#include "solver_worker/numerics/exact_sum.h"

namespace solvent {
namespace {

// Where values nearly equal weights, bounds prune little. Whole weights then go to a table; for
// others this search is still the quickest by far, so it gets a long budget.
constexpr std::int64_t kNodesBeforeTable = 20'000;
constexpr std::int64_t kNodesWithoutTable = 20'000'000;
constexpr double kLargestTable = 1e8;
constexpr double kLargestTableCapacity = 2e6;
constexpr int kDeepestRecursion = 1000;
constexpr size_t kMostCountedItems = 64;

// Moving a variable from the bound that uses least of the row to its other bound.
struct Item {
  double ratio;
  double profit;
  double weight;
  int variable;
};

using Items = std::vector<Item>;

struct Knapsack {
  // The point with no item taken.
  std::vector<double> empty_point;
  // By falling ratio, all with positive profit and weight.
  Items items;
  double capacity = 0;
};

// Ties keep their order. Among a few items, counting those ahead of each is quicker than sorting:
// it has no branches to mispredict.
void SortByRatio(Items& items) {
  const size_t count = items.size();
  if (count > kMostCountedItems) {
    std::ranges::stable_sort(items, std::greater(), &Item::ratio);
    return;
  }
  std::array<Item, kMostCountedItems> unsorted;
  std::array<float, kMostCountedItems> keys{};
  for (size_t i = 0; i < count; ++i) {
    unsorted[i] = items[i];
    keys[i] = static_cast<float>(std::min<double>(items[i].ratio, FLT_MAX));
  }
  const size_t padded = (count + 7) / 8 * 8;
  std::array<std::uint8_t, kMostCountedItems> tied{};
  for (size_t i = 0; i < count; ++i) {
    int place = 0;
    for (size_t j = 0; j < padded; ++j) place += keys[j] > keys[i] ? 1 : 0;
    // Items with one key take neighbouring places, where their exact ratios order them.
    int at = place + tied[place]++;
    for (; at > place && items[at - 1].ratio < unsorted[i].ratio; --at) items[at] = items[at - 1];
    items[at] = unsorted[i];
  }
}

Knapsack KnapsackFor(const KnapsackRow& row, Doubles cost) {
  Knapsack knapsack{row.lightest_point, Items(row.weighted.size()), row.capacity};
  for (const int j : row.weightless) knapsack.empty_point[j] = cost[j] < 0 ? 1 : 0;
  Items& items = knapsack.items;
  size_t count = 0;
  for (const auto& [j, weight, direction] : row.weighted) {
    const double profit = -direction * cost[j];
    // Written whether or not it is kept, since a branch on a noisy profit is often mispredicted.
    items[count] = {profit / weight, profit, weight, j};
    count += profit > 0 ? 1 : 0;
  }
  items.resize(count);
  SortByRatio(items);
  return knapsack;
}

void Flip(const Item& item, std::vector<double>& point) {
  point[item.variable] = 1 - point[item.variable];
}

// Searches outward from the first item that the greedy packing leaves out: it adds later items
// while there is room, and drops earlier ones while there is none. Gains are relative to that
// packing.
class CoreSearch {
 public:
  using Flips = absl::InlinedVector<int, 16>;

  CoreSearch(const Items& items, double gain_to_beat, std::int64_t budget, Limits& limits)
      : items_(items), gain_to_beat_(gain_to_beat), budget_(budget), limits_(limits) {}

  // Returns false if it gave up. NOLINTNEXTLINE(misc-no-recursion): the depth is capped.
  bool Explore(double gain, double room, int earlier, int later) {
    if (nodes_ == budget_ || flips_.size() > kDeepestRecursion) return false;
    if (++nodes_ % 65536 == 0 && limits_.Interrupted()) return false;
    const bool fits = room >= 0;
    if (fits && gain > gain_to_beat_) {
      gain_to_beat_ = gain + Search::kTolerance;
      best_flips_ = flips_;
    }
    const double direction = fits ? 1 : -1;
    while (fits ? later < items_.size() : earlier >= 0) {
      const int index = fits ? later++ : earlier--;
      const Item& item = items_[index];
      if (gain + room * item.ratio <= gain_to_beat_) break;
      flips_.push_back(index);
      if (!Explore(gain + direction * item.profit, room - direction * item.weight, earlier,
                   later)) {
        return false;
      }
      flips_.pop_back();
    }
    return true;
  }

  const Flips& best_flips() const { return best_flips_; }
  std::int64_t nodes() const { return nodes_; }

 private:
  const Items& items_;
  double gain_to_beat_;
  const std::int64_t budget_;
  Limits& limits_;
  std::int64_t nodes_ = 0;
  Flips flips_;
  Flips best_flips_;
};

bool SuitsTable(const Knapsack& knapsack) {
  return knapsack.capacity <= kLargestTableCapacity &&
         knapsack.capacity * static_cast<double>(knapsack.items.size()) <= kLargestTable &&
         std::ranges::all_of(knapsack.items, [](const Item& item) {
           return item.weight == std::rint(item.weight);
         });
}

// Dynamic programming over the capacity.
std::vector<double> SolveByTable(const Knapsack& knapsack) {
  const auto width = static_cast<std::int64_t>(knapsack.capacity) + 1;
  const std::int64_t count = std::ssize(knapsack.items);
  std::vector<double> best(width);
  std::vector<bool> taken(width * count);
  for (std::int64_t i = 0; i < count; ++i) {
    const auto weight = static_cast<std::int64_t>(knapsack.items[i].weight);
    for (std::int64_t room = width - 1; room >= weight; --room) {
      const double profit = best[room - weight] + knapsack.items[i].profit;
      if (profit > best[room]) {
        best[room] = profit;
        taken[i * width + room] = true;
      }
    }
  }
  std::vector<double> point = knapsack.empty_point;
  for (std::int64_t i = count - 1, room = width - 1; i >= 0; --i) {
    if (!taken[i * width + room]) continue;
    Flip(knapsack.items[i], point);
    room -= static_cast<std::int64_t>(knapsack.items[i].weight);
  }
  return point;
}

}  // namespace

Verdict SolveKnapsack(Search& search) {
  const auto& row = search.program().knapsack_row;
  if (!row) return Verdict::kUndecided;
  Knapsack knapsack = KnapsackFor(*row, search.cost());
  const bool relaxed = search.program().integers.empty();
  // So that 0.1 + 0.2 fits in 0.3, and sums of cents in a budget of billions.
  const double size = 1 + std::abs(knapsack.capacity);
  if (!relaxed) knapsack.capacity += std::min(1e-7, 1e-13 * size) + kRoundingError * size;
  if (knapsack.capacity < 0) return Verdict::kUndecided;

  const Items& items = knapsack.items;
  std::vector<double> point = knapsack.empty_point;
  double room = knapsack.capacity;
  int first_out = 0;
  for (; first_out < items.size() && items[first_out].weight <= room; ++first_out) {
    room -= items[first_out].weight;
    Flip(items[first_out], point);
  }
  const double greedy_value = search.ValueOf(point);
  const bool all_fit = first_out == items.size();
  search.RaiseBound(all_fit ? greedy_value : greedy_value - room * items[first_out].ratio);
  const auto conclude = [&](Doubles best) {
    return search.Offer(best) ? Verdict::kProven : Verdict::kUndecided;
  };
  if (all_fit) return conclude(point);
  if (relaxed) {
    double& value = point[items[first_out].variable];
    value = std::abs(value - room / items[first_out].weight);
    return conclude(point);
  }

  const bool suits_table = SuitsTable(knapsack);
  Limits& limits = search.limits();
  CoreSearch core(
      items, greedy_value - search.CutoffWith(greedy_value),
      std::min(suits_table ? kNodesBeforeTable : kNodesWithoutTable, limits.nodes_left()), limits);
  const bool complete = core.Explore(0, room, first_out - 1, first_out);
  limits.CountNodes(core.nodes());
  for (const int index : core.best_flips()) Flip(items[index], point);
  if (complete && core.best_flips().empty() && !search.Improves(greedy_value))
    return Verdict::kProven;
  if (complete) return conclude(point);
  search.Offer(point);
  return suits_table && !limits.Reached() ? conclude(SolveByTable(knapsack)) : Verdict::kUndecided;
}

}  // namespace solvent
