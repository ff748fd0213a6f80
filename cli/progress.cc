#include "cli/progress.h"

#include <unistd.h>

#include <cstdint>
#include <iostream>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "cli/output.h"
#include "common/process.h"
#include "trainer/report/result_text.h"

namespace solvent {
namespace {

constexpr std::int64_t kWidth = 20;

// Empty while the job trains.
std::string_view Phase(const v1::Job& job) {
  const v1::Progress& progress = job.progress();
  if (job.state() == v1::JOB_STATE_QUEUED) return "queued";
  if (job.state() != v1::JOB_STATE_RUNNING) return "";
  if (progress.waiting_for_workers()) return "waiting for workers";
  return progress.stage();
}

}  // namespace

ProgressBar::ProgressBar() : on_terminal_(isatty(STDERR_FILENO) == 1) {}

void ProgressBar::Update(const v1::Job& job) {
  for (; notes_shown_ < job.notes_size(); ++notes_shown_) {
    EndLine();
    std::cerr << "note: " << Printable(job.notes(notes_shown_)) << '\n';
  }
  const v1::Progress& progress = job.progress();
  const std::int64_t filled =
      progress.steps() > 0 ? kWidth * progress.steps_done() / progress.steps() : 0;
  std::string line = absl::StrCat("[", std::string(filled, '#'), std::string(kWidth - filled, '.'),
                                  "] epoch ", EpochsDone(job));
  if (!Phase(job).empty()) {
    absl::StrAppend(&line, "  ", Printable(Phase(job)));
  } else if (progress.last_epoch().has_validation_absolute_regret()) {
    absl::StrAppend(&line, "  validation regret ",
                    Amount(progress.last_epoch().validation_absolute_regret()));
  } else if (progress.last_epoch().has_validation_value_error()) {
    absl::StrAppendFormat(&line, "  validation error %.3f%%",
                          100 * progress.last_epoch().validation_value_error());
  } else if (progress.last_epoch().has_validation_share_of_greedy()) {
    absl::StrAppendFormat(&line, "  validation sets %.1f%% of the greedy rule's",
                          100 * progress.last_epoch().validation_share_of_greedy());
  }
  if (on_terminal_) {
    std::cerr << '\r' << line << "\x1b[K";
    line_open_ = true;
    return;
  }
  const std::string milestone = absl::StrCat(filled / 2, Phase(job));
  if (std::exchange(last_milestone_, milestone) != milestone) std::cerr << line << '\n';
}

void ProgressBar::EndLine() {
  if (std::exchange(line_open_, false)) std::cerr << '\n';
}

}  // namespace solvent
