#include "trainer/training/time_budget.h"

#include "absl/time/clock.h"
#include "trainer/training/checkpoint.h"

namespace solvent {

TimeBudget::TimeBudget(double max_seconds, const Path& directory)
    : max_seconds_(max_seconds), path_(directory / kTimeUsedFile), start_(absl::Now()) {
  if (max_seconds == 0 || directory.empty()) return;
  if (v1::TimeUsed used; LoadSideFile(path_, used)) start_ -= absl::Seconds(used.seconds());
  saver_ = std::jthread([this] {
    // A kill loses at most this much of the count.
    constexpr absl::Duration kInterval = absl::Seconds(1);
    while (!ended_.WaitForNotificationWithTimeout(kInterval)) Save();
    Save();
  });
}

TimeBudget::~TimeBudget() { ended_.Notify(); }

absl::Time TimeBudget::Deadline(double share) const {
  return max_seconds_ > 0 ? start_ + absl::Seconds(share * max_seconds_) : absl::InfiniteFuture();
}

void TimeBudget::Save() const {
  v1::TimeUsed used;
  used.set_seconds(absl::ToDoubleSeconds(absl::Now() - start_));
  // If the disk is full, the next checkpoint fails the job and says so.
  SaveSideFile(path_, used).IgnoreError();
}

}  // namespace solvent
