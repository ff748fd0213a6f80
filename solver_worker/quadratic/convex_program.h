#ifndef SOLVENT_SOLVER_WORKER_QUADRATIC_CONVEX_PROGRAM_H_
#define SOLVENT_SOLVER_WORKER_QUADRATIC_CONVEX_PROGRAM_H_

#include <optional>
#include <vector>

#include "common/milp.h"

namespace solvent {

// A guess at a ConvexProgram's optimum. A multiplier is positive at its constraint's upper side,
// and negative at its lower one.
struct PrimalDual {
  std::vector<double> x;
  std::vector<double> y;
};

// A program's relaxation with one objective, as OSQP takes it:
//
//   minimize x' H x / 2 + cost . x,  subject to lower <= A x <= upper.
//
// A has the program's rows, and then a row for each variable with a bound. Variables, rows and the
// objective are scaled by powers of two, so that the numbers are near 1 and nothing is rounded.
struct ConvexProgram {
  struct Entry {
    int row;
    int column;
    double value;
  };

  // `source` must be valid, and must outlive this.
  ConvexProgram(const v1::Milp& source, Doubles coefficients);

  int variables() const { return static_cast<int>(cost.size()); }
  int constraints() const { return static_cast<int>(lower.size()); }

  std::vector<double> HessianTimes(Doubles x) const;
  std::vector<double> MatrixTimes(Doubles x) const;

  // Puts the variables that a multiplier holds at a bound exactly there, and the others within
  // theirs.
  void Snap(PrimalDual& guess) const;
  // Whether a guess meets the KKT conditions, each to about 1e-9 of its own terms, and whether its
  // point passes IsFeasible. In a convex program that proves it optimal, whoever found it.
  bool IsOptimal(const PrimalDual& guess) const;

  // In the program's own units and sense.
  std::vector<double> PointOf(const PrimalDual& guess) const;
  std::vector<double> DualsOf(const PrimalDual& guess) const;

  const v1::Milp& milp;
  // The upper triangle of H, and A. Both are in order of column and then of row, with no place
  // twice.
  std::vector<Entry> hessian;
  std::vector<Entry> matrix;
  std::vector<double> cost;
  // They may be infinite.
  std::vector<double> lower;
  std::vector<double> upper;
  // The variable of each row after the program's own. Its entry is 1.
  std::vector<int> bounded;

 private:
  void Equilibrate();

  // A variable of the program is its unit times x. Rows and the objective were multiplied by these.
  std::vector<double> units_;
  std::vector<double> row_factors_;
  double objective_factor_ = 1;
};

}  // namespace solvent

#endif  // SOLVENT_SOLVER_WORKER_QUADRATIC_CONVEX_PROGRAM_H_
