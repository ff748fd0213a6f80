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

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_TABLE_NOTES_H_
