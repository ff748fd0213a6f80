#ifndef SOLVENT_SOLVER_WORKER_QUADRATIC_TANGENTS_H_
#define SOLVENT_SOLVER_WORKER_QUADRATIC_TANGENTS_H_

#include <vector>

#include "common/curvature.h"
#include "common/milp.h"

namespace solvent {

// The magnitudes of an objective's linear terms and of its quadratic part, added up.
double SizeOfObjective(const v1::Milp& milp, Doubles coefficients, Doubles point);

// A linear program that is a quadratic one with each square replaced by the greatest of some of its
// tangents. Its optimum is therefore a bound. Its first variables and rows are the program's own.
class TangentProgram {
 public:
  // It starts with the tangents at and around `typical`, at which it also takes its units.
  TangentProgram(const v1::Milp& milp, Doubles coefficients, Doubles typical);

  const v1::Milp& milp() const { return milp_; }
  // How far the engines' tolerances may leave its optimum below the true objective.
  double resolution() const { return resolution_; }

  // Adds each square's tangent at a point, unless it has one that is as good there.
  void Touch(Doubles point);
  // Adds the tangents this many units to either side of the typical point.
  void Fence(double distance);

 private:
  struct Epigraph {
    // The square is that of `terms . z`.
    std::vector<Term> terms;
    // The variable for that sum. The one for its square comes next.
    int sum;
    // The sum's value at the typical point, and those at which it has tangents.
    double typical;
    std::vector<double> touched;
  };

  void Touch(double at, Epigraph& square);

  v1::Milp milp_;
  std::vector<Epigraph> squares_;
  double resolution_ = 0;
};

// Returns a program whose optimum is below zero, when minimized, if the objective falls for ever
// along some direction that the rows and bounds allow.
v1::Milp DirectionProgram(const v1::Milp& milp, Doubles coefficients);

}  // namespace solvent

#endif  // SOLVENT_SOLVER_WORKER_QUADRATIC_TANGENTS_H_
