#include "trainer/selection/averaging/mixtures.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "trainer/selection/averaging/forecaster_specs.h"

namespace solvent {
namespace {

// Forecasters with less than this would slow predictions, and change next to nothing.
constexpr double kLeastWeight = 0.02;

Mixture Normalized(Mixture weights) {
  for (int pass = 0; pass < 2; ++pass) {
    const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (double& weight : weights) weight = weight < kLeastWeight * sum ? 0 : weight / sum;
  }
  return weights;
}

// Returns the index of ridge or, if there was no time for that, of the mean.
size_t PlainestOf(std::span<const FittedForecaster> forecasters) {
  const auto ridge = std::ranges::find(forecasters, kRidgeForecaster, &FittedForecaster::place);
  return ridge == forecasters.end() ? kMeanForecaster : ridge - forecasters.begin();
}

// For each pair of forecasters, the sum of the products of their errors.
std::vector<std::vector<double>> ErrorProducts(const Dataset& data, std::span<const int> held_out,
                                               std::span<const FittedForecaster> forecasters) {
  const size_t count = forecasters.size();
  std::vector<std::vector<double>> products(count, std::vector<double>(count));
  std::vector<double> errors(count);
  for (size_t row = 0; row < held_out.size(); ++row) {
    for (int k = 0; k < data.cost_count(); ++k) {
      if (!data.Has(held_out[row], k)) continue;
      for (size_t i = 0; i < count; ++i)
        errors[i] = forecasters[i].held_out[row][k] - data.Costs(held_out[row])[k];
      for (size_t i = 0; i < count; ++i) {
        for (size_t j = 0; j < count; ++j) products[i][j] += errors[i] * errors[j];
      }
    }
  }
  return products;
}

const CaseScores& BestOf(std::span<const CaseScores> scores) {
  return *std::ranges::min_element(scores, {},
                                   [](const CaseScores& one) { return ScoreOver(one); });
}

// Returns by how many standard errors the best leads another. A few large regrets swell that error,
// and would excuse one that is many times worse, so it counts for no more than a share of the
// regret.
double LeadOf(const CaseScores& best, const CaseScores& other) {
  constexpr double kLargestError = 0.15;
  const double least = ScoreOver(best).regret;
  const double excess = ScoreOver(other).regret - least;
  return std::max(Evidence(best, other, {}),
                  excess > 0 ? excess / (kLargestError * std::abs(least)) : 0);
}

}  // namespace

Mixture LeastSquaresMixture(const Dataset& data, std::span<const int> held_out,
                            std::span<const FittedForecaster> forecasters) {
  constexpr int kSweeps = 50;
  const std::vector<std::vector<double>> products = ErrorProducts(data, held_out, forecasters);
  Mixture weights(forecasters.size());
  weights[PlainestOf(forecasters)] = 1;
  // The error is a parabola in the weight that moves from one forecaster to another.
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    for (size_t to = 0; to < weights.size(); ++to) {
      for (size_t from = 0; from < to; ++from) {
        const double curvature = products[to][to] + products[from][from] - 2 * products[to][from];
        const double fall = Dot(products[from], weights) - Dot(products[to], weights);
        if (!(curvature > 0) || !std::isfinite(fall)) continue;
        const double moved = std::clamp(fall / curvature, -weights[to], weights[from]);
        weights[to] += moved;
        weights[from] -= moved;
      }
    }
  }
  return Normalized(weights);
}

std::vector<Mixture> MixturesOfTheBest(std::span<const CaseScores> forecasters) {
  std::vector<ValidationScore> scores;
  for (const CaseScores& one : forecasters) scores.push_back(ScoreOver(one));
  std::vector<int> order(scores.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int i) { return scores[i]; });
  std::vector<Mixture> mixtures;
  for (const size_t size : {1, 2, 4, 7}) {
    if (size > order.size()) break;
    Mixture& mixture = mixtures.emplace_back(order.size());
    for (const int i : std::span(order).first(size)) mixture[i] = 1 / static_cast<double>(size);
  }
  return mixtures;
}

Mixture WeighByEvidence(std::span<const Mixture> mixtures, std::span<const CaseScores> scores) {
  const CaseScores& best = BestOf(scores);
  Mixture sum(mixtures.front().size());
  for (size_t i = 0; i < mixtures.size(); ++i) {
    const double chance = std::erfc(LeadOf(best, scores[i]) / std::numbers::sqrt2);
    for (size_t k = 0; k < sum.size(); ++k) sum[k] += chance * mixtures[i][k];
  }
  return Normalized(sum);
}

Mixture FavourIncumbent(Mixture weights, std::span<const CaseScores> mixtures, size_t incumbent,
                        const CaseScores& its_scores) {
  const double share = SupportedShare(LeadOf(BestOf(mixtures), its_scores));
  for (double& weight : weights) weight *= share;
  weights[incumbent] += 1 - share;
  return Normalized(weights);
}

Predictions MixHeldOut(const Mixture& mixture, std::span<const FittedForecaster> forecasters) {
  const Predictions& first = forecasters.front().held_out;
  Predictions mixed{first.width, std::vector<double>(first.costs.size())};
  for (size_t i = 0; i < mixture.size(); ++i) {
    for (size_t k = 0; mixture[i] > 0 && k < mixed.costs.size(); ++k)
      mixed.costs[k] += mixture[i] * forecasters[i].held_out.costs[k];
  }
  return mixed;
}

void SetAverage(const Mixture& by_error, const Mixture& by_regret,
                std::span<const FittedForecaster> forecasters, v1::StoredModel& model) {
  v1::Forecast& forecast = *model.mutable_forecast() = {};
  v1::Mixture& mixture = *model.mutable_point()->mutable_mixture() = {};
  size_t stand_in = PlainestOf(forecasters);
  for (size_t i = 0; i < forecasters.size(); ++i) {
    if (by_error[i] == 0 && by_regret[i] == 0) continue;
    *forecast.add_forecasters() = forecasters[i].whole;
    forecast.mutable_mean()->add_weights(by_error[i]);
    mixture.add_weights(by_regret[i]);
    if (!forecasters[i].whole.corrects_forecast() && by_regret[i] > by_regret[stand_in])
      stand_in = i;
  }
  if (UsesForecast(forecast)) *forecast.mutable_stand_in() = forecasters[stand_in].whole;
}

}  // namespace solvent
