#ifndef SOLVENT_TRAINER_JOBS_STATE_FOLDER_H_
#define SOLVENT_TRAINER_JOBS_STATE_FOLDER_H_

#include <memory>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "common/files.h"

namespace solvent {

inline constexpr std::string_view kModelFileName = "model.pb";
inline constexpr std::string_view kReportFileName = "report.html";
inline constexpr std::string_view kTestedFileName = "tested.csv";

// Whether a client's text can be the name of an upload, and so cannot lead out of their folder.
bool IsUploadId(std::string_view id);

// The layout of --state, locked against a second trainer for as long as this lives.
class StateFolder {
 public:
  static absl::StatusOr<std::unique_ptr<StateFolder>> Open(const Path& root);
  StateFolder(const StateFolder&) = delete;
  StateFolder& operator=(const StateFolder&) = delete;
  ~StateFolder();

  Path job_database() const { return root_ / "jobs.db"; }
  Path optimum_database() const { return root_ / "optima.db"; }
  Path uploads() const { return root_ / "uploads"; }
  // `id` is one that the trainer made.
  Path job(const std::string& id) const { return root_ / "jobs" / id; }

 private:
  StateFolder(Path root, int lock) : root_(std::move(root)), lock_(lock) {}

  const Path root_;
  const int lock_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_JOBS_STATE_FOLDER_H_
