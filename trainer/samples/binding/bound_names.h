// Which cost or task entry each row of a bound table gives.
#ifndef SOLVENT_TRAINER_SAMPLES_BINDING_BOUND_NAMES_H_
#define SOLVENT_TRAINER_SAMPLES_BINDING_BOUND_NAMES_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "trainer/samples/binding/bindings.h"
#include "trainer/samples/raw_samples.h"

namespace solvent {

// A cost or an entry that some model has.
struct BoundName {
  std::string text;
  // Its index among the bindings' columns.
  int column = 0;
  // Names that differ in their hour or slot alone are one series, which starts and ends as a whole.
  int series = 0;
  // Its hour or slot, or 0 if the template has neither.
  int position = 0;
  // A label for each of the template's fields.
  std::vector<std::string> labels;
  // If not, it is an entry that is known in advance.
  bool is_predicted = true;
};

struct BoundNames {
  static constexpr int kNone = -1;

  // Their order does not depend on that of the rows.
  std::vector<BoundName> names;
  int series_count = 0;
  // For each of the bindings' columns: the name that each row gives, or kNone.
  std::vector<std::vector<int>> name_of_row;
  // For each of the bindings' columns: which of its fields is the hour or the slot, if just one is.
  std::vector<std::optional<int>> clock_fields;
};

// Expands the templates, and looks the names up in the request's costs and models. It adds the
// uncertain entries to its possible costs. With a stored model, a series has each of that model's
// hours or slots up to `most_slots`, though no row gives it.
absl::StatusOr<BoundNames> FindBoundNames(const Table& table, const Bindings& bindings,
                                          int most_slots, TableRequest& request,
                                          Diagnostics& notes);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_BINDING_BOUND_NAMES_H_
