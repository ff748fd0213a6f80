#ifndef SOLVENT_TRAINER_SAMPLES_BOUND_TABLE_H_
#define SOLVENT_TRAINER_SAMPLES_BOUND_TABLE_H_

#include "absl/status/statusor.h"
#include "trainer/samples/binding/long_form.h"
#include "trainer/samples/raw_samples.h"

namespace solvent {

// A table, and which of its columns plays which part.
struct BoundTable {
  Table table;
  Layout layout;
};

// Reads the columns that the request has a use for, and adds the uncertain ones to its possible
// costs. It leaves out the rows that sum up others. A table with bindings is rewritten as a long
// one, and its known entries go to `known` unless that is null.
absl::StatusOr<BoundTable> ReadBoundTable(TableFile file, TableRequest& request, Diagnostics& notes,
                                          KnownEntries* known = nullptr);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_BOUND_TABLE_H_
