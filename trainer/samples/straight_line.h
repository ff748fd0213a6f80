// Whether one column of numbers follows from another by a straight line, as a revenue does from
// the units sold.
#ifndef SOLVENT_TRAINER_SAMPLES_STRAIGHT_LINE_H_
#define SOLVENT_TRAINER_SAMPLES_STRAIGHT_LINE_H_

#include <optional>

#include "common/milp.h"

namespace solvent {

// A feature is `slope` times a cost plus `intercept`.
struct StraightLine {
  double slope = 0;
  double intercept = 0;
  // How many values the cost takes that differ by more than rounding. It is at least 2.
  int levels = 0;
  // The logarithm of the chance that the same numbers in a random order would fit as well.
  double log_chance = 0;
};

// Compares one feature with any number of costs. NaN marks a missing value.
class LineFinder {
 public:
  // The numbers must outlive this.
  explicit LineFinder(Doubles feature);

  // Returns the line on which the two lie wherever both have a number, but for the rounding of
  // their last digits. Numbers that are rounded too coarsely to show a line have none.
  std::optional<StraightLine> Find(Doubles cost) const;

 private:
  const Doubles feature_;
  // The rows of the feature's least and greatest numbers.
  size_t lowest_ = 0;
  size_t highest_ = 0;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_STRAIGHT_LINE_H_
