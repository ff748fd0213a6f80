// The folder of --out holds one live model, and the models before it under earlier/1, earlier/2
// and so on. Its model.pb is only ever replaced in one step, so a reader always finds a whole one.
#ifndef SOLVENT_CLI_MODEL_FOLDER_H_
#define SOLVENT_CLI_MODEL_FOLDER_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "common/files.h"

namespace solvent {

inline constexpr std::string_view kResultFileName = "result.json";

// Moves all the files of `draft`, which is within `folder` and has a model, into that folder.
// Another model that is there is kept as the latest of the earlier ones.
absl::Status InstallModel(const Path& draft, const Path& folder);

struct Rollback {
  // Where the model that is now live was, and where the one that was live is.
  Path restored;
  Path set_aside;
};

// Makes the latest of the earlier models the live one, which goes to rolled-back/N.
absl::StatusOr<Rollback> RollBack(const Path& folder);

}  // namespace solvent

#endif  // SOLVENT_CLI_MODEL_FOLDER_H_
