#include "solver_worker/shared_preparations.h"

#include <memory>

namespace solvent {

std::shared_ptr<const PreparedMilp> SharedPreparations::Of(const v1::Milp& milp, bool relax) {
  // Threads with smaller programs, of which there may be many, had better not wait for each other.
  constexpr int kFewestNonzeros = 500'000;
  if (milp.matrix().values_size() < kFewestNonzeros)
    return std::make_shared<const PreparedMilp>(milp, relax);
  const absl::MutexLock lock(mutex_);
  std::erase_if(in_use_, [](const auto& one) { return one.second.expired(); });
  std::weak_ptr<const PreparedMilp>& known = in_use_[{&milp, relax}];
  std::shared_ptr<const PreparedMilp> prepared = known.lock();
  if (prepared == nullptr) known = prepared = std::make_shared<const PreparedMilp>(milp, relax);
  return prepared;
}

}  // namespace solvent
