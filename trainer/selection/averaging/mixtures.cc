#include "trainer/selection/averaging/mixtures.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "trainer/selection/averaging/forecaster_specs.h"
#include "trainer/selection/choose.h"

namespace solvent {
namespace {

// Forecasters with less than this would slow predictions, and change next to nothing.
constexpr double kLeastWeight = 0.02;

void AddScaled(double factor, const Mixture& mixture, Mixture& sum) {
  for (size_t i = 0; i < sum.size(); ++i) sum[i] += factor * mixture[i];
}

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

bool DecideAlike(const ScoredMixture& one, const ScoredMixture& other) {
  return std::ranges::equal(
      one.regrets, other.regrets, [](const CaseRegret& a, const CaseRegret& b) {
        return a.failed == b.failed &&
               (a.failed || BeyondRounding(a.shortfall - b.shortfall, a.objective) == 0);
      });
}

// Returns the evidence that the best leads another. A few large regrets swell the standard error,
// and would excuse one that is many times worse, so it counts for no more than a share of the
// regret.
double LeadOf(const CaseScores& best, const CaseScores& other, std::span<const int> blocks) {
  constexpr double kLargestError = 0.15;
  const double least = ScoreOver(best).regret;
  const double excess = ScoreOver(other).regret - least;
  return std::max(Evidence(best, other, blocks),
                  excess > 0 ? excess / (kLargestError * std::abs(least)) : 0);
}

// The chance of such a lead, either way, between two that are equally good.
double ChanceOf(double lead) { return std::erfc(lead / std::numbers::sqrt2); }

// Returns each mixture's regrets as shares of all the mixtures' on the same case. Where costs have
// heavy tails, a few cases drown the others in the mean. Here each case counts alike.
std::vector<CaseScores> SharesOfRegret(std::span<const ScoredMixture> mixtures) {
  const CaseScores& first = mixtures.front().regrets;
  std::vector<CaseScores> shares(mixtures.size(), CaseScores(first.size()));
  // A case's own objective may be zero, or mostly a constant, so it cannot say what is rounding.
  const double rounding = 1e-9 * std::abs(ScoreOver(first).regret);
  for (size_t at = 0; at < first.size(); ++at) {
    double total = 0;
    for (const ScoredMixture& one : mixtures)
      total += one.regrets[at].failed ? 0 : std::abs(one.regrets[at].shortfall);
    const bool has_regret = total > rounding;
    for (size_t i = 0; i < mixtures.size(); ++i) {
      const CaseRegret& regret = mixtures[i].regrets[at];
      shares[i][at] = {.failed = regret.failed,
                       .shortfall = has_regret ? regret.shortfall / total : 0};
    }
  }
  return shares;
}

}  // namespace

Mixture Alone(size_t forecaster, size_t count) {
  Mixture weights(count);
  weights[forecaster] = 1;
  return weights;
}

MixtureErrors::MixtureErrors(const Dataset& data, std::span<const int> samples,
                             std::span<const FittedForecaster> forecasters)
    : products_(forecasters.size(), std::vector<double>(forecasters.size())) {
  std::vector<double> errors(forecasters.size());
  for (size_t row = 0; row < samples.size(); ++row) {
    for (int k = 0; k < data.cost_count(); ++k) {
      if (!data.Has(samples[row], k)) continue;
      for (size_t i = 0; i < errors.size(); ++i)
        errors[i] = forecasters[i].held_out[row][k] - data.Costs(samples[row])[k];
      for (size_t i = 0; i < errors.size(); ++i) {
        for (size_t j = 0; j < errors.size(); ++j) products_[i][j] += errors[i] * errors[j];
      }
    }
  }
}

double MixtureErrors::Of(const Mixture& mixture) const {
  double error = 0;
  for (size_t i = 0; i < mixture.size(); ++i) error += mixture[i] * Dot(products_[i], mixture);
  return error;
}

Mixture MixtureErrors::Least(bool may_mix) const {
  constexpr int kSweeps = 50;
  size_t best = 0;
  for (size_t i = 0; i < products_.size(); ++i) {
    if (products_[i][i] < products_[best][best]) best = i;
  }
  Mixture weights = Alone(best, products_.size());
  // The error is a parabola in the weight that moves from one forecaster to another.
  for (int sweep = 0; may_mix && sweep < kSweeps; ++sweep) {
    for (size_t to = 0; to < weights.size(); ++to) {
      for (size_t from = 0; from < to; ++from) {
        const double curvature =
            products_[to][to] + products_[from][from] - 2 * products_[to][from];
        const double fall = Dot(products_[from], weights) - Dot(products_[to], weights);
        if (!(curvature > 0) || !std::isfinite(fall)) continue;
        const double moved = std::clamp(fall / curvature, -weights[to], weights[from]);
        weights[to] += moved;
        weights[from] -= moved;
      }
    }
  }
  return Normalized(weights);
}

std::vector<ScoredMixture> Ranked(std::vector<ScoredMixture> mixtures) {
  std::ranges::stable_sort(mixtures, {}, &ScoredMixture::error);
  // The rounding of their regrets must not separate those that decide alike.
  for (ScoredMixture& mixture : mixtures) {
    mixture.regrets = std::ranges::find_if(mixtures, [&](const ScoredMixture& other) {
                        return DecideAlike(mixture, other);
                      })->regrets;
  }
  std::ranges::stable_sort(mixtures, {},
                           [](const ScoredMixture& one) { return ScoreOver(one.regrets); });
  return mixtures;
}

std::vector<Mixture> MixturesOfTheBest(std::span<const ScoredMixture> ranked) {
  std::vector<Mixture> mixtures;
  for (const size_t size : {2, 4, 7}) {
    if (size > ranked.size()) break;
    Mixture& mixture = mixtures.emplace_back(ranked.size());
    for (const ScoredMixture& one : ranked.first(size))
      AddScaled(1 / static_cast<double>(size), one.weights, mixture);
  }
  return mixtures;
}

Mixture WeighByEvidence(std::span<const ScoredMixture> ranked, std::span<const int> blocks) {
  // Steadiness can outweigh only a lead that no verdict would call clear.
  const double least_steadiness = ChanceOf(kClearEvidence);
  const std::vector<CaseScores> shares = SharesOfRegret(ranked);
  const CaseScores& steadiest =
      *std::ranges::min_element(shares, {}, [](const CaseScores& one) { return ScoreOver(one); });
  Mixture sum(ranked.front().weights.size());
  for (size_t i = 0; i < ranked.size(); ++i) {
    const auto is_alike = [&](const ScoredMixture& other) { return DecideAlike(ranked[i], other); };
    if (std::ranges::any_of(ranked.first(i), is_alike)) continue;
    const double chance = ChanceOf(LeadOf(ranked.front().regrets, ranked[i].regrets, blocks));
    const double steadiness = ChanceOf(Evidence(steadiest, shares[i], blocks));
    AddScaled(chance * std::max(steadiness, least_steadiness), ranked[i].weights, sum);
  }
  return Normalized(sum);
}

Mixture FavourIncumbent(Mixture weights, const ScoredMixture& best, const ScoredMixture& incumbent,
                        std::span<const int> blocks) {
  const double share = SupportedShare(LeadOf(best.regrets, incumbent.regrets, blocks));
  for (double& weight : weights) weight *= share;
  AddScaled(1 - share, incumbent.weights, weights);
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
  if (!model.inputs().features_per_cost() ||
      std::ranges::all_of(forecast.forecasters(), &v1::Forecaster::has_level_units))
    return;
  // Only a series' recent level tells how large a new one is. Ridge comes first among those that
  // see it, and takes the least room.
  const auto across = std::ranges::find_if(forecasters, [](const FittedForecaster& one) {
    return one.whole.level_units().has_level_feature() && !one.whole.known_costs().empty() &&
           !one.whole.corrects_forecast();
  });
  if (across != forecasters.end()) *forecast.mutable_for_new_series() = across->whole;
}

}  // namespace solvent
