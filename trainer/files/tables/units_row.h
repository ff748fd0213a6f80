#ifndef SOLVENT_TRAINER_FILES_TABLES_UNITS_ROW_H_
#define SOLVENT_TRAINER_FILES_TABLES_UNITS_ROW_H_

#include <span>

#include "trainer/files/tables/column_builder.h"

namespace solvent {

// Whether the first row of these columns gives their units, as ",,°C,MW" or ",,-,-" does. A sample
// with a slip in it must not pass for one, so the row may hold no number and no date.
bool StartsWithUnits(std::span<const ColumnBuilder> builders);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_FILES_TABLES_UNITS_ROW_H_
