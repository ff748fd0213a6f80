#include "solver_worker/tightening.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

namespace solvent {
namespace {

// Bounds can creep for ever, as in x <= y - 1 with y <= x + 1e9 z.
constexpr int kMostPasses = 12;
// A continuous bound that moves by less of its range is not worth another pass.
constexpr double kLeastGain = 0.05;

// A sum with its rounding errors kept apart (Neumaier, 1974), so that a big-M and a right-hand side
// of the same size cancel without taking the small terms' digits with them.
class CompensatedSum {
 public:
  void Add(double term) {
    const double sum = sum_ + term;
    error_ += std::abs(sum_) >= std::abs(term) ? sum_ - sum + term : term - sum + sum_;
    sum_ = sum;
  }
  double value() const { return sum_ + error_; }
  double Without(double term) const { return sum_ - term + error_; }

 private:
  double sum_ = 0;
  double error_ = 0;
};

// The terms of sign * row, so that either side of a row reads as terms . z <= limit.
void ReadRow(const v1::SparseMatrix& matrix, int row, double sign, std::vector<Term>& terms) {
  terms.clear();
  ForEachEntry(matrix, row, [&](int j, double value) {
    if (value != 0) terms.push_back({j, sign * value});
  });
}

class Tightener {
 public:
  explicit Tightener(const PreparedMilp& program)
      : program_(program), lower_(program.lower), upper_(program.upper) {}

  void PropagateBounds(Doubles cost, double most_cost) {
    std::vector<Term> objective;
    for (int j = 0; j < cost.size(); ++j) {
      if (cost[j] != 0) objective.push_back({j, cost[j]});
    }
    std::vector<Term> terms;
    for (int pass = 0; pass < kMostPasses; ++pass) {
      changed_ = false;
      for (int row = 0; row < program_.rows(); ++row) {
        for (const double sign : {1, -1}) {
          const double limit = sign > 0 ? program_.row_upper[row] : -program_.row_lower[row];
          if (std::isinf(limit)) continue;
          ReadRow(program_.milp.matrix(), row, sign, terms);
          Propagate(terms, limit);
        }
      }
      if (std::isfinite(most_cost)) Propagate(objective, most_cost);
      for (int j = 0; j < cost.size() && program_.big_m.row >= 0; ++j) {
        if (cost[j] >= 0 && std::isinf(upper_[j])) LimitToWhatIsUseful(j);
      }
      if (!changed_) break;
    }
  }

  v1::Milp Build() const {
    v1::Milp milp;
    for (int j = 0; j < program_.variables(); ++j)
      AddVariable(lower_[j], upper_[j], program_.milp.integer(j), 0, milp);
    std::vector<Term> terms;
    for (int row = 0; row < program_.rows(); ++row) AddTightenedRow(row, terms, milp);
    return milp;
  }

 private:
  double Least(const Term& term) const {
    return term.value * (term.value > 0 ? lower_[term.column] : upper_[term.column]);
  }
  double Most(const Term& term) const {
    return term.value * (term.value > 0 ? upper_[term.column] : lower_[term.column]);
  }

  // Each variable of terms . z <= limit can use only the room that the others leave at their least.
  void Propagate(std::span<const Term> terms, double limit) {
    CompensatedSum excess;
    excess.Add(-limit);
    double magnitude = std::abs(limit);
    int unbounded = 0;
    for (const Term& term : terms) {
      if (std::isinf(Least(term))) {
        ++unbounded;
        continue;
      }
      excess.Add(Least(term));
      magnitude += std::abs(Least(term));
    }
    for (const Term& term : terms) {
      const bool is_unbounded = std::isinf(Least(term));
      if (unbounded > (is_unbounded ? 1 : 0)) continue;
      const double room = -excess.Without(is_unbounded ? 0 : Least(term));
      const double size = std::abs(term.value);
      Limit(term, room / size, /*error=*/1e-15 * magnitude / size);
    }
  }

  // A variable that earns nothing need not rise past the point where it meets, by itself, every row
  // that asks for more of it. That bounds a free shipment to a demand, which no row or cost does.
  void LimitToWhatIsUseful(int j) {
    double useful = lower_[j];
    std::vector<Term> terms;
    program_.ForEachInColumn(j, [&](int row, double value) {
      const double limit = value < 0 ? program_.row_upper[row] : -program_.row_lower[row];
      if (std::isinf(limit) || useful == kInfinity) return;
      ReadRow(program_.milp.matrix(), row, value < 0 ? 1 : -1, terms);
      std::erase_if(terms, [&](const Term& term) { return term.column == j; });
      useful = std::max(useful, Reach(terms, limit) / std::abs(value));
    });
    if (program_.milp.integer(j)) useful = std::ceil(useful);
    if (std::isfinite(useful)) Limit({j, 1}, useful, /*error=*/1e-15 * std::abs(useful));
  }

