#ifndef SOLVENT_TRAINER_SELECTION_DISTRIBUTION_THINNING_H_
#define SOLVENT_TRAINER_SELECTION_DISTRIBUTION_THINNING_H_

#include <span>
#include <vector>

#include "trainer/models/cost_model.h"

namespace solvent {

// The distribution of some equally likely values. With none, it is that of zero.
class Marginal {
 public:
  explicit Marginal(std::vector<double> values);
  // That of the numbers in a column that are not NaN.
  Marginal(const Predictions& table, size_t column);

  // The mean of the values between two levels, of which the first is the lower. One that straddles
  // a level counts in proportion.
  double MeanBetween(double low, double high) const;
  double Quantile(double level) const;

 private:
  double SumUpTo(double level) const;

  // Rising.
  std::vector<double> values_;
  // The sum of those before each.
  std::vector<double> sums_;
};

// Fills some columns of `thinned`, which has a row for each of `chances`, with scenarios that stand
// for all the rows of `errors`. NaN is an error that is not known.
//
// It takes rows along the columns' first principal component, as far apart as the chances say,
// which keeps how the errors move together. It then gives each column, in those rows' order of
// rank, the means of its quantile ranges, which keeps its distribution far better than so few draws
// could.
void ThinErrors(const Predictions& errors, std::span<const int> columns, Doubles chances,
                Predictions& thinned);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_DISTRIBUTION_THINNING_H_
