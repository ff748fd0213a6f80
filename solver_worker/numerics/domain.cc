#include "solver_worker/numerics/domain.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "solver_worker/numerics/exact_sum.h"

namespace solvent {
namespace {

// A continuous bound that moves by less of its range is not worth following up.
constexpr double kLeastGain = 0.05;
// Bounds can creep for ever, as in x <= y - 1 with y <= x + 1e9 z.
constexpr int kMostVisitsOfEachRow = 12;

}  // namespace

bool ForEachImpliedBound(std::span<const Term> terms, double limit, Doubles lower, Doubles upper,
                         absl::FunctionRef<void(const ImpliedBound&)> visit) {
  const auto near = [&](const Term& term) { return (term.value > 0 ? lower : upper)[term.column]; };
  ExactSum excess;
  excess.Add(-limit);
  // The magnitudes of the terms with a fraction in the row's own numbers, and in their bound.
  double typed = IsWhole(limit) ? 0 : std::abs(limit);
  double derived = 0;
  int unbounded = 0;
  for (const Term& term : terms) {
    const double value = near(term);
    if (value == 0) continue;
    if (std::isinf(value)) {
      ++unbounded;
      continue;
    }
    excess.AddProduct(term.value, value);
    if (!IsWhole(term.value)) typed += std::abs(term.value * value);
    if (!IsWhole(value)) derived += std::abs(term.value * value);
  }
  if (unbounded > 1) return true;
  const double error = kRoundingError * (typed + derived);
  const double allowance = std::min(1e-9 * typed, 1e-6);
  if (unbounded == 0 && excess.value() > error + allowance) return false;
  for (const Term& term : terms) {
    const double size = std::abs(term.value);
    const double range = upper[term.column] - lower[term.column];
    if (unbounded > 0 ? !std::isinf(near(term)) : range == 0 || size * range < -excess.value())
      continue;
    ExactSum others = excess;
    if (unbounded == 0) others.AddProduct(-term.value, near(term));
    const double bound = -others.value() / size;
    const bool exact = IsWhole(size) && IsWhole(bound);
    visit({term, bound, error / size + (exact ? 0 : kRoundingError * std::abs(bound)),
           allowance / size + (IsWhole(size) ? 0 : std::min(1e-9 * std::abs(bound), 1e-6 / size))});
  }
  return true;
}

void ReadRow(const v1::SparseMatrix& matrix, int row, double sign, std::vector<Term>& terms) {
  terms.clear();
  ForEachEntry(matrix, row, [&](int j, double value) {
    if (value != 0) terms.push_back({j, sign * value});
  });
}

Domain::Domain(const PreparedMilp& program)
    : program_(program),
      lower_(program.lower),
      upper_(program.upper),
      queue_(program.rows()),
      queued_(program.rows(), 1) {
  std::iota(queue_.begin(), queue_.end(), 0);
}

bool Domain::IsFixed(int variable) const {
  const double range = upper_[variable] - lower_[variable];
  if (range == 0 || std::isinf(range) || program_.milp.integer(variable)) return range == 0;
  return range <= 100 * kRoundingError * std::abs(lower_[variable]);
}

void Domain::Restrict(const Bounds& bounds) {
  const int j = bounds.variable;
  const double lower = std::max(lower_[j], bounds.lower);
  const double upper = std::min(upper_[j], bounds.upper);
  empty_ |= lower > upper;
  if (empty_ || (lower == lower_[j] && upper == upper_[j])) return;
  trail_.push_back({j, std::exchange(lower_[j], lower), std::exchange(upper_[j], upper)});
  program_.ForEachInColumn(j, [&](int row, double) {
    if (std::exchange(queued_[row], 1) == 0) queue_.push_back(row);
  });
}

void Domain::Require(std::span<const Term> terms, double limit) {
  if (!ForEachImpliedBound(terms, limit, lower_, upper_,
                           [&](const ImpliedBound& implied) { Apply(implied); })) {
    empty_ = true;
  }
}

void Domain::Apply(const ImpliedBound& implied) {
  const int j = implied.term.column;
  const bool rises = implied.term.value > 0;
  const double far = rises ? upper_[j] : -lower_[j];
  const double near = rises ? lower_[j] : -upper_[j];
  double bound = implied.bound + implied.error;
  if (program_.milp.integer(j)) bound = std::floor(bound + implied.allowance);
  // The row as a whole has been found to hold, within its errors.
  bound = std::max(bound, near);
  if (std::abs(bound) > 0x1p53) return;
  const double range = std::isinf(near) ? 1 + std::abs(bound) : far - near;
  const bool is_short = program_.milp.integer(j) && range < 1000;
  if (std::isinf(far) || bound < far - (is_short ? 0 : kLeastGain * range))
    Restrict(rises ? Bounds{j, -kInfinity, bound} : Bounds{j, -bound, kInfinity});
}

bool Domain::Propagate() {
  const size_t most_visits = kMostVisitsOfEachRow * (queued_.size() + 10);
  for (size_t next = 0; next < queue_.size(); ++next) {
    const int row = queue_[next];
    queued_[row] = 0;
    if (empty_ || next > most_visits) continue;
    for (const double sign : {1, -1}) {
      const double limit = sign > 0 ? program_.row_upper[row] : -program_.row_lower[row];
      if (std::isinf(limit)) continue;
      ReadRow(program_.milp.matrix(), row, sign, terms_);
      Require(terms_, limit);
    }
  }
  queue_.clear();
  return !empty_;
}

bool Domain::FixIntegers(Doubles point) {
  for (const int j : program_.integers) Restrict({j, std::rint(point[j]), std::rint(point[j])});
  return Propagate();
}

bool Domain::Admits(Doubles point, size_t mark) const {
  return std::ranges::all_of(std::span(trail_).subspan(mark), [&](const Bounds& changed) {
    const int j = changed.variable;
    const double slack = 1e-6 + 1e-9 * std::abs(point[j]);
    return point[j] >= lower_[j] - slack && point[j] <= upper_[j] + slack;
  });
}

void Domain::UndoTo(size_t mark) {
  for (; trail_.size() > mark; trail_.pop_back()) {
    lower_[trail_.back().variable] = trail_.back().lower;
    upper_[trail_.back().variable] = trail_.back().upper;
  }
  empty_ = false;
}

}  // namespace solvent
