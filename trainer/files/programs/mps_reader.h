#ifndef SOLVENT_TRAINER_FILES_PROGRAMS_MPS_READER_H_
#define SOLVENT_TRAINER_FILES_PROGRAMS_MPS_READER_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "trainer/files/programs/parsed_program.h"

namespace solvent {

// Reads free or fixed MPS. Every field is understood, or the text is refused with its line and the
// cause. Where solvers disagree, it reads as CPLEX does and adds a note.
absl::StatusOr<ParsedProgram> ParseMps(std::string_view text, const ProgramLimits& limits = {});

}  // namespace solvent

#endif  // SOLVENT_TRAINER_FILES_PROGRAMS_MPS_READER_H_
