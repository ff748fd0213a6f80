#include "trainer/tasks/scenarios/recourse_curve.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <ranges>
#include <utility>

namespace solvent {
namespace {

// One way to make up the row, in the row's units.
struct Piece {
  double unit_cost;
  double low;
  double high;
};

struct SimpleBlock {
  std::vector<Term> committed;
  std::vector<Piece> pieces;
};

double Widened(double bound) {
  return std::abs(bound) >= kInfiniteBound ? std::copysign(kInfinity, bound) : bound;
}

// Returns the range of factor * x, for x from `low` to `high`.
std::pair<double, double> Scaled(double low, double high, double factor) {
  return std::minmax({Widened(low) * factor, Widened(high) * factor});
}

// A row with one recourse variable and nothing else is a bound. One other row may be left.
std::optional<SimpleBlock> Simplify(const v1::Milp& milp, Doubles objective, const Stages& stages,
                                    const RecourseBlock& block) {
  // These are in the variables' own units until the row is known.
  std::vector<Piece> pieces;
  for (const int j : block.variables) {
    if (milp.integer(j)) return std::nullopt;
    pieces.push_back({MinimizingSign(milp) * objective[j], Widened(milp.variable_lower(j)),
                      Widened(milp.variable_upper(j))});
  }
  const auto piece_of = [&](int j) -> Piece& {
    return pieces[std::ranges::lower_bound(block.variables, j) - block.variables.begin()];
  };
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
    piece = {piece.unit_cost, std::max(piece.low, low), std::min(piece.high, high)};
  }
  if (shared_row < 0 || std::ranges::any_of(pieces, [](Piece one) { return one.low > one.high; }))
    return std::nullopt;
  SimpleBlock simple;
  ForEachEntry(matrix, shared_row, [&](int j, double value) {
    if (value == 0) return;
    if (!stages.is_recourse[j]) return simple.committed.push_back({j, value});
    const Piece& own = piece_of(j);
    const auto [low, high] = Scaled(own.low, own.high, value);
    simple.pieces.push_back({own.unit_cost / value, low, high});
  });
  if (simple.committed.empty() || simple.pieces.size() < pieces.size()) return std::nullopt;
  // The row's slack makes it up at no cost.
  const auto [low, high] = Scaled(milp.row_lower(shared_row), milp.row_upper(shared_row), -1);
  simple.pieces.push_back({0, low, high});
  return simple;
}

// Returns the slopes that the block's cost can have, rising. A piece that can rise for ever caps
// the slope, and one that can fall for ever puts a floor under it.
std::vector<double> SlopesOf(std::span<const Piece> pieces) {
  double floor = -kInfinity;
  double cap = kInfinity;
  for (const Piece& piece : pieces) {
    if (piece.low == -kInfinity) floor = std::max(floor, piece.unit_cost);
    if (piece.high == kInfinity) cap = std::min(cap, piece.unit_cost);
  }
  std::vector<double> slopes;
  for (const Piece& piece : pieces) {
    if (piece.low < piece.high && piece.unit_cost >= floor && piece.unit_cost <= cap)
      slopes.push_back(piece.unit_cost);
  }
  std::ranges::sort(slopes);
  slopes.erase(std::ranges::unique(slopes).begin(), slopes.end());
  return slopes;
}

// What the pieces make up where each unit is worth `slope`. Those that cost as much give their
// most, or their least.
double MadeUpAt(std::span<const Piece> pieces, double slope, bool most) {
  double sum = 0;
  for (const Piece& piece : pieces)
    sum += piece.unit_cost < slope || (most && piece.unit_cost == slope) ? piece.high : piece.low;
  return sum;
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
    if (excess != 0) intercept_ += chance * excess * (excess < 0 ? piece.high : piece.low);
  }
  slope_ += chance * slopes.front();
  for (size_t i = 0; i + 1 < slopes.size(); ++i) {
    kinks_.push_back(
        {MadeUpAt(pieces, slopes[i], /*most=*/true), chance * (slopes[i + 1] - slopes[i])});
  }
  least_ = std::max(least_, MadeUpAt(pieces, slopes.front(), /*most=*/false));
  most_ = std::min(most_, MadeUpAt(pieces, slopes.back(), /*most=*/true));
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
  double slope = slope_;
  double steepest = std::abs(slope_);
  for (const Kink& kink : kinks_) {
    if (slope < 0) anchor = kink.at;
    slope += kink.rise;
    steepest = std::max(steepest, std::abs(slope));
  }
  anchor = std::clamp(anchor, least_, most_);
  const double sign = MinimizingSign(milp);
  double at_anchor = intercept_ + slope_ * anchor;
  std::vector<Term> terms = std::move(committed_);
  double start = least_;
  const auto add_piece = [&](double end, double direction) {
    if (end <= start) return;
    terms.push_back({AddVariable(0, end - start, /*integer=*/false, 0, milp), direction});
    // A slope that should cancel would otherwise be a cost too small for any solver.
    objective.push_back(std::abs(slope) < 1e-9 * steepest ? 0 : sign * direction * slope);
    start = end;
  };
  slope = slope_;
  kinks_.push_back({kInfinity, 0});
  for (const Kink& kink : kinks_) {
    add_piece(std::min(kink.at, anchor), -1);
    add_piece(std::min(kink.at, most_), 1);
    slope += kink.rise;
    if (kink.at < anchor) at_anchor += kink.rise * (anchor - kink.at);
  }
  AddConstraint(-anchor, terms, -anchor, milp);
  milp.set_objective_constant(milp.objective_constant() + sign * at_anchor);
}

}  // namespace solvent
