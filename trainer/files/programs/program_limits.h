#ifndef SOLVENT_TRAINER_FILES_PROGRAMS_PROGRAM_LIMITS_H_
#define SOLVENT_TRAINER_FILES_PROGRAMS_PROGRAM_LIMITS_H_

#include <cstdint>
#include <limits>

#include "trainer/files/memory_budget.h"

namespace solvent {

// How large a program may grow while its file is parsed.
struct ProgramLimits {
  MemoryBudget budget;
  std::int64_t max_nonzeros = std::numeric_limits<std::int32_t>::max();
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_FILES_PROGRAMS_PROGRAM_LIMITS_H_
