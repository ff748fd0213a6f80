#include "common/quadratic.h"

namespace solvent {

void AddProduct(int first, int second, double value, v1::Milp& milp) {
  if (value == 0) return;
  v1::QuadraticTerms& terms = *milp.mutable_quadratic();
  terms.add_firsts(first);
  terms.add_seconds(second);
  terms.add_values(value);
}

void CopyProducts(const v1::Milp& from, std::span<const int> columns, double weight, v1::Milp& to) {
  ForEachProduct(from, [&](int i, int j, double value) {
    if (columns[i] >= 0 && columns[j] >= 0) AddProduct(columns[i], columns[j], weight * value, to);
  });
}

double QuadraticAt(const v1::Milp& milp, Doubles point) {
  double sum = 0;
  ForEachProduct(milp, [&](int i, int j, double value) { sum += value * point[i] * point[j]; });
  return sum;
}

std::vector<double> GradientAt(const v1::Milp& milp, Doubles linear, Doubles point) {
  std::vector<double> gradient(linear.begin(), linear.end());
  ForEachProduct(milp, [&](int i, int j, double value) {
    gradient[i] += value * point[j];
    gradient[j] += value * point[i];
  });
  return gradient;
}

}  // namespace solvent
