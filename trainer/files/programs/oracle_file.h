#ifndef SOLVENT_TRAINER_FILES_PROGRAMS_ORACLE_FILE_H_
#define SOLVENT_TRAINER_FILES_PROGRAMS_ORACLE_FILE_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "solvent/v1/task.pb.h"
#include "trainer/files/programs/program_limits.h"

namespace solvent {

// Reads the JSON that describes a user's own solver, and holds none of its code:
//
//   {"oracle": "tour", "variables": ["a", "b"], "maximize": false, "data": {"fuel": 40}, "seconds":
//   0.05}
absl::StatusOr<v1::Milp> ParseOracleFile(std::string_view text, ProgramLimits limits);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_FILES_PROGRAMS_ORACLE_FILE_H_
