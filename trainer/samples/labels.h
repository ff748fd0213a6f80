// How a table's labels are matched with those that a model knows.
#ifndef SOLVENT_TRAINER_SAMPLES_LABELS_H_
#define SOLVENT_TRAINER_SAMPLES_LABELS_H_

#include <string>
#include <string_view>
#include <vector>

#include "solvent/v1/history.pb.h"
#include "trainer/files/tables/table.h"

namespace solvent {

// Returns the one spelling of all labels that differ only in their case, in their Unicode form, or
// in how they write a number.
std::string CategoryOf(std::string_view label);

inline constexpr int kUnknownLabel = -1;

// Returns the place of each of a column's labels among `known`, or kUnknownLabel. `folds_case` is
// as in the v1::FeatureColumn that holds `known`.
std::vector<int> FindLabels(const Column& cells,
                            const google::protobuf::RepeatedPtrField<std::string>& known,
                            bool folds_case);

// Whether a cell says what a blank does in a flag's column, as `no`, `FALSE` and `-` do.
bool SaysNone(std::string_view label);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_LABELS_H_
