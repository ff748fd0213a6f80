#include "common/cost_map.h"
#include "trainer/losses/loss.h"

namespace solvent {
namespace {

// SPO+ (Elmachtoub and Grigas, 2022). To minimize, with z* optimal for the true costs c and z
// optimal for 2 * predicted - c, the loss is the latter objective at z* less that at z. Its
// subgradient is 2 (z* - z), pulled back through the cost map.
class SpoPlus : public Loss {
 public:
  bool NeedsSolves() const override { return true; }
  int Degree() const override { return 1; }

  std::vector<std::vector<double>> Ask(const LossInput& input) const override {
    return {Extrapolated(input)};
  }

  LossOutput Differentiate(const LossInput& input,
                           std::span<const Doubles> solutions) const override {
    const double sign = MinimizingSign(input.task.milp());
    std::vector<double> slope(input.true_solution.size());
    for (int j = 0; j < slope.size(); ++j) {
      slope[j] = 2 * sign * (input.true_solution[j] - solutions[0][j]);
    }
    return {.value = Dot(Extrapolated(input), slope) / 2, .gradient = PullBack(input.task, slope)};
  }

 private:
  static std::vector<double> Extrapolated(const LossInput& input) {
    std::vector<double> costs(input.true_costs.size());
    for (int k = 0; k < costs.size(); ++k)
      costs[k] = 2 * input.predicted_costs[k] - input.true_costs[k];
    return ObjectiveFor(input.task, costs);
  }
};

}  // namespace

std::unique_ptr<Loss> MakeSpoPlus() { return std::make_unique<SpoPlus>(); }

}  // namespace solvent
