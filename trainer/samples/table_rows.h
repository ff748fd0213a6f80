// Removes the rows of a table that belong to no sample.
#ifndef SOLVENT_TRAINER_SAMPLES_TABLE_ROWS_H_
#define SOLVENT_TRAINER_SAMPLES_TABLE_ROWS_H_

#include <string>
#include <vector>

#include "trainer/files/diagnostics.h"
#include "trainer/files/tables/table.h"
#include "trainer/samples/table_layout.h"
#include "trainer/tasks/names.h"

namespace solvent {

// Removes the totals and averages that a spreadsheet's author put among the samples, with a note.
void LeaveOutSummaryRows(const Layout& layout, Table& table, Diagnostics& notes);

// Removes a long table's rows of prices that a cost map does not name, and returns those prices. A
// misspelled price cannot pass for one of them, since the table then lacks a cost of the map.
std::vector<std::string> LeaveOutUnusedRows(const NameIndex& costs, const Layout& layout,
                                            Table& table);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_TABLE_ROWS_H_
