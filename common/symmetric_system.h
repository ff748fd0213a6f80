#ifndef SOLVENT_COMMON_SYMMETRIC_SYSTEM_H_
#define SOLVENT_COMMON_SYMMETRIC_SYSTEM_H_

#include <memory>
#include <span>
#include <vector>

#include "common/milp.h"

namespace solvent {

// A sparse symmetric matrix, factored as L D L' in an order that keeps L sparse. No pivots are
// chosen by size, so it must be positive definite, or quasi-definite as a regularized KKT matrix
// is. This alone includes Eigen.
class SymmetricSystem {
 public:
  // It stands for both (row, column) and (column, row). Those of one place add up.
  struct Entry {
    int row;
    int column;
    double value;
  };

  // One column of L with its element of D. The matrix is the sum of pivot * terms * terms'.
  struct Column {
    // The row in which the column has its 1.
    int row;
    double pivot;
    // Their columns rise.
    std::vector<Term> terms;
  };

  // Only the places of these entries are read.
  SymmetricSystem(int size, std::span<const Entry> entries);
  ~SymmetricSystem();

  // Takes entries at those places, in the same order. Returns false if a pivot is zero.
  bool Factor(std::span<const Entry> entries);

  // These need a matrix that has been factored. The columns come in the order of their elimination.
  std::vector<double> Solve(Doubles right_side) const;
  std::vector<Column> Columns() const;
  bool HasPositivePivots() const;
  // The multiplications that a factoring takes.
  double FactoringSteps() const;

 private:
  struct Parts;
  const std::unique_ptr<Parts> parts_;
};

}  // namespace solvent

#endif  // SOLVENT_COMMON_SYMMETRIC_SYSTEM_H_
