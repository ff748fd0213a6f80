// The tableau is never refactorized, so its errors grow. No verdict rests on it: each is proved
// again from the original matrix, by the Lagrangian bound of the multipliers that it suggests.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "solver_worker/engines/node_lp.h"

namespace solvent {
namespace {

constexpr double kPrimalTolerance = 1e-9;
constexpr double kSmallestPivot = 1e-8;
// In the search's units, in which the largest cost is near 1e6.
constexpr double kDualTolerance = 1e-7;
constexpr double kProofTolerance = 1e-4;

// Variables 0 to n - 1 are the program's, and n + i is the activity of row i. Basic variable i is
// row i of the tableau times the nonbasic ones.
class TableauNodeLp : public NodeLp {
 public:
  explicit TableauNodeLp(const Search& search)
      : program_(search.program()),
        cost_(search.cost()),
        n_(program_.variables()),
        m_(program_.rows()),
        tableau_(n_ * m_),
        slopes_(cost_),
        lower_(program_.lower),
        upper_(program_.upper),
        value_(n_ + m_),
        variable_at_(n_ + m_),
        place_of_(n_ + m_),
        multipliers_(m_),
        reduced_costs_(n_) {
    lower_.insert(lower_.end(), program_.row_lower.begin(), program_.row_lower.end());
    upper_.insert(upper_.end(), program_.row_upper.begin(), program_.row_upper.end());
    std::iota(variable_at_.begin(), variable_at_.end(), 0);
    place_of_ = variable_at_;
    for (int j = 0; j < n_; ++j) {
      value_[j] = RestingValue(j);
      program_.ForEachInColumn(j, [&](int row, double entry) {
        Row(row)[j] = entry;
        value_[n_ + row] += entry * value_[j];
      });
    }
  }

  void SetBounds(int variable, double lower, double upper) override {
    lower_[variable] = lower;
    upper_[variable] = upper;
    if (place_of_[variable] < n_) MoveNonbasic(place_of_[variable], RestingValue(variable));
  }
  Doubles lower() const override { return Doubles(lower_).first(n_); }
  Doubles upper() const override { return Doubles(upper_).first(n_); }
  Doubles point() const override { return Doubles(value_).first(n_); }
  Doubles reduced_costs() const override { return reduced_costs_; }

  Outcome Solve(double cutoff) override {
    double objective = Dot(cost_, point());
    for (int pivots = 0; pivots < 5 * (n_ + m_); ++pivots) {
      const int row = MostViolatedRow();
      if (row < 0)
        return ProvesAtLeast(Dot(cost_, point())) ? Outcome::kOptimal : Outcome::kTrouble;
      if (objective >= cutoff && ProvesAtLeast(cutoff)) return Outcome::kPruned;
      const int leaving = variable_at_[n_ + row];
      const double target = std::clamp(value_[leaving], lower_[leaving], upper_[leaving]);
      const double change = target - value_[leaving];
      const int column = EnteringColumn(row, change > 0 ? 1 : -1);
      if (column < 0)
        return ProvesInfeasible(row, change > 0 ? 1 : -1) ? Outcome::kPruned : Outcome::kTrouble;
      const double step = change / Row(row)[column];
      objective += slopes_[column] * step;
      MoveNonbasic(column, value_[variable_at_[column]] + step);
      value_[leaving] = target;
      Pivot(row, column);
    }
    return Outcome::kTrouble;
  }

 private:
  double* Row(int row) { return tableau_.data() + static_cast<ptrdiff_t>(row) * n_; }

  // The bound at which a nonbasic variable is dual feasible.
  double RestingValue(int variable) const {
    const double slope = slopes_[place_of_[variable]];
    const double cheapest = slope > 0 ? lower_[variable] : upper_[variable];
    return slope == 0 || std::isinf(cheapest)
               ? std::clamp(value_[variable], lower_[variable], upper_[variable])
               : cheapest;
  }

  void MoveNonbasic(int column, double value) {
    const double step = value - std::exchange(value_[variable_at_[column]], value);
    for (int row = 0; row < m_ && step != 0; ++row)
      value_[variable_at_[n_ + row]] += Row(row)[column] * step;
  }

  int MostViolatedRow() const {
    int worst = -1;
    double worst_violation = kPrimalTolerance;
    for (int row = 0; row < m_; ++row) {
      const int v = variable_at_[n_ + row];
      const double violation = std::max(lower_[v] - value_[v], value_[v] - upper_[v]);
      if (violation > worst_violation) {
        worst = row;
        worst_violation = violation;
      }
    }
    return worst;
  }

