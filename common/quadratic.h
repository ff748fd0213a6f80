// A program's whole objective, with its quadratic terms. All expect a valid program.
#ifndef SOLVENT_COMMON_QUADRATIC_H_
#define SOLVENT_COMMON_QUADRATIC_H_

#include <span>
#include <vector>

#include "common/milp.h"

namespace solvent {

inline bool HasQuadratic(const v1::Milp& milp) { return !milp.quadratic().values().empty(); }

// Calls visit(first, second, value) for each quadratic term.
template <typename Visit>
void ForEachProduct(const v1::Milp& milp, Visit visit) {
  const v1::QuadraticTerms& terms = milp.quadratic();
  const int* firsts = terms.firsts().data();
  const int* seconds = terms.seconds().data();
  const double* values = terms.values().data();
  for (int k = 0, count = terms.values_size(); k < count; ++k)
    visit(firsts[k], seconds[k], values[k]);
}

// Adds nothing if the value is zero.
void AddProduct(int first, int second, double value, v1::Milp& milp);

// Adds the terms of `from`, each times `weight`, with variable j as `columns[j]`. Those with a
// negative column are left out.
void CopyProducts(const v1::Milp& from, std::span<const int> columns, double weight, v1::Milp& to);

// The sum of the quadratic terms. The point may go on beyond the program's variables.
double QuadraticAt(const v1::Milp& milp, Doubles point);

// `linear` stands in for the program's own coefficients. This leaves out the constant.
inline double VaryingPartAt(const v1::Milp& milp, Doubles linear, Doubles point) {
  return Dot(linear, point) + QuadraticAt(milp, point);
}
inline double ObjectiveAt(const v1::Milp& milp, Doubles linear, Doubles point) {
  return VaryingPartAt(milp, linear, point) + milp.objective_constant();
}

// How fast that objective rises with each variable.
std::vector<double> GradientAt(const v1::Milp& milp, Doubles linear, Doubles point);

}  // namespace solvent

#endif  // SOLVENT_COMMON_QUADRATIC_H_
