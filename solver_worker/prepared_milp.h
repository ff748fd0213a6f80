#ifndef SOLVENT_SOLVER_WORKER_PREPARED_MILP_H_
#define SOLVENT_SOLVER_WORKER_PREPARED_MILP_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "common/milp.h"
#include "solvent/v1/task.pb.h"
#include "solver_worker/numerics/strain.h"

namespace solvent {

// A value this close to a whole number counts as one.
inline constexpr double kIntegerTolerance = 1e-9;
// A larger implied bound would do the simplex method more harm than an infinite one.
inline constexpr double kLargestImpliedBound = 1e7;

// The work of one simplex iteration, in the units of SolveResult.work.
inline std::int64_t IterationWork(std::int64_t rows, std::int64_t nonzeros) {
  return 5 + rows / 200 + nonzeros / 1000;
}

// A program of one one-sided row over binaries, some perhaps fixed, written as weights . z <=
// limit.
struct KnapsackRow {
  // Each variable at the bound that uses least of the row, or at its lower bound if neither does.
  std::vector<double> lightest_point;
  // What is left of the limit there.
  double capacity = 0;

  struct FreeVariable {
    int index;
    // Of its coefficient in the row.
    double magnitude;
    // The change in the variable when it leaves the lightest point: 1 or -1.
    double direction;
  };
  std::vector<FreeVariable> weighted;
  std::vector<int> weightless;
};

// A valid program's constraints as the engines want them, worked out once for all its objectives.
struct PreparedMilp {
  // `milp` must outlive this.
  PreparedMilp(const v1::Milp& milp, bool relax);

  int variables() const { return static_cast<int>(lower.size()); }
  int rows() const { return static_cast<int>(row_lower.size()); }

  // Calls visit(row, value) for each nonzero of a column.
  template <typename Visit>
  void ForEachInColumn(int column, Visit visit) const {
    for (int entry = column_starts[column]; entry < column_starts[column + 1]; ++entry) {
      visit(entry_rows[entry], entry_values[entry]);
    }
  }

  std::int64_t iteration_work() const { return IterationWork(rows(), std::ssize(entry_values)); }

  // Whether the variables' bounds alone keep `cost` from falling for ever.
  bool BoundsLimit(Doubles cost) const;

  const v1::Milp& milp;
  const bool relax;
  // Integer variables' bounds are rounded inward, and infinite ones are replaced where a row
  // implies a finite one.
  std::vector<double> lower;
  std::vector<double> upper;
  std::vector<double> row_lower;
  std::vector<double> row_upper;
  // Rising; empty under `relax`.
  std::vector<int> integers;
  // The matrix by columns, without zeros.
  std::vector<int> column_starts;
  std::vector<int> entry_rows;
  std::vector<double> entry_values;
  std::optional<KnapsackRow> knapsack_row;
  // Shown by the bounds or by a single row.
  bool infeasible = false;
  // Whether the simplex method can be trusted on the matrix without scaling it.
  bool well_scaled = true;
  // Not measured for a relaxation or a knapsack, nor for a well-scaled linear program.
  Strain strain;
};

}  // namespace solvent

#endif  // SOLVENT_SOLVER_WORKER_PREPARED_MILP_H_
