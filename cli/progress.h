#ifndef SOLVENT_CLI_PROGRESS_H_
#define SOLVENT_CLI_PROGRESS_H_

#include <string>

#include "solvent/v1/job.pb.h"

namespace solvent {

// Shows a job's notes and progress on standard error: a bar that redraws itself on a terminal, and
// a line for each tenth elsewhere.
class ProgressBar {
 public:
  ProgressBar();
  ~ProgressBar() { EndLine(); }

  void Update(const v1::Job& job);

 private:
  void EndLine();

  const bool on_terminal_;
  bool line_open_ = false;
  int notes_shown_ = 0;
  std::string last_milestone_;
};

}  // namespace solvent

#endif  // SOLVENT_CLI_PROGRESS_H_
