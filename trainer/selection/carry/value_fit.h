// From labels of worths to the values that a model stores.
#ifndef SOLVENT_TRAINER_SELECTION_CARRY_VALUE_FIT_H_
#define SOLVENT_TRAINER_SELECTION_CARRY_VALUE_FIT_H_

#include <span>

#include "trainer/models/forecasters/fit.h"
#include "trainer/selection/carry/worth_labels.h"

namespace solvent {

// Gives each amount its group, its drivers and its unit, and each group a value that is still
// empty.
void SetAmountUnits(const ProblemData& problem, std::span<const Visit> visits,
                    v1::Carrying& carrying);

// Fits the groups' values, and sets the amounts' worths and ranges. `samples` are those of the
// visits' places. It returns false, and changes nothing, if some group has too few labels.
absl::StatusOr<bool> FitValues(const WorthLabels& labelled, std::span<const int> samples,
                               const Foresight& foresight, const FitRequest& request,
                               v1::Carrying& carrying);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_CARRY_VALUE_FIT_H_
