#ifndef SOLVENT_TRAINER_SAMPLES_INFEASIBLE_ROWS_H_
#define SOLVENT_TRAINER_SAMPLES_INFEASIBLE_ROWS_H_

#include <span>
#include <string>

#include "trainer/files/diagnostics.h"
#include "trainer/files/tables/table.h"
#include "trainer/samples/table_layout.h"

namespace solvent {

// Removes from a table the samples that start on some rising lines, which solves have shown to be
// infeasible, with a note. The rest are then split as if the table had never had them.
void LeaveOutInfeasibleRows(std::span<const int> lines, const Layout& layout, Table& table,
                            Diagnostics& notes);

// Notes that the samples at these places are left out, of `total` in all.
void NoteInfeasibleSamples(std::span<const std::string> places, size_t total, Diagnostics& notes);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_INFEASIBLE_ROWS_H_
