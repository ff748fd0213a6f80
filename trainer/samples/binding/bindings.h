// A table's bindings, and the columns that each of them draws on.
#ifndef SOLVENT_TRAINER_SAMPLES_BINDING_BINDINGS_H_
#define SOLVENT_TRAINER_SAMPLES_BINDING_BINDINGS_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "solvent/v1/history.pb.h"
#include "trainer/samples/binding/name_template.h"

namespace solvent {

// The feature that tells the rows of several predicted columns apart.
inline constexpr std::string_view kBoundColumnFeature = "bound column";

struct BoundColumn {
  // Whether its values are entries of the task, rather than costs.
  bool gives_entries() const;

  // As the binding spells it.
  std::string name;
  NameTemplate name_template;
  // New samples need not have a column of values.
  std::optional<int> values;
  std::optional<int> forecasts;
  // The column known:NAME.
  std::optional<int> certain;
  // The column of each of the template's fields.
  std::vector<int> fields;
};

// The columns that a bound table lacks, and that are added after its last.
struct AddedColumns {
  std::optional<int> hour;
  std::optional<int> slot;
  int bound_column = 0;
};

struct Bindings {
  std::vector<BoundColumn> columns;
  AddedColumns added;
  // The table's header, followed by the names of the added columns.
  std::vector<std::string> header;
  // How many of those are the table's own.
  size_t own_columns = 0;
};

// Returns the names that the header of a table with these options may be known by.
absl::StatusOr<std::vector<std::string>> BoundColumnNames(const v1::TableOptions& options);

// Finds the bindings' columns in a header. A column that is named after an entry, or after a
// template of entries, is bound to that.
absl::StatusOr<Bindings> FindBindings(const v1::TableOptions& options,
                                      const std::vector<std::string>& header);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_BINDING_BINDINGS_H_
