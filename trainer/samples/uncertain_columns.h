// An uncertain task entry is read, forecast and stored as one more cost, which no variable has.
#ifndef SOLVENT_TRAINER_SAMPLES_UNCERTAIN_COLUMNS_H_
#define SOLVENT_TRAINER_SAMPLES_UNCERTAIN_COLUMNS_H_

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "trainer/samples/raw_samples.h"

namespace solvent {

// Makes the columns of a header that the request calls uncertain the last of its possible costs,
// which the models use if they have the entry. A stored model's are among those costs already.
// For a bound table, `header` has the entries that its rows give, some of which may be new.
absl::Status AddUncertainColumns(const std::vector<std::string>& header, TableRequest& request);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_UNCERTAIN_COLUMNS_H_
