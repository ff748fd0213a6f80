// Rewrites a table with a row for each time and series as a long table, with a row for each sample
// and each cost or uncertain entry. The later stages of loading then take it as they take any
// other.
#ifndef SOLVENT_TRAINER_SAMPLES_BINDING_LONG_FORM_H_
#define SOLVENT_TRAINER_SAMPLES_BINDING_LONG_FORM_H_

#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "trainer/samples/binding/bindings.h"
#include "trainer/samples/raw_samples.h"

namespace solvent {

// The bound entries that are known in advance, for which a long table has no place.
struct KnownEntries {
  // Each has a value for each period.
  std::vector<EntryColumn> columns;
  // By the label that a period has as a sample.
  absl::flat_hash_map<std::string, int> periods;
};

// The table and its layout have the bindings' header, whose added columns are still empty.
// The order of the new rows does not depend on that of the old. The request gains the uncertain
// entries as possible costs, and what was found out about the times as options.
absl::Status RewriteAsLong(const Bindings& bindings, TableRequest& request, Table& table,
                           Layout& layout, KnownEntries& known, Diagnostics& notes);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_BINDING_LONG_FORM_H_
