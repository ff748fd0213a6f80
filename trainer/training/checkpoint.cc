#include "trainer/training/checkpoint.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <ranges>
#include <vector>

#include "absl/strings/str_format.h"
#include "common/sha256.h"
#include "common/status_macros.h"

namespace solvent {
namespace {

constexpr std::string_view kPrefix = "checkpoint-";
constexpr int kKept = 2;

std::vector<Path> NewestFirst(const Path& directory) {
  std::vector<Path> paths;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(directory, ignored)) {
    if (entry.path().filename().string().starts_with(kPrefix)) paths.push_back(entry.path());
  }
  std::ranges::sort(paths, std::greater());
  return paths;
}

void Remove(const Path& path) {
  std::error_code ignored;
  std::filesystem::remove(path, ignored);
}

bool Fits(const v1::Checkpoint& checkpoint, const JobShape& shape) {
  const auto fits = [&](const v1::FlatVector& vector) {
    return vector.values_size() == shape.parameters;
  };
  const std::int64_t steps = checkpoint.steps_done();
  const bool pending = checkpoint.has_validation();
  for (int i = 0; i < checkpoint.epochs_size(); ++i) {
    if (checkpoint.epochs(i).epoch() != i + 1) return false;
  }
  for (const v1::LossState& state : checkpoint.loss_states()) {
    if (state.values_size() != shape.loss_state_size) return false;
  }
  return checkpoint.format_version() == kCheckpointFormatVersion && steps >= 0 &&
         steps <= shape.steps() &&
         checkpoint.weights_size() == std::min<std::int64_t>(steps, shape.staleness) + 1 &&
         std::ranges::all_of(checkpoint.weights(), fits) && fits(checkpoint.first_moment()) &&
         fits(checkpoint.second_moment()) &&
         checkpoint.loss_states_size() ==
             (shape.loss_state_size > 0 ? checkpoint.weights_size() : 0) &&
         (!checkpoint.has_best_weights() || fits(checkpoint.best_weights())) &&
         checkpoint.epochs_size() + (pending ? 1 : 0) == steps / shape.steps_per_epoch &&
         (!pending || (fits(checkpoint.validation().weights()) &&
                       checkpoint.validation().report().epoch() == checkpoint.epochs_size() + 1));
}

// The first release chose the best epoch by relative regret alone, which cannot be compared with
// the scores of later epochs.
bool HasRelativeScoresAlone(const v1::Checkpoint& checkpoint) {
  return std::ranges::any_of(checkpoint.epochs(), &v1::EpochReport::has_validation_regret) &&
         std::ranges::none_of(checkpoint.epochs(),
                              &v1::EpochReport::has_validation_absolute_regret);
}

std::string WithChecksum(const google::protobuf::Message& message) {
  const std::string body = message.SerializeAsString();
  return Sha256(body) + body;
}

bool ChecksumHolds(std::string_view bytes) {
  return bytes.size() >= kSha256Bytes &&
         Sha256(bytes.substr(kSha256Bytes)) == bytes.substr(0, kSha256Bytes);
}

absl::StatusOr<v1::Checkpoint> Decode(std::string_view bytes, const JobShape& shape) {
  if (!ChecksumHolds(bytes)) return absl::DataLossError("its checksum is wrong");
  v1::Checkpoint checkpoint;
  const bool parsed = checkpoint.ParseFromString(bytes.substr(kSha256Bytes));
  if (checkpoint.format_version() > kCheckpointFormatVersion) {
    return absl::FailedPreconditionError(
        absl::StrCat("it has format version ", checkpoint.format_version(),
                     ", from a newer Solvent; this one reads up to ", kCheckpointFormatVersion));
  }
  if (!parsed || !Fits(checkpoint, shape)) return absl::DataLossError("it does not fit the job");
  return checkpoint;
}

}  // namespace

void CopyTo(const DeviceVector& from, v1::FlatVector& to) {
  const std::vector<float> values = from.ToHost();
  to.mutable_values()->Assign(values.begin(), values.end());
}

absl::Status SaveCheckpoint(const Path& directory, const v1::Checkpoint& checkpoint) {
  const Path path = directory / absl::StrFormat("%s%015d", kPrefix, checkpoint.steps_done());
  SOLVENT_RETURN_IF_ERROR(
      Within("the checkpoint failed", WriteFileAtomically(path, WithChecksum(checkpoint))));
  std::ranges::for_each(NewestFirst(directory) | std::views::drop(kKept), Remove);
  return absl::OkStatus();
}

absl::StatusOr<std::optional<v1::Checkpoint>> LoadCheckpoint(
    const Path& directory, const JobShape& shape,
    absl::FunctionRef<void(const std::string&)> warn) {
  for (const Path& path : NewestFirst(directory)) {
    const std::string name = path.filename();
    SOLVENT_ASSIGN_OR_RETURN(const std::string bytes, ReadFile(path));
    absl::StatusOr<v1::Checkpoint> checkpoint = Decode(bytes, shape);
    if (checkpoint.ok() && shape.keeps_best && HasRelativeScoresAlone(*checkpoint)) {
      warn(
          "an earlier release chose this job's best epoch by another score, so its training starts "
          "again");
      std::ranges::for_each(NewestFirst(directory), Remove);
      break;
    }
    if (checkpoint.ok()) return *std::move(checkpoint);
    if (!absl::IsDataLoss(checkpoint.status())) return Within(name, checkpoint.status());
    warn(absl::StrCat(name, " is damaged (", checkpoint.status().message(),
                      "); going back to before it"));
    Remove(path);
  }
  return std::nullopt;
}

absl::Status SaveSideFile(const Path& path, const google::protobuf::Message& message) {
  return Within("the checkpoint failed", WriteFileAtomically(path, WithChecksum(message)));
}

bool LoadSideFile(const Path& path, google::protobuf::Message& message) {
  const absl::StatusOr<std::string> bytes = ReadFile(path);
  return bytes.ok() && ChecksumHolds(*bytes) &&
         message.ParseFromString(bytes->substr(kSha256Bytes));
}

void RemoveCheckpoints(const Path& directory) {
  Remove(directory / kTimeUsedFile);
  Remove(directory / kChoicesFile);
  std::ranges::for_each(NewestFirst(directory), Remove);
  std::error_code ignored;
  std::filesystem::remove_all(directory / kCandidatesFolder, ignored);
  std::filesystem::remove_all(directory / kFoldsFolder, ignored);
}

}  // namespace solvent
