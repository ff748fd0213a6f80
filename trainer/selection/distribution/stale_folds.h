// A fold's forecasters have seen only what came before it. If the world changed within the fold,
// their errors are mostly that change, which the forecasters that are kept have seen. Scenarios of
// those errors would provide for it a second time.
#ifndef SOLVENT_TRAINER_SELECTION_DISTRIBUTION_STALE_FOLDS_H_
#define SOLVENT_TRAINER_SELECTION_DISTRIBUTION_STALE_FOLDS_H_

#include <vector>

#include "absl/status/statusor.h"
#include "trainer/models/cost_model.h"
#include "trainer/models/forecasters/fit.h"

namespace solvent {

// `held_out` has the forecasts of all the folds' samples by the mixture of least error. This finds
// the folds whose errors are far larger than is usual, and forecasts each half of their samples
// again, by that mixture fitted to the other half too. It returns the rows that it has replaced.
// Steady drift spoils every fold alike, and so is left as a part of the errors.
absl::StatusOr<std::vector<size_t>> RefreshStaleFolds(const Dataset& data,
                                                      const v1::Forecast& forecast,
                                                      const FitRequest& request,
                                                      Predictions& held_out);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_DISTRIBUTION_STALE_FOLDS_H_
