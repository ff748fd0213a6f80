#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "solver_worker/engines/engines.h"

namespace solvent {
namespace {

// Each path is a search over the whole network, so the simplex method wins when many are needed.
constexpr std::int64_t kArcVisitBudget = 50'000'000;

// A column leaves the row where it has a 1 and enters the row where it has a -1. One more node,
// the ground, takes the missing ends, and a row's range is an arc from it.
struct Arc {
  int from;
  int to;
  double lower;
  double upper;
  double cost;
  double flow = 0;
};

// Whole numbers keep the flows exact, and make the optimum integral.
bool IsWholeOrInfinite(double bound) {
  return std::isinf(bound) || (bound == std::rint(bound) && std::abs(bound) <= 1e12);
}

std::optional<std::vector<Arc>> FindArcs(const PreparedMilp& p, Doubles cost) {
  if (p.entry_values.size() > 2 * p.lower.size() ||
      !std::ranges::all_of(p.entry_values, [](double value) { return std::abs(value) == 1; })) {
    return std::nullopt;
  }
  const int ground = p.rows();
  std::vector<Arc> arcs;
  arcs.reserve(p.variables() + p.rows());
  for (int j = 0; j < p.variables(); ++j) {
    Arc arc{ground, ground, p.lower[j], p.upper[j], cost[j]};
    bool repeated = false;
    p.ForEachInColumn(j, [&](int row, double value) {
      repeated |= std::exchange(value > 0 ? arc.from : arc.to, row) != ground;
    });
    if (repeated) return std::nullopt;
    arcs.push_back(arc);
  }
  for (int row = 0; row < p.rows(); ++row) {
    arcs.push_back({ground, row, p.row_lower[row], p.row_upper[row], 0});
  }
  const bool whole = std::ranges::all_of(arcs, [](const Arc& arc) {
    return IsWholeOrInfinite(arc.lower) && IsWholeOrInfinite(arc.upper);
  });
  if (!whole) return std::nullopt;
  return arcs;
}

// Successive shortest paths. Every arc starts at its cheapest bound, which leaves no negative
// cycle; surpluses are then sent to deficits along paths of least reduced cost.
class FlowSolver {
 public:
  FlowSolver(std::vector<Arc> arcs, int nodes)
      : arcs_(std::move(arcs)),
        starts_(nodes + 2),
        surplus_(nodes),
        potential_(nodes),
        distance_(nodes),
        arrival_(nodes) {
    for (Arc& arc : arcs_) {
      arc.flow = arc.cost == 0 ? std::clamp(0.0, arc.lower, arc.upper)
                               : (arc.cost > 0 ? arc.lower : arc.upper);
      surplus_[arc.from] -= arc.flow;
      surplus_[arc.to] += arc.flow;
      if (arc.lower == arc.upper) continue;
      ++starts_[arc.from + 2];
      ++starts_[arc.to + 2];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    incident_.resize(starts_.back());
    for (int a = 0; a < arcs_.size(); ++a) {
      if (arcs_[a].lower == arcs_[a].upper) continue;
      incident_[starts_[arcs_[a].from + 1]++] = a;
      incident_[starts_[arcs_[a].to + 1]++] = a;
    }
  }

  // Returns whether the flow is optimal. Infeasibility is left for CBC to confirm.
  bool Solve(Limits& limits) {
    for (int source = 0; source < surplus_.size(); ++source) {
      while (surplus_[source] > 0) {
        if (visits_ > kArcVisitBudget || limits.Interrupted()) return false;
        const int sink = NearestDeficit(source);
        if (sink < 0) return false;
        Send(source, sink);
      }
    }
    return true;
  }

  const std::vector<Arc>& arcs() const { return arcs_; }

 private:
  static double Room(const Arc& arc, int leaving) {
    return arc.from == leaving ? arc.upper - arc.flow : arc.flow - arc.lower;
  }
  static int OtherEnd(const Arc& arc, int node) { return arc.from == node ? arc.to : arc.from; }

  // Dijkstra's method. Returns -1 if no deficit can be reached.
  int NearestDeficit(int source) {
    std::ranges::fill(distance_, kInfinity);
    visits_ += std::ssize(distance_);
    distance_[source] = 0;
    heap_.assign(1, {0.0, source});
    while (!heap_.empty()) {
      std::ranges::pop_heap(heap_, std::greater());
      const auto [distance, node] = heap_.back();
      heap_.pop_back();
      if (distance > distance_[node]) continue;
      if (surplus_[node] < 0) {
        for (int v = 0; v < potential_.size(); ++v)
          potential_[v] += std::min(distance_[v], distance);
        return node;
      }
      for (int i = starts_[node]; i < starts_[node + 1]; ++i, ++visits_) {
        const Arc& arc = arcs_[incident_[i]];
        if (Room(arc, node) == 0) continue;
        const int next = OtherEnd(arc, node);
        const double reduced =
            (arc.from == node ? arc.cost : -arc.cost) + potential_[node] - potential_[next];
        const double through = distance + std::max(reduced, 0.0);
        if (through >= distance_[next]) continue;
        distance_[next] = through;
        arrival_[next] = incident_[i];
        heap_.emplace_back(through, next);
        std::ranges::push_heap(heap_, std::greater());
      }
    }
    return -1;
  }

  void Send(int source, int sink) {
    double amount = std::min(surplus_[source], -surplus_[sink]);
    for (int node = sink; node != source;) {
      const Arc& arc = arcs_[arrival_[node]];
      node = OtherEnd(arc, node);
      amount = std::min(amount, Room(arc, node));
    }
    for (int node = sink; node != source;) {
      Arc& arc = arcs_[arrival_[node]];
      arc.flow += arc.to == node ? amount : -amount;
      node = OtherEnd(arc, node);
    }
    surplus_[source] -= amount;
    surplus_[sink] += amount;
  }

  std::vector<Arc> arcs_;
  // Node v touches the arcs incident_[starts_[v]] to incident_[starts_[v + 1] - 1].
  std::vector<int> starts_;
  std::vector<int> incident_;
  std::vector<double> surplus_;
  std::vector<double> potential_;
  std::vector<double> distance_;
  std::vector<int> arrival_;
  std::vector<std::pair<double, int>> heap_;
  std::int64_t visits_ = 0;
};

}  // namespace

Verdict SolveNetworkFlow(Search& search) {
  const PreparedMilp& program = search.program();
  std::optional<std::vector<Arc>> arcs = FindArcs(program, search.cost());
  if (!arcs || !program.BoundsLimit(search.cost())) return Verdict::kUndecided;
  FlowSolver solver(*std::move(arcs), program.rows() + 1);
  if (!solver.Solve(search.limits())) return Verdict::kUndecided;
  std::vector<double> point(program.variables());
  for (int j = 0; j < program.variables(); ++j) point[j] = solver.arcs()[j].flow;
  if (!search.Offer(point)) return Verdict::kUndecided;
  search.RaiseBound(search.incumbent_value());
  return Verdict::kProven;
}

}  // namespace solvent
