#include "trainer/solving/optimum_caches.h"

namespace solvent {

std::shared_ptr<v1::SolveResult> SharedOptima::Find(const Case& where,
                                                    const v1::SolveOptions& options) {
  const absl::MutexLock lock(mutex_);
  const auto found = optima_.find({where.task, where.sample, options.SerializeAsString()});
  return found == optima_.end() ? nullptr : found->second;
}

void SharedOptima::Keep(const Case& where, const v1::SolveOptions& options,
                        std::shared_ptr<v1::SolveResult> optimum) {
  const absl::MutexLock lock(mutex_);
  if (values_ >= kMostRememberedValues) return;
  values_ += optimum->values_size() + kOptimumOverhead;
  optima_[{where.task, where.sample, options.SerializeAsString()}] = std::move(optimum);
}

}  // namespace solvent
