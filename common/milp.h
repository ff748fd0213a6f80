// Building programs and evaluating points in them. All but the builder expect a valid program.
#ifndef SOLVENT_COMMON_MILP_H_
#define SOLVENT_COMMON_MILP_H_

#include <cmath>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "solvent/v1/task.pb.h"

namespace solvent {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
// Modelling tools write infinity as a large number.
inline constexpr double kInfiniteBound = 1e20;

inline double AsBound(double bound) {
  // Adding zero turns -0, which some tools write, into 0.
  return std::abs(bound) >= kInfiniteBound ? std::copysign(kInfinity, bound) : bound + 0.0;
}

using Doubles = std::span<const double>;

inline Doubles View(const google::protobuf::RepeatedField<double>& field) {
  return {field.data(), static_cast<size_t>(field.size())};
}

inline int VariableCount(const v1::Milp& milp) { return milp.variable_lower_size(); }
inline int RowCount(const v1::Milp& milp) { return milp.row_lower_size(); }

// The entries of the matrix, and the objective's quadratic terms.
inline int NonzeroCount(const v1::Milp& milp) {
  return milp.matrix().values_size() + milp.quadratic().values_size();
}

// The factor that turns the program's objective into one to minimize.
inline double MinimizingSign(const v1::Milp& milp) {
  return milp.sense() == v1::SENSE_MAXIMIZE ? -1 : 1;
}

// Calls visit(column, value) for each entry of a row.
template <typename Visit>
void ForEachEntry(const v1::SparseMatrix& matrix, int row, Visit visit) {
  const int* columns = matrix.columns().data();
  const double* values = matrix.values().data();
  for (int entry = matrix.row_starts(row), end = matrix.row_starts(row + 1); entry < end; ++entry) {
    visit(columns[entry], values[entry]);
  }
}

struct Term {
  int column;
  double value;
};

// Appends a row. The terms' columns must rise.
void AppendRow(std::span<const Term> terms, v1::SparseMatrix& matrix);
void AddConstraint(double lower, std::span<const Term> terms, double upper, v1::Milp& milp);
// Returns the variable's index.
int AddVariable(double lower, double upper, bool integer, double objective, v1::Milp& milp);

std::string VariableName(const v1::Milp& milp, int variable);

double Dot(Doubles a, Doubles b);

// Whether a point keeps to the bounds, the rows and, unless `relax`, exact integrality. A row may
// be missed by 1e-6 plus 1e-9 of the magnitude of its continuous terms. An oracle's constraints are
// not known, so any finite point passes for it.
bool IsFeasible(const v1::Milp& milp, Doubles point, bool relax);
// The part of that check that is left once a point is rounded and within its bounds.
bool MeetsRows(const v1::Milp& milp, Doubles point);

}  // namespace solvent

#endif  // SOLVENT_COMMON_MILP_H_
