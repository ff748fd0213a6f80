// Sifting solves a linear program over a working
// set of its columns, with the others held at a bound. The duals then price all the columns, and
// the most promising join the set, until none would improve.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include "solver_worker/engines/clp_setup.h"
#include "solver_worker/engines/engines.h"
#include "solver_worker/engines/rounder.h"
#include "solver_worker/engines/rounding.h"

namespace solvent {
namespace {

constexpr int kMostRounds = 300;
// A violated row's price starts at this many times the largest cost, and rises by as much each time
// that it proves too low.
constexpr double kPenaltyFactor = 16;
constexpr int kMostRaises = 3;

class Sifter {
 public:
  // `basis` is empty for a cold start.
  Sifter(Search& search, Basis basis)
      : search_(search),
        program_(search.program()),
        variables_(program_.variables()),
        rows_(program_.rows()),
        stripes_(std::clamp(rows_ / 4, 200, 2000)),
        budget_(IterationBudget::AgainstCycling(program_)),
        cost_(search.cost()),
        basis_(std::move(basis)),
        point_(variables_),
        reduced_costs_(variables_),
        is_working_(variables_),
        penalty_(kPenaltyFactor * std::max(LargestMagnitude(search.cost()), 1.0)) {
    const bool is_cold = basis_.empty();
    if (is_cold) basis_.assign(variables_ + rows_, BasisStatus::kBasic);
    for (int j = 0; j < variables_; ++j) {
      if (is_cold) {
        basis_[j] = std::abs(program_.upper[j]) < std::abs(program_.lower[j])
                        ? BasisStatus::kAtUpper
                        : BasisStatus::kAtLower;
      }
      if (basis_[j] != BasisStatus::kBasic) Rest(j);
      is_working_[j] = !IsAtBound(j);
    }
    if (is_cold) AddViolations();
  }

  // Returns whether it found the relaxation's optimum.
  bool Run() {
    double least = kInfinity;
    for (int round = 0, raises = 0; round < kMostRounds; ++round) {
      if (!SolveWorkingSet()) return false;
      if (!violations_.empty() && total_violation_ == 0) {
        DropViolations();
        continue;
      }
      Price();
      // Columns that left at a degenerate vertex could come back for ever.
      if (value_ < least - Search::kTolerance) Shrink();
      least = std::min(least, value_);
      if (Grow()) continue;
      if (violations_.empty()) return true;
      if (++raises > kMostRaises) return false;
      penalty_ *= kPenaltyFactor;
      least = kInfinity;
    }
    return false;
  }

  Verdict Conclude() {
    if (RootSettles(point_, basis_, search_)) return Verdict::kProven;
    if (program_.integers.empty()) return Verdict::kUndecided;
    Dive();
    return search_.bound() >= search_.cutoff() ? Verdict::kProven : Verdict::kUndecided;
  }

 private:
  // A column that takes up what the first point misses a row by.
  struct Violation {
    int row;
    double sign;
    BasisStatus status = BasisStatus::kBasic;
  };

  bool IsAtBound(int j) const {
    return basis_[j] == BasisStatus::kAtLower || basis_[j] == BasisStatus::kAtUpper;
  }

  // Puts a column that is not basic at a bound that it has.
  void Rest(int j) {
    const bool has_lower = std::isfinite(program_.lower[j]);
    if (std::isfinite(program_.upper[j]) && (basis_[j] == BasisStatus::kAtUpper || !has_lower)) {
      basis_[j] = BasisStatus::kAtUpper;
      point_[j] = program_.upper[j];
    } else {
      basis_[j] = has_lower ? BasisStatus::kAtLower : BasisStatus::kBetween;
      point_[j] = has_lower ? program_.lower[j] : 0;
    }
  }

  std::vector<double> RestingActivities() const {
    std::vector<double> activities(rows_);
    for (int j = 0; j < variables_; ++j) {
      if (point_[j] == 0 || is_working_[j]) continue;
      program_.ForEachInColumn(
          j, [&](int row, double value) { activities[row] += value * point_[j]; });
    }
    return activities;
  }

  void AddViolations() {
    const std::vector<double> activities = RestingActivities();
    for (int row = 0; row < rows_; ++row) {
      const bool is_short = activities[row] < program_.row_lower[row];
      if (!is_short && activities[row] <= program_.row_upper[row]) continue;
      violations_.push_back({row, is_short ? 1.0 : -1.0});
      basis_[variables_ + row] = is_short ? BasisStatus::kAtLower : BasisStatus::kAtUpper;
    }
  }

  // A row's own slack can take the place of its violation in a basis.
  void DropViolations() {
    for (const Violation& violation : std::exchange(violations_, {})) {
      if (violation.status == BasisStatus::kBasic)
        basis_[variables_ + violation.row] = BasisStatus::kBasic;
    }
  }

