#include "trainer/losses/loss.h"

namespace solvent {
namespace {

// The mean over costs of (predicted - true)^2.
class Mse : public Loss {
 public:
  bool NeedsSolves() const override { return false; }
  int Degree() const override { return 2; }

  std::vector<std::vector<double>> Ask(const LossInput&) const override { return {}; }

  LossOutput Differentiate(const LossInput& input, std::span<const Doubles>) const override {
    const auto count = static_cast<double>(input.true_costs.size());
    LossOutput output;
    output.gradient.reserve(input.true_costs.size());
    for (int k = 0; k < input.true_costs.size(); ++k) {
      const double error = input.predicted_costs[k] - input.true_costs[k];
      output.value += error * error / count;
      output.gradient.push_back(2 * error / count);
    }
    return output;
  }
};

}  // namespace

std::unique_ptr<Loss> MakeMse() { return std::make_unique<Mse>(); }

}  // namespace solvent
