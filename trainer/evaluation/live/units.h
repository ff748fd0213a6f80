// Tells a column in another unit from a rare value. A rare value stands alone, while a wrong unit
// moves most of its column by a factor of about 100 or more.
#ifndef SOLVENT_TRAINER_EVALUATION_LIVE_UNITS_H_
#define SOLVENT_TRAINER_EVALUATION_LIVE_UNITS_H_

#include <span>
#include <vector>

#include "solvent/v1/stored_model.pb.h"
#include "trainer/samples/dataset.h"

namespace solvent {

// Returns a refusal for each of some samples that has a value in such a column. It looks at the
// features, the lags and the user's forecast and, `with_costs`, at the true costs.
// `ranges` has one range for each of the data's costs, or null.
std::vector<Remark> FindWrongUnits(const v1::FeatureRanges& features,
                                   std::span<const v1::ValueRange* const> ranges,
                                   const Dataset& data, std::span<const int> samples,
                                   bool with_costs);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_EVALUATION_LIVE_UNITS_H_
