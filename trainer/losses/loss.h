#ifndef SOLVENT_TRAINER_LOSSES_LOSS_H_
#define SOLVENT_TRAINER_LOSSES_LOSS_H_

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "common/cost_map.h"
#include "common/keyed_random.h"
#include "common/quadratic.h"
#include "solvent/v1/losses.pb.h"
#include "trainer/losses/loss_run.h"

namespace solvent {

// One sample on one task. All that it refers to outlives the loss's run.
struct LossInput {
  double sign() const { return MinimizingSign(task.milp()); }
  std::vector<double> PredictedObjective() const { return ObjectiveFor(task, predicted_costs); }
  std::vector<double> TrueObjective() const { return ObjectiveFor(task, true_costs); }
  // How much worse a point is than the true solution, under an objective.
  double Excess(Doubles objective, Doubles point) const {
    return sign() * (ValueOf(objective, point) - ValueOf(objective, true_solution));
  }
  // A point's objective with the task's quadratic terms, and without its constant.
  double ValueOf(Doubles objective, Doubles point) const {
    return VaryingPartAt(task.milp(), objective, point);
  }

  const v1::Task& task;
  Doubles predicted_costs;
  // Empty where the data holds decisions.
  Doubles true_costs;
  // Optimal under the true costs, or the recorded decision. Empty for a loss that makes no solves.
  Doubles true_solution;
  // Each cost's typical magnitude. All are positive.
  Doubles cost_scales;
  // The loss's own, as of the weights that made the prediction.
  Doubles state;
  // Whether other samples are trained on other tasks.
  bool task_changes = false;
  // The costs that the sample lacks, which the task does not use. May be empty.
  std::vector<bool> absent;
  KeyedRandom random;
};

// The objectives for which a loss has a right form.
enum class ObjectiveKinds : std::uint8_t {
  kLinear,
  kLinearOrQuadratic,
  // Those under which the optimum moves continuously with the costs.
  kCurved,
};

// What a loss's file gives to the table in loss_table.cc.
struct LossDefinition {
  std::string_view name;
  // A LossOptions in text format, with exactly the options that the loss has.
  std::string_view defaults;
  LossRun (*run)(LossInput input, const v1::LossOptions& options);
  // The most solves for one sample, beside its true optimum.
  int (*solves)(const v1::LossOptions& options, bool task_changes);
  // Multiplying all costs by s multiplies the loss by s to this power.
  int degree = 1;
  // Whether recorded decisions will do in place of true costs.
  bool learns_from_decisions = false;
  ObjectiveKinds objectives = ObjectiveKinds::kLinear;
  // For a loss with state: what it starts as, and how the outputs of a step change it.
  std::vector<double> (*first_state)(const v1::LossOptions& options) = nullptr;
  void (*adapt)(const v1::LossOptions& options, std::span<const LossOutput> outputs,
                std::vector<double>& state) = nullptr;
};

template <int Count>
int FixedSolves(const v1::LossOptions&, bool) {
  return Count;
}

// A loss with its hyper-parameters.
class Loss {
 public:
  Loss(const LossDefinition& definition, v1::LossOptions options)
      : definition_(definition), options_(std::move(options)) {}

  const LossDefinition& definition() const { return definition_; }
  // With the defaults filled in.
  const v1::LossOptions& options() const { return options_; }
  int Solves(bool task_changes) const { return definition_.solves(options_, task_changes); }
  bool NeedsSolves() const { return Solves(false) > 0; }

  // The run must not outlive this.
  LossRun Start(LossInput input) const { return definition_.run(std::move(input), options_); }

  std::vector<double> FirstState() const {
    return definition_.first_state ? definition_.first_state(options_) : std::vector<double>();
  }
  std::vector<double> NextState(std::vector<double> state,
                                std::span<const LossOutput> outputs) const {
    if (definition_.adapt) definition_.adapt(options_, outputs, state);
    return state;
  }

 private:
  const LossDefinition definition_;
  const v1::LossOptions options_;
};

inline constexpr std::string_view kMseLoss = "mse";
inline constexpr std::string_view kSpoPlusLoss = "spo-plus";
inline constexpr std::string_view kExactRegretLoss = "exact-regret";
inline constexpr std::string_view kPerturbedFenchelYoungLoss = "perturbed-fenchel-young";

std::vector<LossDefinition> AllLosses();

// Refuses a loss that has no right form for a valid task, or for its relaxation, and names others.
absl::Status CheckLossSuits(const LossDefinition& loss, const v1::Task& task, bool relax);

// Refuses an unknown name with the known ones, and any option that is out of range or that the
// loss lacks.
absl::StatusOr<std::unique_ptr<Loss>> MakeLoss(std::string_view name,
                                               const v1::LossOptions& options = {});

}  // namespace solvent

#endif  // SOLVENT_TRAINER_LOSSES_LOSS_H_
