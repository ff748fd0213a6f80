#ifndef SOLVENT_TRAINER_SAMPLES_RESOLUTION_H_
#define SOLVENT_TRAINER_SAMPLES_RESOLUTION_H_

#include "absl/status/status.h"
#include "trainer/samples/raw_samples.h"

namespace solvent {

// Looks for a table that numbers several prices for each of the model's, as price_0 to price_95 for
// price_0 to price_23: its first quarter-hours would be read as the model's hours. A task may truly
// cover the first part of a day alone, so that is a warning where the table could be meant so.
absl::Status CheckResolution(const TableRequest& request, const Table& table, const Layout& layout,
                             Diagnostics& notes);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_RESOLUTION_H_
