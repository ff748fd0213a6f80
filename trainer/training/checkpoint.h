// A job's checkpoint files. The latest two are kept, so that a damaged one has a fallback.
#ifndef SOLVENT_TRAINER_TRAINING_CHECKPOINT_H_
#define SOLVENT_TRAINER_TRAINING_CHECKPOINT_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "common/files.h"
#include "solvent/v1/storage.pb.h"
#include "trainer/models/device.h"

namespace solvent {

inline constexpr int kCheckpointFormatVersion = 1;
// This folder within a job's holds a numbered folder of checkpoints for each candidate.
inline constexpr std::string_view kCandidatesFolder = "candidates";
// This one holds a numbered folder for each period of a backtest, which is laid out like a job's.
inline constexpr std::string_view kFoldsFolder = "folds";
// These side files in a job's folder hold a TimeUsed and a JobChoices.
inline constexpr std::string_view kTimeUsedFile = "time-used";
inline constexpr std::string_view kChoicesFile = "choices";

// What a checkpoint has to fit.
struct JobShape {
  std::int64_t parameters = 0;
  std::int64_t steps_per_epoch = 1;
  int epochs = 0;
  int staleness = 0;
  int loss_state_size = 0;
  // Whether the run ends with its best epoch, and not its last.
  bool keeps_best = false;

  std::int64_t steps() const { return steps_per_epoch * epochs; }
};

void CopyTo(const DeviceVector& from, v1::FlatVector& to);

absl::Status SaveCheckpoint(const Path& directory, const v1::Checkpoint& checkpoint);

// Returns the latest sound checkpoint, if there is one. Each damaged one is reported and removed.
// One from a newer version is an error, and is left as it is.
absl::StatusOr<std::optional<v1::Checkpoint>> LoadCheckpoint(
    const Path& directory, const JobShape& shape, absl::FunctionRef<void(const std::string&)> warn);

// Small messages that go with a job's checkpoints. One that is missing or damaged reads as false.
absl::Status SaveSideFile(const Path& path, const google::protobuf::Message& message);
bool LoadSideFile(const Path& path, google::protobuf::Message& message);

// Removes a job's checkpoints, those of its candidates and periods, and its side files.
void RemoveCheckpoints(const Path& directory);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TRAINING_CHECKPOINT_H_
