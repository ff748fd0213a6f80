#ifndef SOLVENT_COMMON_SHARED_TASK_H_
#define SOLVENT_COMMON_SHARED_TASK_H_

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "common/sha256.h"
#include "solvent/v1/task.pb.h"

namespace solvent {

// A task that no longer changes, so threads may share it and hash it once.
class SharedTask {
 public:
  explicit SharedTask(v1::Task task) : task_(std::move(task)) {}

  const v1::Task& task() const { return task_; }
  const v1::Milp& milp() const { return task_.milp(); }

  // The name of the user's solver that it needs. It is empty if Solvent's engines solve it.
  const std::string& oracle() const { return milp().oracle().name(); }

  // The SHA-256 of the serialized program.
  const std::string& milp_hash() const {
    std::call_once(hashed_, [this] { milp_hash_ = Sha256(milp().SerializeAsString()); });
    return milp_hash_;
  }

  // The same of the program and the cost map together.
  const std::string& task_hash() const {
    std::call_once(task_hashed_, [this] {
      task_hash_ = Sha256(milp_hash() + task_.cost_map().SerializeAsString());
    });
    return task_hash_;
  }

  // Whether its objectives and points are so long that only a few should be held at once.
  bool has_many_variables() const { return milp().objective_size() >= 20'000; }

  // Whether its objectives are better sent as their costs, to a worker that holds the cost map.
  bool travels_as_costs() const {
    const int costs = task_.cost_map().cost_count();
    return has_many_variables() && oracle().empty() && costs > 0 &&
           costs <= milp().objective_size() / 20;
  }

  // Close to the size of the serialized program without names, and far cheaper to work out.
  std::int64_t approximate_bytes() const {
    return 11LL * milp().matrix().values_size() + 25LL * milp().objective_size() +
           19LL * milp().row_lower_size() + 12LL * milp().quadratic().values_size();
  }

 private:
  const v1::Task task_;
  mutable std::once_flag hashed_;
  mutable std::string milp_hash_;
  mutable std::once_flag task_hashed_;
  mutable std::string task_hash_;
};

using TaskPtr = std::shared_ptr<const SharedTask>;

inline TaskPtr Share(v1::Task task) { return std::make_shared<const SharedTask>(std::move(task)); }

}  // namespace solvent

#endif  // SOLVENT_COMMON_SHARED_TASK_H_
