#ifndef SOLVENT_TRAINER_LOSSES_LOSS_H_
#define SOLVENT_TRAINER_LOSSES_LOSS_H_

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "common/keyed_random.h"
#include "common/milp.h"
#include "solvent/v1/task.pb.h"

namespace solvent {

// One sample on one task.
struct LossInput {
  const v1::Task& task;
  Doubles predicted_costs;
  Doubles true_costs;
  // Optimal under the true costs. Empty unless the loss needs solves.
  Doubles true_solution;
  // The same in Ask and Differentiate.
  KeyedRandom random;
};

struct LossOutput {
  double value = 0;
  // With respect to the predicted costs.
  std::vector<double> gradient;
};

// A loss asks for solutions, then differentiates. It never calls a solver, so the loop is free to
// batch, move, overlap and cache the solves.
class Loss {
 public:
  virtual ~Loss() = default;

  virtual bool NeedsSolves() const = 0;
  // Multiplying all costs by s multiplies the loss by s to this power.
  virtual int Degree() const = 0;

  // The objectives to optimize over the task, each with a coefficient for every variable.
  virtual std::vector<std::vector<double>> Ask(const LossInput& input) const = 0;
  // `solutions` answers Ask's objectives in order.
  virtual LossOutput Differentiate(const LossInput& input,
                                   std::span<const Doubles> solutions) const = 0;
};

inline constexpr std::string_view kMseLoss = "mse";
inline constexpr std::string_view kSpoPlusLoss = "spo-plus";

// An unknown name is refused with the known ones.
absl::StatusOr<std::unique_ptr<Loss>> MakeLoss(std::string_view name);

std::unique_ptr<Loss> MakeMse();
std::unique_ptr<Loss> MakeSpoPlus();

}  // namespace solvent

#endif  // SOLVENT_TRAINER_LOSSES_LOSS_H_
