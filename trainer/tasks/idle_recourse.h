#ifndef SOLVENT_TRAINER_TASKS_IDLE_RECOURSE_H_
#define SOLVENT_TRAINER_TASKS_IDLE_RECOURSE_H_

#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "solvent/v1/task.pb.h"

namespace solvent {

// Tells whether an objective leaves a program's recourse with nothing to decide. A shortfall has a
// price and a row that forces it up; a sale earns, and has a row that holds it down. With the
// wrong sense each cost pushes away from its rows, and the variable goes to its bound whatever
// comes true.
class RecourseLimits {
 public:
  // `entries` names the task columns, and `patterns` the recourse variables. The program must
  // outlive this.
  RecourseLimits(const v1::Milp& milp, std::span<const std::string> entries,
                 std::span<const std::string> patterns);

  // Whether some recourse variables have a cost, and nothing holds any of those back.
  bool IsIdle(absl::FunctionRef<double(int variable)> coefficient) const;

 private:
  const v1::Milp& milp_;
  std::vector<int> recourse_;
  // For each variable, whether a row or a task column may keep it from rising, and from falling.
  std::vector<bool> is_held_down_;
  std::vector<bool> is_held_up_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TASKS_IDLE_RECOURSE_H_
