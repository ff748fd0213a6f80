#include "trainer/kinds/cost/backtest_progress.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace solvent {

class BacktestProgress::Period : public JobObserver {
 public:
  Period(BacktestProgress& all, int index) : all_(all), index_(index) {}

  void OnStep(std::int64_t done, std::int64_t planned) override {
    const absl::MutexLock lock(all_.mutex_);
    steps_done = done;
    steps = planned;
    all_.ReportSteps();
  }

  void OnEpoch(const v1::EpochReport& report) override {
    const absl::MutexLock lock(all_.mutex_);
    if (index_ + 1 == all_.periods_.size()) all_.job_.OnEpoch(report);
  }

  void OnCheckpoint() override {
    const absl::MutexLock lock(all_.mutex_);
    all_.job_.OnCheckpoint();
  }

  void OnWarning(const v1::Diagnostic& warning) override {
    const absl::MutexLock lock(all_.mutex_);
    if (!all_.warned_.insert(warning.code()).second) return;
    v1::Diagnostic named = warning;
    named.set_text(
        absl::StrCat("period ", index_ + 1, " of ", all_.periods_.size(), ": ", warning.text()));
    all_.job_.OnWarning(named);
  }

  std::int64_t steps_done = 0;
  std::int64_t steps = 0;
  bool ended = false;

 private:
  BacktestProgress& all_;
  const int index_;
};

BacktestProgress::BacktestProgress(JobObserver& job, int periods) : job_(job) {
  periods_.reserve(periods);
  for (int index = 0; index < periods; ++index)
    periods_.push_back(std::make_unique<Period>(*this, index));
  const absl::MutexLock lock(mutex_);
  ReportStage();
}

BacktestProgress::~BacktestProgress() = default;

JobObserver& BacktestProgress::Of(int period) { return *periods_[period]; }

void BacktestProgress::End(int period) {
  const absl::MutexLock lock(mutex_);
  periods_[period]->ended = true;
  ++ended_;
  ReportSteps();
  ReportStage();
}

// A period that has not told its steps counts as the longest that has.
void BacktestProgress::ReportSteps() {
  std::int64_t longest = 1;
  for (const auto& period : periods_) longest = std::max(longest, period->steps);
  std::int64_t done = 0;
  std::int64_t steps = 0;
  for (const auto& period : periods_) {
    const std::int64_t own = period->steps > 0 ? period->steps : longest;
    steps += own;
    done += period->ended ? own : period->steps_done;
  }
  job_.OnStep(done, steps);
}

void BacktestProgress::ReportStage() {
  job_.OnStage({absl::StrCat(ended_, " of ", periods_.size(), " periods done")});
}

}  // namespace solvent
