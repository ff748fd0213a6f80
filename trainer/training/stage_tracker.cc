#include "trainer/training/stage_tracker.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "common/durations.h"

namespace solvent {
namespace {

constexpr absl::Duration kTick = absl::Milliseconds(200);
constexpr double kLongJobSeconds = 600;
// A stage's pace means little until it has run this long.
constexpr double kSecondsToShowPace = 1;
constexpr double kSecondsToTrustPace = 15;

}  // namespace

StageTracker::StageTracker(JobObserver& next, PoolLane& lane, std::string remedies)
    : next_(next), lane_(lane), remedies_(std::move(remedies)), ticker_([this] {
        const absl::MutexLock lock(mutex_);
        while (!mutex_.AwaitWithTimeout(absl::Condition(&ended_), kTick)) ReportPace();
      }) {}

StageTracker::~StageTracker() {
  const absl::MutexLock lock(mutex_);
  ended_ = true;
}

void StageTracker::OnStep(std::int64_t steps_done, std::int64_t steps) {
  const absl::MutexLock lock(mutex_);
  ++steps_in_stage_;
  next_.OnStep(steps_done, steps);
}

void StageTracker::OnEpoch(const v1::EpochReport& report) {
  const absl::MutexLock lock(mutex_);
  next_.OnEpoch(report);
}

void StageTracker::OnStage(const Stage& stage) {
  const absl::MutexLock lock(mutex_);
  stage_ = stage;
  stage_start_ = absl::Now();
  solves_before_stage_ = lane_.solves_done();
  steps_in_stage_ = 0;
  next_.OnStage(stage);
}

void StageTracker::OnEstimate(double seconds) {
  const absl::MutexLock lock(mutex_);
  WarnIfLong(seconds);
}

void StageTracker::OnCheckpoint() {
  const absl::MutexLock lock(mutex_);
  next_.OnCheckpoint();
}

void StageTracker::OnWarning(const v1::Diagnostic& warning) {
  const absl::MutexLock lock(mutex_);
  next_.OnWarning(warning);
}

void StageTracker::ReportPace() {
  const std::int64_t solves = lane_.solves_done() - solves_before_stage_;
  const double seconds = absl::ToDoubleSeconds(absl::Now() - stage_start_);
  // Solves run ahead of the steps that need them, so steps are the better measure.
  double share = stage_.steps > 0 ? static_cast<double>(steps_in_stage_) / stage_.steps : 0;
  if (stage_.steps == 0 && stage_.solves > 0) share = static_cast<double>(solves) / stage_.solves;
  std::optional<double> left;
  if (share > 0 && seconds >= kSecondsToShowPace) {
    left = std::min(seconds * std::max(1 / share - 1, 0.0),
                    std::max(absl::ToDoubleSeconds(stage_.deadline - absl::Now()), 0.0));
  }
  next_.OnPace(solves, left);
  // The job's own estimate counts its solves alone, so this catches a slow network.
  if (left && seconds >= kSecondsToTrustPace) WarnIfLong(seconds + *left);
}

void StageTracker::WarnIfLong(double seconds) {
  if (seconds <= kLongJobSeconds || std::exchange(warned_, true)) return;
  next_.OnWarning(
      MakeWarning("long-job", absl::StrCat("this job may take ", RoughDuration(seconds), " with ",
                                           lane_.pool_threads(), " solver threads; ", remedies_)));
}

}  // namespace solvent
