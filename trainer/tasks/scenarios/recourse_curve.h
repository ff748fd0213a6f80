// Many blocks of recourse meet the commitments in one row, as a shortfall meets what was made. The
// cost of such a block is a convex curve in that row's committed sum. Its mean over scenarios is
// one curve too, which takes a program one row however many scenarios there are.
#ifndef SOLVENT_TRAINER_TASKS_SCENARIOS_RECOURSE_CURVE_H_
#define SOLVENT_TRAINER_TASKS_SCENARIOS_RECOURSE_CURVE_H_

#include <vector>

#include "trainer/tasks/scenarios/recourse_blocks.h"

namespace solvent {

class RecourseCurve {
 public:
  // Adds a block as it is in one scenario, which has that program and objective. This returns
  // false, and changes nothing, if the block is not of that kind or its cost has no least value.
  bool Add(const v1::Milp& milp, Doubles objective, const Stages& stages,
           const RecourseBlock& block, double chance);

  // Adds the row, and a variable for each piece of the curve, to a program that begins
  // with the task's variables. It adds nothing if no scenario was added.
  void AddTo(v1::Milp& milp, std::vector<double>& objective) &&;

 private:
  struct Kink {
    double at;
    // How much the slope rises there, and how much its own rate of rise does.
    double rise;
    double bend = 0;
  };

  // The curve's argument is the sum of these, negated: it is what the recourse has to make up.
  std::vector<Term> committed_;
  // The line or parabola that the curve follows before its first kink, as a cost to minimize: its
  // value, its slope and the rate at which that rises, all at zero.
  double intercept_ = 0;
  double slope_ = 0;
  double curvature_ = 0;
  std::vector<Kink> kinks_;
  // Beyond these, some scenario has no recourse.
  double least_ = -kInfinity;
  double most_ = kInfinity;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TASKS_SCENARIOS_RECOURSE_CURVE_H_
