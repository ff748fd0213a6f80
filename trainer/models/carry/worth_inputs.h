// What the worth of a carried amount is learned from.
#ifndef SOLVENT_TRAINER_MODELS_CARRY_WORTH_INPUTS_H_
#define SOLVENT_TRAINER_MODELS_CARRY_WORTH_INPUTS_H_

#include <vector>

#include "trainer/models/carry/foresight.h"

namespace solvent {

// How many inputs the LearnedValue of an amount has, where `periods` are foreseen.
int WorthInputCount(const v1::AmountScales& amount, int periods);

// Returns a data set with no samples, of that many features and one cost, which is the worth.
Dataset EmptyWorthData(int inputs);

// Writes the inputs: the amount, the forecasts of its drivers and of all costs in each period, and
// the state of the related amounts. Each is in the amount's own units, so that the stocks of a
// small and a large store can share a model.
class WorthInputs {
 public:
  // Both must outlive this.
  WorthInputs(const v1::Carrying& carrying, const Foresight& foresight);

  // The unit that an amount is measured in when a sample is decided.
  double UnitOf(int sample, int amount) const;
  // Adds a sample to `rows` for each of `shares`, which are amounts in that unit.
  void AddRows(int sample, int amount, Doubles state, Doubles shares, Dataset& rows) const;

 private:
  double OfDrivers(int sample, int amount, int period) const;
  void AddSummary(int sample, int period, double worth_unit, std::vector<double>& inputs) const;

  const v1::Carrying& carrying_;
  const Foresight& foresight_;
  // For each amount, its drivers among the data set's costs.
  std::vector<std::vector<int>> drivers_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_CARRY_WORTH_INPUTS_H_
