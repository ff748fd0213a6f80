// Finds what makes a program infeasible.
#ifndef SOLVENT_TRAINER_TASKS_CONFLICT_SEARCH_H_
#define SOLVENT_TRAINER_TASKS_CONFLICT_SEARCH_H_

#include <optional>
#include <vector>

#include "solvent/v1/task.pb.h"

namespace solvent {

// Rows and bounds that no point keeps to together. The indices rise.
struct Conflict {
  std::vector<int> rows;
  // The variables whose lower bounds, and whose upper bounds, are part of it.
  std::vector<int> lower_bounds;
  std::vector<int> upper_bounds;
  // Whether fractions would resolve it. Any bound of the rows' variables may then have a part.
  bool needs_integers = false;
};

// Searches on the calling thread, for two seconds at most. It returns nothing if the program is
// feasible, or if that time does not tell. A search that is cut short leaves needless rows in.
std::optional<Conflict> FindConflict(const v1::Milp& milp);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TASKS_CONFLICT_SEARCH_H_