  // The cheapest way to move the row's variable in `direction`; among near ties, the largest pivot.
  int EnteringColumn(int row, double direction) {
    const double* entries = Row(row);
    int best = -1;
    double best_slope = kInfinity;
    double best_pivot = 1;
    for (int column = 0; column < n_; ++column) {
      const double pivot = std::abs(entries[column]);
      if (pivot < kSmallestPivot) continue;
      const int v = variable_at_[column];
      const bool rises = entries[column] * direction > 0;
      if (value_[v] == (rises ? upper_[v] : lower_[v])) continue;
      const double slope = std::max(rises ? slopes_[column] : -slopes_[column], 0.0);
      const double advantage = best_slope * pivot - slope * best_pivot;
      const double tie = kDualTolerance * std::min(pivot, best_pivot);
      if (advantage > tie || (advantage >= -tie && pivot > best_pivot)) {
        best = column;
        best_slope = slope;
        best_pivot = pivot;
      }
    }
    return best;
  }

  void Pivot(int row, int column) {
    double* pivot_row = Row(row);
    const double inverse = 1 / pivot_row[column];
    for (int j = 0; j < n_; ++j) pivot_row[j] *= -inverse;
    pivot_row[column] = inverse;
    const auto substitute = [&](double* __restrict entries) {
      const double factor = std::exchange(entries[column], 0);
      if (std::abs(factor) < 1e-13) return;
      for (int j = 0; j < n_; ++j) entries[j] += factor * pivot_row[j];
    };
    for (int other = 0; other < m_; ++other) {
      if (other != row) substitute(Row(other));
    }
    substitute(slopes_.data());
    std::swap(variable_at_[column], variable_at_[n_ + row]);
    place_of_[variable_at_[column]] = column;
    place_of_[variable_at_[n_ + row]] = n_ + row;
  }

  // The least of cost_weight * cost . z - multipliers . (Az - r) over the bounds of z and r, which
  // no feasible point's cost_weight * cost . z is below.
  double LagrangianBound(double cost_weight, double negligible) {
    double bound = 0;
    magnitude_ = 0;
    const auto add = [&](int v, double slope) {
      const double cheapest = slope > 0 ? lower_[v] : upper_[v];
      const double term =
          slope * (std::isinf(cheapest) && std::abs(slope) <= negligible ? value_[v] : cheapest);
      bound += term;
      magnitude_ += std::abs(term);
    };
    for (int row = 0; row < m_; ++row) add(n_ + row, multipliers_[row]);
    for (int j = 0; j < n_; ++j) {
      double slope = cost_weight * cost_[j];
      program_.ForEachInColumn(j,
                               [&](int row, double entry) { slope -= multipliers_[row] * entry; });
      add(j, reduced_costs_[j] = slope);
    }
    return bound;
  }

  bool ProvesAtLeast(double value) {
    for (int row = 0; row < m_; ++row) {
      const int place = place_of_[n_ + row];
      multipliers_[row] = place < n_ ? slopes_[place] : 0;
    }
    return LagrangianBound(1, kDualTolerance) >= value - kProofTolerance - 1e-11 * std::abs(value);
  }

  // With no cost, a bound that is positive by more than its rounding errors is a contradiction.
  bool ProvesInfeasible(int row, double direction) {
    for (int i = 0; i < m_; ++i) {
      const int place = place_of_[n_ + i];
      multipliers_[i] = direction * (place < n_ ? -Row(row)[place] : (place == n_ + row ? 1 : 0));
    }
    const double bound = LagrangianBound(0, 1e-12);
    return bound > kPrimalTolerance / 2 + 1e-14 * magnitude_;
  }

  const PreparedMilp& program_;
  const std::vector<double>& cost_;
  const int n_;
  const int m_;
  std::vector<double> tableau_;
  // The objective's slope along each column of the tableau.
  std::vector<double> slopes_;
  // By variable.
  std::vector<double> lower_;
  std::vector<double> upper_;
  std::vector<double> value_;
  // Places 0 to n - 1 are the tableau's columns, and n + i is its row i.
  std::vector<int> variable_at_;
  std::vector<int> place_of_;
  std::vector<double> multipliers_;
  std::vector<double> reduced_costs_;
  // Of the terms of the last Lagrangian bound.
  double magnitude_ = 0;
};

}  // namespace

std::unique_ptr<NodeLp> MakeTableauNodeLp(Search& search) {
  return std::make_unique<TableauNodeLp>(search);
}

}  // namespace solvent
