// CBC and HiGHS compare numbers within tolerances. This measures, from a program's numbers alone,
// how much it asks of those tolerances. There are three ways to ask too much:
//
// - Spread. In x <= 1e9 t, an error of 1e-9 in t frees a whole unit of x.
// - Fineness. Whether 200,008 + 200,011 fits in 400,018 is decided in the sixth digit.
// - Size. Near 1e9, rounding moves a value by more than the tolerance on being whole.
#ifndef SOLVENT_SOLVER_WORKER_NUMERICS_STRAIN_H_
#define SOLVENT_SOLVER_WORKER_NUMERICS_STRAIN_H_

#include <string>
#include <vector>

#include "common/milp.h"

namespace solvent {

struct PreparedMilp;

struct Strain {
  // The largest ratio of an entry to those of the quantities in its row, multiplied along a chain
  // of rows that each switch the next. Zero where all are under 100. A row of binary variables
  // holds no quantity, and is judged by its fineness.
  double spread = 0;
  // Whether a continuous variable has such an entry. It can then open its row by missing another
  // within the tolerance.
  bool spreads_from_continuous = false;
  // The largest magnitude that the bounds, or else the rows' sides, suggest for an integer.
  double largest_integer = 0;
};

Strain MeasureStrain(const PreparedMilp& program);

// The entry by which a row's others are judged: the largest of its continuous variables, else the
// smallest of its general integers, else of its binaries. Fixed variables do not count.
double UnitOf(const PreparedMilp& program, int row);

// The spread that is left where quantities are counted in the amounts that a point uses: an entry
// of 1e9 is harmless beside flows of millions. Only rows that spread over `limit` count.
double SpreadAt(const PreparedMilp& program, Doubles point, double limit);

// The largest decimal of which all the values are multiples, or zero if there is none.
double CommonStep(Doubles values);

// Whether the integers' entries in some row are over `resolution` times their common step.
bool HasFineRow(const PreparedMilp& program, double resolution);

struct Sides {
  std::vector<double> lower;
  std::vector<double> upper;
};

// The rows' sides for an engine that tells numbers apart to one part in `resolution`. Each row of
// integers that is finer than that is widened by this share of its largest entry, so that the
// engine's errors cannot cost it a feasible point. Its optimum stands if it meets the true rows.
Sides WidenedSides(const PreparedMilp& program, double resolution);

// Names the row whose numbers ask most, with advice. Empty if none asks for over `resolution`.
std::string DescribeStrain(const PreparedMilp& program, const v1::Milp& names, double resolution);

}  // namespace solvent

#endif  // SOLVENT_SOLVER_WORKER_NUMERICS_STRAIN_H_
