// Dates inside names. One variable is x[2026-03-01] in a table, x(2026-03-0100:00:00) in linopy's
// export and x(2026_03_01_00_00_00) in Pyomo's. python/solvent/dated_names.py has the same rules.
#ifndef SOLVENT_TRAINER_TASKS_DATED_NAMES_H_
#define SOLVENT_TRAINER_TASKS_DATED_NAMES_H_

#include <string>
#include <string_view>
#include <vector>

namespace solvent {

// A name in lower case, with each of its dates in one spelling.
struct DatedName {
  // By the local clock, without any offset from UTC.
  std::string local;
  // These two are empty unless a date has an offset. The second keeps the offset's digits, which
  // are all that is left of it in a name that Pyomo or PuLP has exported.
  std::string utc;
  std::string with_offset;
};

// Returns no reading for a name without a date, and two if the day or the month may come first.
std::vector<DatedName> ReadDatedName(std::string_view name);

// Returns the name by the local clock if it has just one reading, and otherwise as it is.
std::string WithPlainDates(std::string_view name);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TASKS_DATED_NAMES_H_
