// Rows of a table that are no sample's.
#ifndef SOLVENT_TRAINER_DATA_TABLE_ROWS_H_
#define SOLVENT_TRAINER_DATA_TABLE_ROWS_H_

#include <string>
#include <vector>

#include "trainer/data/names.h"
#include "trainer/data/table_layout.h"
#include "trainer/files/tables/table.h"

namespace solvent {

// Removes the totals and averages that a spreadsheet's author put among the samples, with a note.
void LeaveOutSummaryRows(const Layout& layout, Table& table, std::vector<std::string>& notes);

// Removes a long table's rows of prices that a cost map does not name, and returns those prices. A
// misspelled price cannot pass for one of them, since the table then lacks a cost of the map.
std::vector<std::string> LeaveOutUnusedRows(const NameIndex& costs, const Layout& layout,
                                            Table& table);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_DATA_TABLE_ROWS_H_