  // The working columns come first, and then the violations. Returns the former.
  std::vector<int> Load(ClpSimplex& lp) {
    std::vector<int> working;
    std::vector<int> starts = {0};
    std::vector<int> rows;
    std::vector<double> values;
    std::vector<double> lower;
    std::vector<double> upper;
    std::vector<double> cost;
    Basis basis;
    const auto close_column = [&](double least, double most, double price, BasisStatus status) {
      starts.push_back(static_cast<int>(rows.size()));
      lower.push_back(least);
      upper.push_back(most);
      cost.push_back(price);
      basis.push_back(status);
    };
    const auto add_entry = [&](int row, double value) {
      rows.push_back(row);
      values.push_back(value);
    };
    for (int j = 0; j < variables_; ++j) {
      if (!is_working_[j]) continue;
      working.push_back(j);
      program_.ForEachInColumn(j, add_entry);
      close_column(program_.lower[j], program_.upper[j], cost_[j], basis_[j]);
    }
    for (const Violation& violation : violations_) {
      add_entry(violation.row, violation.sign);
      close_column(0, kInfinity, penalty_, violation.status);
    }
    // Clp does not take a program with no entries.
    if (rows.empty()) {
      add_entry(0, 1);
      close_column(0, 0, 0, BasisStatus::kAtLower);
    }
    std::vector<double> row_lower = program_.row_lower;
    std::vector<double> row_upper = program_.row_upper;
    const std::vector<double> resting = RestingActivities();
    for (int row = 0; row < rows_; ++row) {
      row_lower[row] -= resting[row];
      row_upper[row] -= resting[row];
    }
    lp.loadProblem(static_cast<int>(cost.size()), rows_, starts.data(), rows.data(), values.data(),
                   lower.data(), upper.data(), cost.data(), row_lower.data(), row_upper.data());
    Supervise(IterationWork(rows_, std::ssize(values)), search_.limits(), budget_, lp);
    basis.insert(basis.end(), basis_.begin() + variables_, basis_.end());
    SetBasis(basis, lp);
    if (program_.well_scaled) lp.scaling(0);
    return working;
  }

  bool SolveWorkingSet() {
    ClpSimplex lp;
    const std::vector<int> working = Load(lp);
    lp.primal();
    if (budget_.spent || search_.limits().Interrupted() || !lp.isProvenOptimal()) return false;
    const Basis basis = BasisOf(lp);
    const Doubles point = PrimalPoint(lp);
    for (size_t at = 0; at < working.size(); ++at) {
      basis_[working[at]] = basis[at];
      point_[working[at]] = point[at];
    }
    total_violation_ = 0;
    for (size_t i = 0; i < violations_.size(); ++i) {
      violations_[i].status = basis[working.size() + i];
      if (const double amount = point[working.size() + i]; amount > 1e-9)
        total_violation_ += amount;
    }
    std::copy(basis.end() - rows_, basis.end(), basis_.begin() + variables_);
    duals_.assign(lp.getRowPrice(), lp.getRowPrice() + rows_);
    value_ = Dot(cost_, point_) + penalty_ * total_violation_;
    return true;
  }

  // Looks for an integer point, on which a search of the whole program could spend minutes.
  // Binaries are pushed to a bound by their costs, which keeps the basis feasible.
  void Dive() {
    constexpr int kMostPushes = 100;
    Rounder rounder(program_);
    for (int push = 0; push < kMostPushes && !IsIntegral(program_, point_); ++push) {
      if (!rounder.Settle(point_)) return;
      for (const int j : program_.integers)
        cost_[j] = search_.cost()[j] - penalty_ * rounder.SideOf(j);
      // A point has only to be good, so it is not worth pricing until none would improve.
      for (int round = 0; round < 2; ++round) {
        if (!SolveWorkingSet()) return;
        Price();
        Shrink();
        Grow();
      }
      if (!SolveWorkingSet()) return;
    }
    if (IsIntegral(program_, point_)) search_.Offer(point_);
  }

  // A column's reduced cost here is of a step away from its bound, so a negative one would improve.
  void Price() {
    for (int j = 0; j < variables_; ++j) {
      double reduced = cost_[j];
      program_.ForEachInColumn(j, [&](int row, double value) { reduced -= duals_[row] * value; });
      reduced_costs_[j] = basis_[j] == BasisStatus::kAtUpper ? -reduced : reduced;
    }
    search_.limits().CountWork(program_.iteration_work());
  }

  // Keeps the columns at a bound that are closest to improving.
  void Shrink() {
    std::vector<std::pair<double, int>> idle;
    for (int j = 0; j < variables_; ++j) {
      if (is_working_[j] && IsAtBound(j)) idle.emplace_back(reduced_costs_[j], j);
    }
    std::ranges::sort(idle);
    for (size_t at = 2 * static_cast<size_t>(stripes_); at < idle.size(); ++at) {
      is_working_[idle[at].second] = false;
      Rest(idle[at].second);
    }
  }

  // Neighbouring columns tend to be alternatives to each other, so the best of each stripe is more
  // use than the best of all.
  bool Grow() {
    bool has_grown = false;
    const int width = (variables_ + stripes_ - 1) / stripes_;
    for (int first = 0; first < variables_; first += width) {
      int best = -1;
      double least = -Search::kTolerance;
      for (int j = first; j < std::min(first + width, variables_); ++j) {
        if (reduced_costs_[j] >= least || is_working_[j] || program_.lower[j] == program_.upper[j])
          continue;
        best = j;
        least = reduced_costs_[j];
      }
      if (best < 0) continue;
      is_working_[best] = true;
      has_grown = true;
    }
    return has_grown;
  }

  Search& search_;
  const PreparedMilp& program_;
  const int variables_;
  const int rows_;
  const int stripes_;
  IterationBudget budget_;
  // These are of the whole program.
  std::vector<double> cost_;
  Basis basis_;
  std::vector<double> point_;
  std::vector<double> reduced_costs_;
  std::vector<bool> is_working_;
  std::vector<Violation> violations_;
  double penalty_;
  // From the latest solve of the working set.
  std::vector<double> duals_;
  double total_violation_ = 0;
  double value_ = kInfinity;
};

}  // namespace

Verdict SolveBySifting(Search& search) {
  // The columns of another program's basis may hold no feasible point of this one.
  if (!search.basis().empty()) {
    Sifter warm(search, search.basis());
    if (warm.Run()) return warm.Conclude();
  }
  if (search.limits().Interrupted()) return Verdict::kUndecided;
  Sifter cold(search, {});
  return cold.Run() ? cold.Conclude() : Verdict::kUndecided;
}

}  // namespace solvent
