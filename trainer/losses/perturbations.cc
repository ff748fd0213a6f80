#include "trainer/losses/perturbations.h"

#include <algorithm>
#include <cmath>

#include "trainer/losses/vectors.h"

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
  std::vector<double> used(predicted.size());
  for (const int cost : input.task.cost_map().multipliers().columns()) used[cost] = 1;
  KeyedRandom random = input.random;
  normals_.resize(options.draws() * predicted.size());
  random.FillWithNormals(normals_);
  std::vector<double> costs(predicted.size());
  objectives_.reserve(options.draws());
  for (int m = 0; m < options.draws(); ++m) {
    const std::span<double> normals = std::span(normals_).subspan(m * costs.size(), costs.size());
    for (size_t k = 0; k < costs.size(); ++k) {
      normals[k] *= used[k];
      costs[k] = multiplicative_ ? predicted[k] * Factor(normals[k])
                                 : predicted[k] + noise_ * input.cost_scales[k] * normals[k];
    }
    objectives_.push_back(ObjectiveFor(input.task, costs));
  }
}

std::vector<double> Perturbations::ToPredicted(int draw, Doubles per_variable) const {
  std::vector<double> gradient = PullBack(input_.task, per_variable);
  for (int k = 0; multiplicative_ && k < gradient.size(); ++k)
    gradient[k] *= Factor(NormalsOf(draw)[k]);
  return gradient;
}

std::vector<double> Perturbations::SumToPredicted(const SolutionList& per_variable) const {
  if (multiplicative_) {
    std::vector<double> sum(input_.predicted_costs.size());
    for (int m = 0; m < per_variable.size(); ++m)
      AddMultiple(1, ToPredicted(m, per_variable[m]), sum);
    return sum;
  }
  // Under additive noise every draw has the same linear map, so it is applied once.
  std::vector<double> sum(per_variable[0].size());
  for (const Doubles draw : per_variable) AddMultiple(1, draw, sum);
  return PullBack(input_.task, sum);
}

std::vector<double> Perturbations::Score(int draw) const {
  const Doubles normals = NormalsOf(draw);
  std::vector<double> score(normals.begin(), normals.end());
  for (int k = 0; k < score.size(); ++k) {
    const double predicted = input_.predicted_costs[k];
    const double scale = input_.cost_scales[k];
    const double magnitude = std::max(std::abs(predicted), kSmallestDivisor * scale);
    score[k] /= noise_ * (multiplicative_ ? std::copysign(magnitude, predicted) : scale);
  }
  return score;
}

Doubles Perturbations::NormalsOf(int draw) const {
  const size_t costs = input_.predicted_costs.size();
  return Doubles(normals_).subspan(draw * costs, costs);
}

double Perturbations::Factor(double normal) const {
  return std::exp(noise_ * (normal - noise_ / 2));
}

}  // namespace solvent
