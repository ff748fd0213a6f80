// Where a command keeps its own trainer's state when it is given no --state. These folders are
// under $XDG_STATE_HOME/solvent, which is ~/.local/state/solvent by default:
//
//   unfinished/KEY  a job's uploads and checkpoints, until it has succeeded
//   models/JOB      a finished model that no --out took
//   scratch/NAME    the uploads of a running `predict` or the like
//
// Where that place cannot be written, a temporary folder stands in, and nothing outlives the
// command.
#ifndef SOLVENT_CLI_LOCAL_FOLDER_H_
#define SOLVENT_CLI_LOCAL_FOLDER_H_

#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "common/files.h"

namespace solvent {

// One such folder, locked against other commands. The destructor removes it, unless it is to be
// kept.
class LocalFolder {
 public:
  // Makes a scratch folder. If a command is killed and leaves one behind, the next command removes
  // it.
  static absl::StatusOr<std::unique_ptr<LocalFolder>> Scratch();
  // Returns the folder that the last command with this `key` left, marked as kept, or else a new
  // one.
  static absl::StatusOr<std::unique_ptr<LocalFolder>> ForJob(const std::string& key);

  LocalFolder(const LocalFolder&) = delete;
  LocalFolder& operator=(const LocalFolder&) = delete;
  ~LocalFolder();

  const Path& path() const { return temporary_ ? temporary_->path() : path_; }
  // Whether the folder can outlive the command, which a temporary one cannot.
  bool durable() const { return !temporary_; }
  void set_kept(bool kept) { kept_ = kept; }
  // A place for a job's finished model, which outlives this folder.
  Path ModelFolder(const std::string& job_id) const;

 private:
  LocalFolder() = default;
  static absl::StatusOr<std::unique_ptr<LocalFolder>> Open(const Path& relative_path);

  Path root_;
  Path path_;
  int lock_ = -1;
  bool kept_ = false;
  std::optional<TemporaryDirectory> temporary_;
};

}  // namespace solvent

#endif  // SOLVENT_CLI_LOCAL_FOLDER_H_
