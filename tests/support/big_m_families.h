// Seeded programs with a needlessly large big-M, and their true optima.
#ifndef SOLVENT_TESTS_SUPPORT_BIG_M_FAMILIES_H_
#define SOLVENT_TESTS_SUPPORT_BIG_M_FAMILIES_H_

#include <array>
#include <string_view>

#include "common/keyed_random.h"
#include "solvent/v1/task.pb.h"

namespace solvent {

struct BigMProgram {
  v1::Milp milp;
  // Found without the engines, and without the big-M.
  double optimum = 0;
};

struct BigMFamily {
  std::string_view name;
  // With `whole`, the quantities that the big-M switches are integers.
  BigMProgram (*make)(KeyedRandom& random, double big_m, bool whole);
};

// Lot sizing, fixed charge, minimum batch and sequencing, as planners write them.
extern const std::array<BigMFamily, 4> kBigMFamilies;

}  // namespace solvent

#endif  // SOLVENT_TESTS_SUPPORT_BIG_M_FAMILIES_H_
