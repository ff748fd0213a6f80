#ifndef SOLVENT_TRAINER_SAMPLES_BOUND_TABLE_H_
#define SOLVENT_TRAINER_SAMPLES_BOUND_TABLE_H_

#include "absl/status/statusor.h"
#include "trainer/samples/raw_samples.h"

namespace solvent {

// A table, and which of its columns plays which part.
struct BoundTable {
  Table table;
  Layout layout;
};

// Reads the columns that the request has a use for, and adds the uncertain ones to its possible
// costs.
absl::StatusOr<BoundTable> ReadBoundTable(TableFile file, TableRequest& request);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_BOUND_TABLE_H_
