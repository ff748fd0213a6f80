#ifndef SOLVENT_TRAINER_SAMPLES_TABLE_NOTES_H_
#define SOLVENT_TRAINER_SAMPLES_TABLE_NOTES_H_

#include <string>
#include <vector>

#include "trainer/samples/raw_samples.h"
#include "trainer/samples/table_layout.h"

namespace solvent {

// Tells a user how the columns of their table were understood.
Diagnostics DescribeColumns(const std::vector<std::string>& header, const Layout& layout,
                            const TableRequest& request, const TableSamples& samples);

// Says that the true values in a column of samples to decide, and in any like it, are not used.
void NoteOwnValues(std::string_view column, Diagnostics& notes);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_TABLE_NOTES_H_
