#ifndef SOLVENT_TRAINER_FILES_PROGRAMS_MODEL_FILE_H_
#define SOLVENT_TRAINER_FILES_PROGRAMS_MODEL_FILE_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "solvent/v1/task.pb.h"
#include "trainer/files/programs/program_limits.h"

namespace solvent {

struct ModelFile {
  v1::Milp milp;
  // Whether the tool that wrote the file never records whether to maximize. The sense in `milp` is
  // then only an assumption.
  bool sense_is_lost = false;
  // Notes on places where the file could be read in more than one way. Each begins with the file's
  // name.
  std::vector<std::string> notes;
};

// Whether a name ends in .lp, .mps or .oracle, with or without .gz after it.
bool NamesModelFile(std::string_view file_name);

// Reads the text of an LP or MPS file, told apart by its name, into a valid program.
absl::StatusOr<ModelFile> ParseModelFile(const std::string& file_name, std::string_view text,
                                         const ProgramLimits& limits = {});

// Does the same as ParseModelFile, but returns only the program.
absl::StatusOr<v1::Milp> ReadModelFile(const std::string& file_name, std::string_view text);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_FILES_PROGRAMS_MODEL_FILE_H_
