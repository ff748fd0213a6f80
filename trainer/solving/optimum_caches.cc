#include "trainer/solving/optimum_caches.h"

#include <algorithm>

#include "common/milp.h"

namespace solvent {

std::shared_ptr<v1::SolveResult> SharedOptima::Find(const Case& where,
                                                    const v1::SolveOptions& options) {
  const absl::MutexLock lock(mutex_);
  const auto found = optima_.find({where.task, where.sample, options.SerializeAsString()});
  if (found == optima_.end()) return nullptr;
  const auto& [held, places] = found->second;
  if (!places) return held;
  auto optimum = std::make_shared<v1::SolveResult>(*held);
  optimum->clear_values();
  optimum->mutable_values()->Resize(VariableCount(where.task->milp()), 0);
  for (int at = 0; at < held->values_size(); ++at)
    optimum->set_values((*places)[at], held->values(at));
  return optimum;
}

void SharedOptima::Keep(const Case& where, const v1::SolveOptions& options,
                        std::shared_ptr<v1::SolveResult> optimum) {
  Held held{std::move(optimum)};
  const Doubles values = View(held.result->values());
  if (where.task->has_many_variables() && 2 * std::ranges::count(values, 0) > std::ssize(values)) {
    auto sparse = std::make_shared<v1::SolveResult>(*held.result);
    google::protobuf::RepeatedField<double> nonzeros;
    std::vector<int>& places = held.places.emplace();
    for (int j = 0; j < values.size(); ++j) {
      if (values[j] == 0) continue;
      places.push_back(j);
      nonzeros.Add(values[j]);
    }
    sparse->mutable_values()->Swap(&nonzeros);
    held.result = std::move(sparse);
  }
  const absl::MutexLock lock(mutex_);
  if (values_ >= kMostRememberedValues) return;
  values_ += held.result->values_size() + kOptimumOverhead;
  optima_[{where.task, where.sample, options.SerializeAsString()}] = std::move(held);
}

}  // namespace solvent
