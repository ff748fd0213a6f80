#include "trainer/solving/optima_ahead.h"

#include <algorithm>
#include <vector>

#include "common/status_macros.h"

namespace solvent {

void OptimaAhead::Add(std::span<const Case> cases) {
  waiting_.insert(waiting_.end(), cases.begin(), cases.end());
  StartWhatFits();
}

absl::Status OptimaAhead::Await() {
  while (!started_.empty()) {
    // Each part is stored once it has been awaited, so that a stop loses little.
    SOLVENT_RETURN_IF_ERROR(optima_.Await(started_.front()));
    started_.pop_front();
    StartWhatFits();
  }
  return absl::OkStatus();
}

void OptimaAhead::StartWhatFits() {
  while (!waiting_.empty()) {
    const SharedTask& task = *waiting_.front().task;
    if (started_.size() >= (task.has_many_variables() ? 2 : 32)) return;
    const auto count = static_cast<std::ptrdiff_t>(
        std::min(waiting_.size(), CasesAtOnce(task, 2, solves_.lane().pool_threads())));
    started_.push_back(
        optima_.Start({waiting_.begin(), waiting_.begin() + count}, Urgency::kAhead));
    waiting_.erase(waiting_.begin(), waiting_.begin() + count);
  }
}

size_t CasesAtOnce(const SharedTask& task, size_t vectors_each, int pool_threads) {
  constexpr size_t kMostCases = 128;
  constexpr size_t kValues = 8'000'000;
  const size_t fit = kValues / (vectors_each * VariableCount(task.milp()));
  return std::clamp<size_t>(std::max<size_t>(fit, pool_threads), 1, kMostCases);
}

}  // namespace solvent
