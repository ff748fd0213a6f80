#ifndef SOLVENT_TRAINER_FILES_PROGRAMS_LP_READER_H_
#define SOLVENT_TRAINER_FILES_PROGRAMS_LP_READER_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "trainer/files/programs/parsed_program.h"

namespace solvent {

// Reads the LP format of CPLEX, as the common modelling tools write it. Every token is understood,
// or the text is refused with its line and the cause. Variables are in order of first mention.
absl::StatusOr<ParsedProgram> ParseLp(std::string_view text, ProgramLimits limits = {});

}  // namespace solvent

#endif  // SOLVENT_TRAINER_FILES_PROGRAMS_LP_READER_H_