  // Applies sign(term) * z <= bound, where rounding may have moved the bound by `error`.
  void Limit(const Term& term, double bound, double error) {
    const int j = term.column;
    const bool rises = term.value > 0;
    const double far = rises ? upper_[j] : -lower_[j];
    const double near = rises ? lower_[j] : -upper_[j];
    if (program_.milp.integer(j)) {
      bound = std::floor(bound + error + 1e-6);
      if (bound >= far) return;
    } else {
      // A whole number stays one, since the simplex method stumbles on bounds that nearly coincide.
      if (bound != std::rint(bound)) bound += error;
      const double range = std::isinf(near) ? 1 + std::abs(bound) : far - near;
      if (!(std::isinf(far) || bound < far - kLeastGain * range)) return;
      if (bound != near && bound < near + 1e-3) return;
    }
    // Crossed bounds are left for an engine to find, whose tolerances decide what is feasible.
    if (bound < near || std::abs(bound) > kLargestImpliedBound) return;
    (rises ? upper_[j] : lower_[j]) = rises ? bound : -bound;
    changed_ = true;
  }

  // How far terms . z can pass the limit.
  double Reach(std::span<const Term> terms, double limit) const {
    CompensatedSum reach;
    reach.Add(-limit);
    for (const Term& term : terms) {
      if (std::isinf(Most(term))) return kInfinity;
      reach.Add(Most(term));
    }
    return reach.value();
  }

  // An integer variable that leaves its worst bound switches the row off, if its entry is at least
  // the row's reach. An entry of exactly the reach does the same. Returns the new limit.
  double ShrinkEntries(std::span<Term> terms, double limit, double reach) const {
    CompensatedSum shifted;
    shifted.Add(limit);
    for (Term& term : terms) {
      if (!program_.milp.integer(term.column) || std::abs(term.value) <= reach * (1 + 1e-6))
        continue;
      shifted.Add(-Most(term));
      term.value = std::copysign(reach, term.value);
      shifted.Add(Most(term));
    }
    return shifted.value();
  }

  void AddTightenedRow(int row, std::vector<Term>& terms, v1::Milp& milp) const {
    const double sign = std::isinf(program_.row_upper[row]) ? -1 : 1;
    double upper = sign > 0 ? program_.row_upper[row] : -program_.row_lower[row];
    double lower = sign > 0 ? program_.row_lower[row] : -kInfinity;
    ReadRow(program_.milp.matrix(), row, sign, terms);
    std::erase_if(terms, [&](const Term& term) {
      if (lower_[term.column] != upper_[term.column]) return false;
      lower -= Least(term);
      upper -= Least(term);
      return true;
    });
    if (std::isinf(lower)) {
      const double reach = std::isinf(upper) ? 0 : Reach(terms, upper);
      if (reach <= 0) return AddConstraint(-kInfinity, {}, kInfinity, milp);
      // A smaller entry would be lost among the engines' tolerances.
      if (std::isfinite(reach))
        upper = ShrinkEntries(terms, upper, std::max(reach, 1e-3 * program_.UnitOf(row)));
    }
    // Tolerances are absolute, so 1e-6 x <= y would let x reach 1 with y at zero.
    const double unit = std::min(program_.UnitOf(row), 1.0);
    const double scale = sign * (program_.big_m.row < 0 ? 1 : std::ldexp(1.0, -std::ilogb(unit)));
    for (Term& term : terms) term.value *= scale;
    AddConstraint(scale * (sign > 0 ? lower : upper), terms, scale * (sign > 0 ? upper : lower),
                  milp);
  }

  const PreparedMilp& program_;
  std::vector<double> lower_;
  std::vector<double> upper_;
  bool changed_ = false;
};

}  // namespace

v1::Milp Tighten(const PreparedMilp& program, Doubles cost, double most_cost) {
  Tightener tightener(program);
  // The margin keeps a point of exactly that cost, such as the incumbent.
  tightener.PropagateBounds(cost, most_cost + 1 + 1e-9 * std::abs(most_cost));
  return tightener.Build();
}

}  // namespace solvent
