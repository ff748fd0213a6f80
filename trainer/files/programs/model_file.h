#ifndef SOLVENT_TRAINER_FILES_PROGRAMS_MODEL_FILE_H_
#define SOLVENT_TRAINER_FILES_PROGRAMS_MODEL_FILE_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "solvent/v1/task.pb.h"

namespace solvent {

struct ModelFile {
  v1::Milp milp;
  // Whether the file's writer never says whether to maximize, so that `milp` only assumes a sense.
  bool sense_is_lost = false;
  // Where the file could be read in more than one way. Each begins with the file's name.
  std::vector<std::string> notes;
};

// Whether a name ends in .lp or .mps, with or without .gz after it.
bool NamesModelFile(std::string_view file_name);

// Reads the text of an LP or MPS file, told apart by its name, into a valid program.
absl::StatusOr<ModelFile> ParseModelFile(const std::string& file_name, std::string_view text);

// The program alone.
absl::StatusOr<v1::Milp> ReadModelFile(const std::string& file_name, std::string_view text);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_FILES_PROGRAMS_MODEL_FILE_H_
