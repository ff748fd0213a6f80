#ifndef SOLVENT_TRAINER_FILES_PROGRAMS_MODEL_FILE_H_
#define SOLVENT_TRAINER_FILES_PROGRAMS_MODEL_FILE_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "common/files.h"
#include "solvent/v1/task.pb.h"

namespace solvent {

// Reads an LP or MPS file, by its name's ending, into a valid program. The name is never opened:
// HiGHS reads a copy of the bytes under `scratch`.
absl::StatusOr<v1::Milp> ReadModelFile(const std::string& file_name, std::string_view bytes,
                                       const Path& scratch = {});

}  // namespace solvent

#endif  // SOLVENT_TRAINER_FILES_PROGRAMS_MODEL_FILE_H_
