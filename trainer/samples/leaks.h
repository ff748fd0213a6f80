// Columns that would tell a model the costs which it is meant to predict. It would then test well,
// and fail in use, where those numbers are not yet known.
#ifndef SOLVENT_TRAINER_SAMPLES_LEAKS_H_
#define SOLVENT_TRAINER_SAMPLES_LEAKS_H_

#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "trainer/files/diagnostics.h"
#include "trainer/files/tables/table.h"
#include "trainer/samples/table_layout.h"

namespace solvent {

// Takes out of `columns` those of a wide table that are indexed like a cost map's costs, and
// returns their names. They are prices that no variable uses.
std::vector<std::string> TakeUnusedPrices(std::span<const std::string> costs, const Table& table,
                                          const Layout& layout, std::vector<int>& columns);

// Refuses a feature that is named like a cost or that equals one, unless the user named it as a
// feature. `possible_costs` are what the layout's costs refer to.
absl::Status CheckForLeaks(std::span<const std::string> possible_costs, const Table& table,
                           const Layout& layout);

// Likewise refuses a feature that is a multiple of a cost plus a constant. In a long table these
// may differ between variables.
absl::Status CheckForScaledLeaks(const Table& table, const Layout& layout, Diagnostics& notes);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_LEAKS_H_
