#include "solver_worker/presolve/flow_bounds.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace solvent {
namespace {

// The arcs are all integers or all continuous, since flow leaves a path by one amount throughout.
class Network {
 public:
  Network(const PreparedMilp& program, Doubles cost, Doubles lower, Doubles upper, bool integer)
      : program_(program),
        lower_(lower),
        upper_(upper),
        is_arc_(program.variables()),
        is_node_(program.rows()),
        parent_(program.rows()) {
    std::iota(parent_.begin(), parent_.end(), 0);
    for (int j = 0; j < program.variables(); ++j) {
      is_arc_[j] = cost[j] >= 0 && program.milp.integer(j) == integer && std::isfinite(lower[j]) &&
                   upper[j] - lower[j] > 1;
      // The nodes are the rows that less flow could break. All others only gain by it.
      program.ForEachInColumn(j, [&](int row, double entry) {
        const double side = entry > 0 ? program.row_lower[row] : program.row_upper[row];
        if (is_arc_[j] && std::abs(entry) == 1 && std::isfinite(side)) is_node_[row] = true;
      });
    }
    for (int j = 0; j < program.variables(); ++j) is_arc_[j] = is_arc_[j] && Connect(j);
  }

  void Bound(std::vector<double>& bounds) {
    std::vector<double> need(program_.rows());
    for (int row = 0; row < program_.rows(); ++row) {
      if (is_node_[row]) need[Root(row)] += NeedOf(row);
    }
    for (int j = 0; j < program_.variables(); ++j) {
      if (!is_arc_[j]) continue;
      program_.ForEachInColumn(j, [&](int row, double) {
        if (is_node_[row]) bounds[j] = std::ceil(lower_[j] + need[Root(row)]);
      });
    }
  }

 private:
  int Root(int row) {
    while (parent_[row] != row) row = parent_[row] = parent_[parent_[row]];
    return row;
  }

  // Joins the nodes at a variable's two ends. Returns false if it is no arc.
  bool Connect(int j) {
    std::array<int, 2> ends = {-1, -1};
    bool is_arc = true;
    program_.ForEachInColumn(j, [&](int row, double entry) {
      if (is_node_[row]) {
        is_arc &= std::abs(entry) == 1 && std::exchange(ends[entry > 0 ? 1 : 0], row) < 0;
      } else {
        is_arc &= std::isinf(entry > 0 ? program_.row_lower[row] : program_.row_upper[row]);
      }
    });
    if (is_arc && ends[0] >= 0 && ends[1] >= 0) parent_[Root(ends[0])] = Root(ends[1]);
    return is_arc;
  }

  // The most that a node can have to take in or send out, beyond its arcs' lower bounds.
  double NeedOf(int row) const {
    double least = 0;
    double most = 0;
    ForEachEntry(program_.milp.matrix(), row, [&](int j, double entry) {
      if (entry == 0) return;
      const double upper = is_arc_[j] ? lower_[j] : upper_[j];
      least += entry * (entry > 0 ? lower_[j] : upper);
      most += entry * (entry > 0 ? upper : lower_[j]);
    });
    const double lower = program_.row_lower[row];
    const double upper = program_.row_upper[row];
    return std::ceil(std::max(
        {0.0, std::isinf(lower) ? 0 : lower - least, std::isinf(upper) ? 0 : most - upper}));
  }

  const PreparedMilp& program_;
  const Doubles lower_;
  const Doubles upper_;
  std::vector<bool> is_arc_;
  std::vector<bool> is_node_;
  // Links each node towards the one that stands for its part of the network.
  std::vector<int> parent_;
};

}  // namespace

std::vector<double> FlowBounds(const PreparedMilp& program, Doubles cost, Doubles lower,
                               Doubles upper) {
  std::vector<double> bounds(program.variables(), kInfinity);
  for (const bool integer : {false, true})
    Network(program, cost, lower, upper, integer).Bound(bounds);
  return bounds;
}

}  // namespace solvent
