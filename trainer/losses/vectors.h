// Arithmetic that the losses share. Operands have one length.
#ifndef SOLVENT_TRAINER_LOSSES_VECTORS_H_
#define SOLVENT_TRAINER_LOSSES_VECTORS_H_

#include <cmath>
#include <numeric>
#include <vector>

#include "common/milp.h"

namespace solvent {

// to += factor * from.
inline void AddMultiple(double factor, Doubles from, std::vector<double>& to) {
  for (size_t i = 0; i < to.size(); ++i) to[i] += factor * from[i];
}

// base + factor * direction.
inline std::vector<double> Shifted(Doubles base, double factor, Doubles direction) {
  std::vector<double> shifted(base.begin(), base.end());
  AddMultiple(factor, direction, shifted);
  return shifted;
}

// factor * (a - b).
inline std::vector<double> Difference(double factor, Doubles a, Doubles b) {
  std::vector<double> difference(a.size());
  for (size_t i = 0; i < a.size(); ++i) difference[i] = factor * (a[i] - b[i]);
  return difference;
}

inline std::vector<double> Scaled(double factor, std::vector<double> values) {
  for (double& value : values) value *= factor;
  return values;
}

inline double Length(Doubles values) { return std::sqrt(Dot(values, values)); }

inline double MeanOf(Doubles values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

}  // namespace solvent

#endif  // SOLVENT_TRAINER_LOSSES_VECTORS_H_
