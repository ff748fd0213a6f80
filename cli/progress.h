#ifndef SOLVENT_CLI_PROGRESS_H_
#define SOLVENT_CLI_PROGRESS_H_

#include <string>

#include "absl/time/clock.h"
#include "solvent/v1/job.pb.h"

namespace solvent {

// Shows a job's notes and progress on standard error: a bar that redraws itself on a terminal, and
// elsewhere a line for each tenth, and at least one a minute.
class ProgressBar {
 public:
  ProgressBar();
  ~ProgressBar() { EndLine(); }

  void Update(const v1::Job& job, absl::Time now = absl::Now());

 private:
  void EndLine();

  const bool on_terminal_;
  bool line_open_ = false;
  int notes_shown_ = 0;
  std::string last_milestone_;
  absl::Time last_line_;
};

}  // namespace solvent

#endif  // SOLVENT_CLI_PROGRESS_H_
