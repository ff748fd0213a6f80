#ifndef SOLVENT_TRAINER_DATA_TABLE_NOTES_H_
#define SOLVENT_TRAINER_DATA_TABLE_NOTES_H_

#include <string>
#include <vector>

#include "trainer/data/table_dataset.h"
#include "trainer/data/table_layout.h"

namespace solvent {

// How a table's columns were understood, for its user.
std::vector<std::string> DescribeColumns(const std::vector<std::string>& header,
                                         const Layout& layout, const TableRequest& request,
                                         const TableSamples& samples);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_DATA_TABLE_NOTES_H_
