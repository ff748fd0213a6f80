// Seeded programs whose numbers are too large for a solver's tolerances, in many shapes.
#ifndef SOLVENT_TESTS_SUPPORT_LARGE_NUMBER_FAMILIES_H_
#define SOLVENT_TESTS_SUPPORT_LARGE_NUMBER_FAMILIES_H_

#include <span>
#include <string_view>

#include "common/keyed_random.h"
#include "solvent/v1/task.pb.h"
#include "tests/support/programs.h"

namespace solvent {

struct KnownProgram {
  v1::Milp milp;
  // From enumeration, or from a form with small numbers.
  Reference answer;
};

struct LargeNumberFamily {
  std::string_view name;
  KnownProgram (*make)(KeyedRandom& random, double large);
};

std::span<const LargeNumberFamily> LargeNumberFamilies();

}  // namespace solvent

#endif  // SOLVENT_TESTS_SUPPORT_LARGE_NUMBER_FAMILIES_H_
