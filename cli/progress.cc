#include "cli/progress.h"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iostream>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "cli/flag_wording.h"
#include "cli/output.h"
#include "common/durations.h"
#include "common/process.h"
#include "trainer/report/result_text.h"

namespace solvent {
namespace {

constexpr std::int64_t kWidth = 20;
// The trainer is heard from every ten seconds, which keeps the gap under a minute.
constexpr absl::Duration kLongestSilence = absl::Seconds(45);

// Names what the job is doing, or returns nothing while it trains.
std::string_view Phase(const v1::Job& job) {
  const v1::Progress& progress = job.progress();
  if (job.state() == v1::JOB_STATE_QUEUED) return "queued";
  if (job.state() != v1::JOB_STATE_RUNNING) return "";
  if (progress.waiting_for_workers()) return "waiting for workers";
  return progress.stage();
}

std::string Pace(const v1::Progress& progress) {
  std::string text;
  if (progress.solves() > 0) {
    absl::StrAppend(&text, "  ", progress.solves_done(), "/",
                    std::max(progress.solves(), progress.solves_done()), " solves");
  }
  if (progress.has_seconds_left())
    absl::StrAppend(&text, "  up to ", RoughDuration(std::ceil(progress.seconds_left() + 1e-3)),
                    " left");
  return text;
}

std::string LatestScore(const v1::EpochReport& epoch) {
  if (epoch.has_validation_absolute_regret())
    return "  validation regret " + Amount(epoch.validation_absolute_regret());
  if (epoch.has_validation_value_error())
    return "  validation error " + Percent(epoch.validation_value_error());
  if (!epoch.has_validation_share_of_greedy()) return "";
  return absl::StrFormat("  validation sets %.1f%% of the greedy rule's",
                         100 * epoch.validation_share_of_greedy());
}

// A log gets a line for each tenth of the steps, and for each fifth of a slow stage's solves.
std::string Milestone(const v1::Job& job, std::int64_t filled) {
  const v1::Progress& progress = job.progress();
  const bool counts_solves = progress.has_seconds_left() && !progress.stage().empty();
  const std::int64_t fifths =
      5 * progress.solves_done() / std::max<std::int64_t>(progress.solves(), 1);
  return absl::StrCat(filled / 2, Phase(job),
                      counts_solves ? std::min<std::int64_t>(fifths, 5) : -1);
}

}  // namespace

ProgressBar::ProgressBar() : on_terminal_(isatty(STDERR_FILENO) == 1) {}

void ProgressBar::Update(const v1::Job& job, absl::Time now) {
  for (; notes_shown_ < job.notes_size(); ++notes_shown_) {
    EndLine();
    std::cerr << "note: " << Printable(InFlags(job.notes(notes_shown_))) << '\n';
  }
  const v1::Progress& progress = job.progress();
  const std::int64_t filled = std::clamp<std::int64_t>(
      progress.steps() > 0 ? kWidth * progress.steps_done() / progress.steps() : 0, 0, kWidth);
  std::string line;
  if (const std::string epochs = EpochsDone(job); !epochs.empty()) {
    line = absl::StrCat("[", std::string(filled, '#'), std::string(kWidth - filled, '.'),
                        "] epoch ", epochs);
  }
  if (!Phase(job).empty()) absl::StrAppend(&line, line.empty() ? "" : "  ", Printable(Phase(job)));
  if (job.state() == v1::JOB_STATE_RUNNING) line += Pace(progress);
  // The epochs of a job that trained on the relaxation have no regret of real decisions.
  if (Phase(job).empty() && !job.result().strategy().relaxed())
    line += LatestScore(progress.last_epoch());
  if (on_terminal_) {
    std::cerr << '\r' << line << "\x1b[K";
    line_open_ = true;
    return;
  }
  const std::string milestone = Milestone(job, filled);
  const bool is_due =
      std::exchange(last_milestone_, milestone) != milestone || now - last_line_ >= kLongestSilence;
  if (!is_due || line.empty()) return;
  std::cerr << line << '\n';
  last_line_ = now;
}

void ProgressBar::EndLine() {
  if (std::exchange(line_open_, false)) std::cerr << '\n';
}

}  // namespace solvent
