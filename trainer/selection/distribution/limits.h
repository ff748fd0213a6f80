// What a history says that no scenario should do.
#ifndef SOLVENT_TRAINER_SELECTION_DISTRIBUTION_LIMITS_H_
#define SOLVENT_TRAINER_SELECTION_DISTRIBUTION_LIMITS_H_

#include <span>
#include <vector>

#include "solvent/v1/distribution.pb.h"
#include "trainer/models/cost_model.h"

namespace solvent {

// A cost that has always had one sign keeps it. A series of a long table that has had neither,
// since it has yet to start, may have any that the others have.
void SetLimits(const Dataset& data, v1::Distribution& distribution);

// Sets the orders that always held between varying costs, and that errors of the usual size could
// break. `spreads` has a row for each of some samples. It returns the orders whose costs are so
// close that only joint scenarios can keep them.
std::vector<v1::CostOrder> SetOrders(const Dataset& data, const Predictions& spreads,
                                     v1::Distribution& distribution);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_DISTRIBUTION_LIMITS_H_
