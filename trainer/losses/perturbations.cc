#include "trainer/losses/perturbations.h"

#include <algorithm>
#include <cmath>

namespace solvent {
namespace {

// Under multiplicative noise the score divides by the prediction, which counts as at least this
// share of its scale.
constexpr double kSmallestDivisor = 1e-3;

}  // namespace

Perturbations::Perturbations(const LossInput& input, const v1::LossOptions& options)
    : input_(input),
      noise_(options.noise()),
      multiplicative_(options.noise_kind() == v1::NOISE_KIND_MULTIPLICATIVE) {
  const Doubles predicted = input.predicted_costs;
  std::vector<bool> used(predicted.size());
  for (const int cost : input.task.cost_map().multipliers().columns()) used[cost] = true;
  KeyedRandom random = input.random;
  std::vector<double> costs(predicted.size());
  normals_.reserve(options.draws());
  objectives_.reserve(options.draws());
  for (int m = 0; m < options.draws(); ++m) {
    std::vector<double>& normals = normals_.emplace_back(predicted.size());
    for (int k = 0; k < costs.size(); ++k) {
      if (!used[k]) continue;
      normals[k] = random.Normal();
      costs[k] = multiplicative_ ? predicted[k] * Factor(normals[k])
                                 : predicted[k] + noise_ * input.cost_scales[k] * normals[k];
    }
    objectives_.push_back(ObjectiveFor(input.task, costs));
  }
}

std::vector<double> Perturbations::ToPredicted(int draw, Doubles per_variable) const {
  std::vector<double> gradient = PullBack(input_.task, per_variable);
  for (int k = 0; multiplicative_ && k < gradient.size(); ++k)
    gradient[k] *= Factor(normals_[draw][k]);
  return gradient;
}

std::vector<double> Perturbations::Score(int draw) const {
  std::vector<double> score = normals_[draw];
  for (int k = 0; k < score.size(); ++k) {
    const double predicted = input_.predicted_costs[k];
    const double scale = input_.cost_scales[k];
    const double magnitude = std::max(std::abs(predicted), kSmallestDivisor * scale);
    score[k] /= noise_ * (multiplicative_ ? std::copysign(magnitude, predicted) : scale);
  }
  return score;
}

double Perturbations::Factor(double normal) const {
  return std::exp(noise_ * (normal - noise_ / 2));
}

}  // namespace solvent
