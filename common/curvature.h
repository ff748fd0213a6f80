// The shape of a program's quadratic terms, taken as a cost to minimize.
#ifndef SOLVENT_COMMON_CURVATURE_H_
#define SOLVENT_COMMON_CURVATURE_H_

#include <vector>

#include "absl/status/status.h"
#include "common/milp.h"

namespace solvent {

// Refuses terms that are not convex when minimizing, or not concave when maximizing, and names a
// variable. It allows for the rounding of a singular covariance matrix to seven digits or so.
absl::Status CheckCurvature(const v1::Milp& milp);

// weight * (terms . z)^2.
struct Square {
  double weight;
  // Their columns rise.
  std::vector<Term> terms;
};

// Returns squares of positive weight that add up to the terms of a valid program.
std::vector<Square> AsSquares(const v1::Milp& milp);

// Whether a valid task's relaxed optimum moves continuously with its costs. It does if the terms
// curve along every direction in which some priced variable moves.
bool IsCurvedWherePriced(const v1::Task& task);

}  // namespace solvent

#endif  // SOLVENT_COMMON_CURVATURE_H_
