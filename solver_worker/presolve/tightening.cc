#include "solver_worker/presolve/tightening.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "solver_worker/numerics/domain.h"
#include "solver_worker/numerics/exact_sum.h"
#include "solver_worker/presolve/flow_bounds.h"

namespace solvent {
namespace {

// Bounds can creep for ever, as in x <= y - 1 with y <= x + 1e9 z.
constexpr int kMostPasses = 12;
// A continuous bound that moves by less of its range is not worth another pass.
constexpr double kLeastGain = 0.05;
// From this spread up, a program is worth the reductions that serve only to shrink a big-M.
constexpr double kSmallestBigM = 1e3;

class Tightener {
 public:
  explicit Tightener(const PreparedMilp& program)
      : program_(program),
        has_big_m_(program.strain.spread >= kSmallestBigM),
        lower_(program.lower),
        upper_(program.upper),
        integer_(program.milp.integer().begin(), program.milp.integer().end()) {
    if (!has_big_m_ || !program.strain.spreads_from_continuous) return;
    for (int row = 0; row < program.rows(); ++row) FindImpliedInteger(row);
  }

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
      if (has_big_m_) LimitToWhatIsUseful(cost);
      if (!changed_) break;
    }
  }

  v1::Milp Build() const {
    v1::Milp milp;
    for (int j = 0; j < program_.variables(); ++j)
      AddVariable(lower_[j], upper_[j], integer_[j], 0, milp);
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

  // In t = y, or any equation of whole numbers with one continuous term, that term is whole too.
  void FindImpliedInteger(int row) {
    const double side = program_.row_upper[row];
    if (side != program_.row_lower[row]) return;
    std::vector<Term> terms;
    ReadRow(program_.milp.matrix(), row, 1, terms);
    const auto is_continuous = [&](const Term& term) { return !integer_[term.column]; };
    if (std::ranges::count_if(terms, is_continuous) != 1) return;
    const auto [j, unit] = *std::ranges::find_if(terms, is_continuous);
    const auto is_multiple = [&](const Term& term) { return std::fmod(term.value, unit) == 0; };
    integer_[j] = std::fmod(side, unit) == 0 && std::ranges::all_of(terms, is_multiple);
    if (!integer_[j]) return;
    lower_[j] = std::ceil(lower_[j] - kIntegerTolerance);
    upper_[j] = std::floor(upper_[j] + kIntegerTolerance);
  }

  // A row that cannot be met is left for an engine to find.
  void Propagate(std::span<const Term> terms, double limit) {
    ForEachImpliedBound(terms, limit, lower_, upper_, [&](const ImpliedBound& implied) {
      Limit(implied.term, implied.bound, implied.error);
    });
  }

  void LimitToWhatIsUseful(Doubles cost) {
    const std::vector<double> flows = FlowBounds(program_, cost, lower_, upper_);
    for (int j = 0; j < cost.size(); ++j) {
      if (flows[j] < upper_[j]) Limit({j, 1}, flows[j], /*error=*/0);
    }
    for (int j = 0; j < cost.size(); ++j) {
      if (cost[j] >= 0 && upper_[j] > kLargestImpliedBound) LimitToWhatRowsAskFor(j);
    }
  }

  // A variable that earns nothing need not rise past the point where it meets, by itself, every row
  // that asks for more of it. That bounds a free shipment to a demand, which no row or cost does.
  void LimitToWhatRowsAskFor(int j) {
    double useful = lower_[j];
    std::vector<Term> terms;
    program_.ForEachInColumn(j, [&](int row, double value) {
      const double limit = value < 0 ? program_.row_upper[row] : -program_.row_lower[row];
      if (std::isinf(limit) || useful == kInfinity) return;
      ReadRow(program_.milp.matrix(), row, value < 0 ? 1 : -1, terms);
      std::erase_if(terms, [&](const Term& term) { return term.column == j; });
      useful = std::max(useful, Reach(terms, limit) / std::abs(value));
    });
    if (integer_[j]) useful = std::ceil(useful);
    if (std::isfinite(useful)) Limit({j, 1}, useful, /*error=*/1e-15 * std::abs(useful));
  }

  // Applies sign(term) * z <= bound, where rounding may have moved the bound by `error`.
  void Limit(const Term& term, double bound, double error) {
    const int j = term.column;
    const bool rises = term.value > 0;
    const double far = rises ? upper_[j] : -lower_[j];
    const double near = rises ? lower_[j] : -upper_[j];
    if (integer_[j]) {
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
    if (bound < near) return;
    // A large bound is worth its harm to the simplex method only where it can shrink a big-M.
    if (std::abs(bound) > std::max(kLargestImpliedBound, program_.strain.spread)) return;
    (rises ? upper_[j] : lower_[j]) = rises ? bound : -bound;
    changed_ = true;
  }

  // How far terms . z can pass the limit.
  double Reach(std::span<const Term> terms, double limit) const {
    ExactSum reach;
    reach.Add(-limit);
    for (const Term& term : terms) {
      if (std::isinf(Most(term))) return kInfinity;
      reach.Add(Most(term));
    }
    return reach.value();
  }

  bool CanPass(std::span<const Term> terms, double limit) const {
    return std::isfinite(limit) && Reach(terms, limit) > 0;
  }

  // An integer variable that leaves its worst bound switches the row off, if its entry is at least
  // the row's reach. An entry of exactly the reach does the same. Returns the new limit.
  double ShrinkEntries(std::span<Term> terms, double limit, double reach) const {
    ExactSum shifted;
    shifted.Add(limit);
    for (Term& term : terms) {
      if (!integer_[term.column] || std::abs(term.value) <= reach * (1 + 1e-6)) continue;
      shifted.Add(-Most(term));
      term.value = std::copysign(reach, term.value);
      shifted.Add(Most(term));
    }
    return shifted.value();
  }

  void AddTightenedRow(int row, std::vector<Term>& terms, v1::Milp& milp) const {
    ReadRow(program_.milp.matrix(), row, 1, terms);
    const double sign = CanPass(terms, program_.row_upper[row]) ? 1 : -1;
    double upper = sign > 0 ? program_.row_upper[row] : -program_.row_lower[row];
    ReadRow(program_.milp.matrix(), row, -1, terms);
    const bool two_sided = sign > 0 && CanPass(terms, -program_.row_lower[row]);
    double lower = two_sided ? program_.row_lower[row] : -kInfinity;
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
        upper = ShrinkEntries(terms, upper, std::max(reach, 1e-3 * UnitOf(program_, row)));
    }
    // Tolerances are absolute, so 1e-6 x <= y would let x reach 1 with y at zero.
    const double unit = std::min(UnitOf(program_, row), 1.0);
    const double scale = sign * (has_big_m_ ? std::ldexp(1.0, -std::ilogb(unit)) : 1);
    for (Term& term : terms) term.value *= scale;
    AddConstraint(scale * (sign > 0 ? lower : upper), terms, scale * (sign > 0 ? upper : lower),
                  milp);
  }

  const PreparedMilp& program_;
  const bool has_big_m_;
  std::vector<double> lower_;
  std::vector<double> upper_;
  std::vector<bool> integer_;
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
