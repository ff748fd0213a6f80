#include "trainer/tasks/scenarios/recourse_curve.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <ranges>
#include <utility>

#include "common/quadratic.h"

namespace solvent {
namespace {

// One way to make up the row, in the row's units.
struct Piece {
  // What it gives where each unit is worth `slope`. If that is its cost, it gives its most or
  // least.
  double AmountAt(double slope, bool most) const {
    if (curvature == 0) return unit_cost < slope || (most && unit_cost == slope) ? high : low;
    return slope <= SlopeAt(low)
               ? low
               : (slope >= SlopeAt(high) ? high : (slope - unit_cost) / curvature);
  }
  double SlopeAt(double amount) const {
    return curvature == 0 ? unit_cost : unit_cost + curvature * amount;
  }

  double unit_cost;
  double low;
  double high;
  // How much the cost of a further unit rises with each.
  double curvature = 0;
};

struct SimpleBlock {
  std::vector<Term> committed;
  std::vector<Piece> pieces;
};

// Returns the range of factor * x, for x from `low` to `high`.
std::pair<double, double> Scaled(double low, double high, double factor) {
  return std::minmax({AsBound(low) * factor, AsBound(high) * factor});
}

// A row with one recourse variable and nothing else is a bound. One other row may be left.
std::optional<SimpleBlock> Simplify(const v1::Milp& milp, Doubles objective, const Stages& stages,
                                    const RecourseBlock& block) {
  // These are in the variables' own units until the row is known.
  std::vector<Piece> pieces;
  for (const int j : block.variables) {
    if (milp.integer(j)) return std::nullopt;
    pieces.push_back({MinimizingSign(milp) * objective[j], AsBound(milp.variable_lower(j)),
                      AsBound(milp.variable_upper(j))});
  }
  const auto piece_of = [&](int j) -> Piece& {
    return pieces[std::ranges::lower_bound(block.variables, j) - block.variables.begin()];
  };
  for (const int k : block.products) {
    const v1::QuadraticTerms& terms = milp.quadratic();
    if (terms.firsts(k) != terms.seconds(k)) return std::nullopt;
    piece_of(terms.firsts(k)).curvature += 2 * MinimizingSign(milp) * terms.values(k);
  }
  const v1::SparseMatrix& matrix = milp.matrix();
  int shared_row = -1;
  for (const int row : block.rows) {
    const int first = matrix.row_starts(row);
    if (matrix.row_starts(row + 1) != first + 1 || !stages.is_recourse[matrix.columns(first)] ||
        matrix.values(first) == 0) {
      if (std::exchange(shared_row, row) >= 0) return std::nullopt;
      continue;
    }
    const auto [low, high] =
        Scaled(milp.row_lower(row), milp.row_upper(row), 1 / matrix.values(first));
    Piece& piece = piece_of(matrix.columns(first));
    piece = {piece.unit_cost, std::max(piece.low, low), std::min(piece.high, high),
             piece.curvature};
  }
  if (shared_row < 0 || std::ranges::any_of(pieces, [](Piece one) { return one.low > one.high; }))
    return std::nullopt;
  SimpleBlock simple;
  ForEachEntry(matrix, shared_row, [&](int j, double value) {
    if (value == 0) return;
    if (!stages.is_recourse[j]) return simple.committed.push_back({j, value});
    const Piece& own = piece_of(j);
    const auto [low, high] = Scaled(own.low, own.high, value);
    simple.pieces.push_back({own.unit_cost / value, low, high, own.curvature / (value * value)});
  });
  if (simple.committed.empty() || simple.pieces.size() < pieces.size()) return std::nullopt;
  // The row's slack makes it up at no cost.
  const auto [low, high] = Scaled(milp.row_lower(shared_row), milp.row_upper(shared_row), -1);
  simple.pieces.push_back({0, low, high});
  return simple;
}

// Returns the slopes at which some piece starts or stops giving more, rising. A piece that can rise
// for ever at one cost caps the slope, and one that can fall for ever puts a floor under it.
std::vector<double> SlopesOf(std::span<const Piece> pieces) {
  double floor = -kInfinity;
  double cap = kInfinity;
  for (const Piece& piece : pieces) {
    if (piece.low == -kInfinity) floor = std::max(floor, piece.SlopeAt(piece.low));
    if (piece.high == kInfinity) cap = std::min(cap, piece.SlopeAt(piece.high));
  }
  std::vector<double> slopes;
  for (const Piece& piece : pieces) {
    for (const double slope : {piece.SlopeAt(piece.low), piece.SlopeAt(piece.high)}) {
      if (piece.low < piece.high && std::isfinite(slope) && slope >= floor && slope <= cap)
        slopes.push_back(slope);
    }
  }
  std::ranges::sort(slopes);
  slopes.erase(std::ranges::unique(slopes).begin(), slopes.end());
  return slopes;
}

double MadeUpAt(std::span<const Piece> pieces, double slope, bool most) {
  double sum = 0;
  for (const Piece& piece : pieces) sum += piece.AmountAt(slope, most);
  return sum;
}

// The rate at which the block's slope rises just above `slope`, or just below it. It is zero where
// no piece gives more for a higher slope.
double CurvatureBeside(std::span<const Piece> pieces, double slope, bool above) {
  double give = 0;
  for (const Piece& piece : pieces) {
    const double first = piece.SlopeAt(piece.low);
    const double last = piece.SlopeAt(piece.high);
    if (above ? first <= slope && slope < last : first < slope && slope <= last)
      give += 1 / piece.curvature;
  }
  return give > 0 ? 1 / give : 0;
}

}  // namespace

bool RecourseCurve::Add(const v1::Milp& milp, Doubles objective, const Stages& stages,
                        const RecourseBlock& block, double chance) {
  std::optional<SimpleBlock> simple = Simplify(milp, objective, stages, block);
  const auto is_same = [](Term a, Term b) { return a.column == b.column && a.value == b.value; };
  if (!simple ||
      !(committed_.empty() || std::ranges::equal(committed_, simple->committed, is_same)))
    return false;
  const std::vector<Piece>& pieces = simple->pieces;
  const std::vector<double> slopes = SlopesOf(pieces);
  if (slopes.empty()) return false;
  committed_ = std::move(simple->committed);
  for (const Piece& piece : pieces) {
    const double excess = piece.unit_cost - slopes.front();
    if (excess == 0 && piece.curvature == 0) continue;
    const double amount = piece.AmountAt(slopes.front(), /*most=*/false);
    intercept_ += chance * (excess + piece.curvature * amount / 2) * amount;
  }
  slope_ += chance * slopes.front();
  // The curve is straight while the slope is one of those. Between two it is a parabola, or a
  // corner.
  const double start = MadeUpAt(pieces, slopes.front(), /*most=*/false);
  const double before =
      std::isfinite(start) ? CurvatureBeside(pieces, slopes.front(), /*above=*/false) : 0;
  if (before == 0) {
    least_ = std::max(least_, start);
  } else {
    intercept_ += chance * before * start * start / 2;
    slope_ -= chance * before * start;
    curvature_ += chance * before;
    kinks_.push_back({start, 0, -chance * before});
  }
  for (size_t i = 0; i < slopes.size(); ++i) {
    const double end = MadeUpAt(pieces, slopes[i], /*most=*/true);
    const double after =
        std::isfinite(end) ? CurvatureBeside(pieces, slopes[i], /*above=*/true) : 0;
    const bool is_last = i + 1 == slopes.size();
    if (after > 0) kinks_.push_back({end, 0, chance * after});
    if (after > 0 && !is_last)
      kinks_.push_back({MadeUpAt(pieces, slopes[i + 1], /*most=*/false), 0, -chance * after});
    if (after == 0 && !is_last) kinks_.push_back({end, chance * (slopes[i + 1] - slopes[i])});
    if (after == 0 && is_last) most_ = std::min(most_, end);
  }
  return true;
}

void RecourseCurve::AddTo(v1::Milp& milp, std::vector<double>& objective) && {
  if (committed_.empty()) return;
  if (least_ > most_) {
    AddConstraint(-most_, committed_, kInfinity, milp);
    AddConstraint(-kInfinity, committed_, -least_, milp);
    return;
  }
  std::ranges::stable_sort(kinks_, {}, &Kink::at);
  // The pieces lead away from the curve's lowest kink, near which most plans end.
  double anchor = kinks_.empty() ? 0 : kinks_.front().at;
  // These two are of the parabola that the curve follows after the kinks that have been passed.
  double slope = slope_;
  double curvature = curvature_;
  const auto slope_at = [&](double at) { return curvature == 0 ? slope : slope + curvature * at; };
  double sharpest = curvature_;
  const auto pass = [&](const Kink& kink) {
    slope += kink.rise - kink.bend * kink.at;
    curvature += kink.bend;
    sharpest = std::max(sharpest, curvature);
    if (curvature < 1e-9 * sharpest) curvature = 0;
  };
  double steepest = std::abs(slope_);
  for (const Kink& kink : kinks_) {
    if (slope_at(kink.at) < 0) anchor = kink.at;
    pass(kink);
    steepest = std::max(steepest, std::abs(slope_at(kink.at)));
  }
  anchor = std::clamp(anchor, least_, most_);
  const double sign = MinimizingSign(milp);
  double at_anchor = intercept_ + (slope_ + curvature_ * anchor / 2) * anchor;
  std::vector<Term> terms = std::move(committed_);
  double start = least_;
  const auto add_piece = [&](double end, double direction) {
    if (end <= start) return;
    const int piece = AddVariable(0, end - start, /*integer=*/false, 0, milp);
    terms.push_back({piece, direction});
    const double first = slope_at(direction > 0 ? start : end);
    // A slope that should cancel would otherwise be a cost too small for any solver.
    objective.push_back(std::abs(first) < 1e-9 * steepest ? 0 : sign * direction * first);
    AddProduct(piece, piece, sign * curvature / 2, milp);
    start = end;
  };
  slope = slope_;
  curvature = curvature_;
  kinks_.push_back({kInfinity, 0});
  for (const Kink& kink : kinks_) {
    add_piece(std::min(kink.at, anchor), -1);
    add_piece(std::min(kink.at, most_), 1);
    if (kink.at == kInfinity) break;
    pass(kink);
    if (kink.at < anchor)
      at_anchor += (kink.rise + kink.bend * (anchor - kink.at) / 2) * (anchor - kink.at);
  }
  AddConstraint(-anchor, terms, -anchor, milp);
  milp.set_objective_constant(milp.objective_constant() + sign * at_anchor);
}

}  // namespace solvent
