#include "trainer/tasks/carry/drivers.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <queue>
#include <utility>

#include "absl/container/flat_hash_set.h"

namespace solvent {
namespace {

// The variables and then the rows of a task, joined by its entries and by what it carries.
class TaskLinks {
 public:
  TaskLinks(Carried carried, const v1::Task& task, const Stages* stages)
      : variables_(VariableCount(task.milp())), nodes_(variables_ + RowCount(task.milp())) {
    for (int row = 0; row < RowCount(task.milp()); ++row) {
      ForEachEntry(task.milp().matrix(), row, [&](int j, double) {
        nodes_[j].next.push_back(variables_ + row);
        nodes_[variables_ + row].next.push_back(j);
      });
    }
    for (const CarriedAmount& amount : carried)
      nodes_[amount.variable].next.push_back(NodeOf(amount.place));
    if (stages != nullptr && !stages->places.empty()) {
      int cost = task.cost_map().cost_count() - static_cast<int>(stages->places.size());
      for (const std::optional<Place>& place : stages->places) {
        if (place) nodes_[NodeOf(*place)].costs.push_back(cost);
        ++cost;
      }
      return;
    }
    for (int j = 0; j < variables_; ++j) {
      ForEachEntry(task.cost_map().multipliers(), j,
                   [&](int cost, double) { nodes_[j].costs.push_back(cost); });
    }
  }

  std::vector<int> NearestCosts(const Place& place) const {
    using Reached = std::pair<std::int64_t, int>;
    std::priority_queue<Reached, std::vector<Reached>, std::greater<>> queue;
    queue.emplace(0, NodeOf(place));
    absl::flat_hash_set<int> seen;
    std::vector<int> costs;
    for (std::int64_t nearest = 0; !queue.empty(); queue.pop()) {
      const auto [distance, index] = queue.top();
      if (!costs.empty() && distance > nearest) break;
      if (!seen.insert(index).second) continue;
      const Node& node = nodes_[index];
      nearest = distance;
      costs.insert(costs.end(), node.costs.begin(), node.costs.end());
      const std::int64_t step = index < variables_ ? 1 : std::ssize(node.next);
      for (const int next : node.next) queue.emplace(distance + step, next);
    }
    std::ranges::sort(costs);
    costs.erase(std::ranges::unique(costs).begin(), costs.end());
    return costs;
  }

 private:
  struct Node {
    std::vector<int> next;
    std::vector<int> costs;
  };

  int NodeOf(const Place& place) const {
    return place.row >= 0 ? variables_ + place.row : place.variable;
  }

  const int variables_;
  std::vector<Node> nodes_;
};

}  // namespace

std::vector<std::vector<int>> DriversOf(Carried carried, const v1::Task& task,
                                        const Stages* stages) {
  const TaskLinks links(carried, task, stages);
  std::vector<std::vector<int>> drivers;
  drivers.reserve(carried.size());
  for (const CarriedAmount& amount : carried) drivers.push_back(links.NearestCosts(amount.place));
  return drivers;
}

}  // namespace solvent
