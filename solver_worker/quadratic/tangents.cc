#include "solver_worker/quadratic/tangents.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/quadratic.h"
#include "solver_worker/search.h"

namespace solvent {
namespace {

v1::Milp LinearPart(v1::Milp milp, Doubles coefficients) {
  milp.clear_quadratic();
  milp.clear_variable_names();
  milp.clear_row_names();
  milp.mutable_objective()->Assign(coefficients.begin(), coefficients.end());
  return milp;
}

double SumAt(const std::vector<Term>& terms, Doubles point) {
  double sum = 0;
  for (const auto& [j, value] : terms) sum += value * point[j];
  return sum;
}

// Divides by the largest entry, which it returns, and drops what the engines would take for zero.
double Normalize(std::vector<Term>& terms) {
  double largest = 0;
  for (const Term& term : terms) largest = std::max(largest, std::abs(term.value));
  for (Term& term : terms) term.value /= largest;
  std::erase_if(terms, [](const Term& term) { return std::abs(term.value) < 1e-10; });
  return largest;
}

}  // namespace

double SizeOfObjective(const v1::Milp& milp, Doubles coefficients, Doubles point) {
  double size = std::abs(QuadraticAt(milp, point));
  for (size_t j = 0; j < point.size(); ++j) size += std::abs(coefficients[j] * point[j]);
  return size;
}

TangentProgram::TangentProgram(const v1::Milp& milp, Doubles coefficients, Doubles typical)
    : milp_(LinearPart(milp, coefficients)) {
  std::vector<Square> squares = AsSquares(milp);
  double size = SizeOfObjective(milp, coefficients, typical);
  if (size == 0) size = LargestMagnitude(coefficients);
  for (auto& [weight, terms] : squares) {
    const double largest = Normalize(terms);
    // A unit of each square costs an even share of the objective, so the engines' tolerances are a
    // share of that too. But a step of an integer must not be many units.
    double wanted = std::sqrt(size / static_cast<double>(squares.size()) / weight) / largest;
    for (const auto& [j, value] : terms)
      wanted = std::max(wanted, milp.integer(j) ? std::abs(value) / 4 : 0);
    const double unit = wanted > 0 ? std::ldexp(1.0, std::clamp(std::ilogb(wanted), -20, 40)) : 1;
    const double cost = weight * std::pow(largest * unit, 2);
    resolution_ += 1e-6 * cost;
    const int sum = AddVariable(-kInfinity, kInfinity, /*integer=*/false, 0, milp_);
    AddVariable(0, kInfinity, /*integer=*/false, MinimizingSign(milp) * cost, milp_);
    terms.push_back({sum, -unit});
    AddConstraint(0, terms, 0, milp_);
    terms.pop_back();
    for (Term& term : terms) term.value /= unit;
    const double at = SumAt(terms, typical);
    squares_.push_back({std::move(terms), sum, at, {0}});
  }
  Touch(typical);
  // The tangents at an optimum may leave a ray along which the objective is flat but for rounding.
  Fence(1);
}

void TangentProgram::Touch(double at, Epigraph& square) {
  // A tangent this near is out by less than the engines' tolerance.
  const double near = 1e-5 * std::max(1.0, std::abs(at));
  if (std::ranges::any_of(square.touched,
                          [&](double other) { return std::abs(other - at) < near; }))
    return;
  square.touched.push_back(at);
  AddConstraint(-at * at, {{{square.sum, -2 * at}, {square.sum + 1, 1}}}, kInfinity, milp_);
}

void TangentProgram::Touch(Doubles point) {
  for (Epigraph& square : squares_) Touch(SumAt(square.terms, point), square);
}

void TangentProgram::Fence(double distance) {
  for (Epigraph& square : squares_) {
    Touch(square.typical + distance, square);
    Touch(square.typical - distance, square);
  }
}

v1::Milp DirectionProgram(const v1::Milp& milp, Doubles coefficients) {
  v1::Milp cone = LinearPart(milp, coefficients);
  cone.clear_objective_constant();
  const auto close = [](google::protobuf::RepeatedField<double>& sides, double open) {
    for (double& side : sides) side = std::abs(side) >= kInfiniteBound ? open : 0;
  };
  close(*cone.mutable_variable_lower(), -1);
  close(*cone.mutable_variable_upper(), 1);
  close(*cone.mutable_row_lower(), -kInfinity);
  close(*cone.mutable_row_upper(), kInfinity);
  std::ranges::fill(*cone.mutable_integer(), false);
  for (Square& square : AsSquares(milp)) {
    Normalize(square.terms);
    AddConstraint(0, square.terms, 0, cone);
  }
  return cone;
}

}  // namespace solvent
