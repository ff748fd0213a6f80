#include "trainer/models/distribution/like_samples.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <ranges>
#include <utility>
#include <vector>

namespace solvent {
namespace {

constexpr size_t kMostFeatures = 12;
// A plain shape counts as this many samples, so that a few cannot promise much.
constexpr double kPlainWeight = 5;

double FeatureOf(const Dataset& data, int sample, int feature) {
  if (!data.features_per_cost) return data.Features(sample)[feature];
  double sum = 0;
  double count = 0;
  for (int k = 0; k < data.cost_count(); ++k) {
    if (!data.Has(sample, k)) continue;
    sum += data.FeaturesOfCost(sample, k)[feature];
    ++count;
  }
  return sum / std::max(count, 1.0);
}

// Gives the values a mean of 0 and a deviation of 1, and returns the deviation that they had.
double Standardize(std::vector<double>& values) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  for (double& value : values) value -= mean;
  const double deviation = std::sqrt(Dot(values, values) / count);
  const bool varies = deviation > 1e-9 * std::abs(mean) && std::isfinite(deviation);
  for (double& value : values) value = varies ? value / deviation : 0;
  return varies ? deviation : 0;
}

// Returns each row's mean of a function of its known numbers, standardized over the rows.
std::vector<double> RowMeans(const Predictions& table, double (*function)(double)) {
  std::vector<double> means(table.costs.size() / table.width);
  for (size_t row = 0; row < means.size(); ++row) {
    double count = 0;
    for (const double value : table[row]) {
      if (!std::isnan(value)) means[row] += (function(value) - means[row]) / ++count;
    }
  }
  Standardize(means);
  return means;
}

// Returns the nearest samples, each with a weight that falls to zero at the next one's distance.
std::vector<std::pair<double, size_t>> Neighbours(const v1::LikeSamples& like, Doubles place) {
  const size_t count = like.places_size() / place.size();
  std::vector<std::pair<double, size_t>> nearest(count);
  const Doubles scales = View(like.scales());
  for (size_t row = 0; row < count; ++row) {
    const Doubles other = View(like.places()).subspan(row * place.size(), place.size());
    nearest[row].second = row;
    for (size_t f = 0; f < place.size(); ++f) {
      const double distance = scales[f] * (place[f] - other[f]);
      nearest[row].first += distance * distance;
    }
  }
  const size_t kept = std::min(count, 1 + static_cast<size_t>(4 * std::sqrt(count)));
  std::ranges::partial_sort(nearest, nearest.begin() + static_cast<std::ptrdiff_t>(kept));
  nearest.resize(kept);
  const double reach = nearest.back().first;
  for (auto& [weight, row] : nearest) weight = weight < reach ? 1 - weight / reach : 0;
  // Where many samples are as alike as the nearest, they all count.
  if (nearest.front().first == 0) {
    for (auto& [weight, row] : nearest) weight = 1;
  }
  return nearest;
}

}  // namespace

v1::LikeSamples FitLikeSamples(const Dataset& data, std::span<const int> samples,
                               const Predictions& centres, const Predictions& errors) {
  const auto as_it_is = [](double value) { return value; };
  const std::vector<double> levels = RowMeans(centres, as_it_is);
  const std::vector<double> biases = RowMeans(errors, as_it_is);
  const std::vector<double> sizes = RowMeans(errors, [](double error) { return std::abs(error); });
  struct Feature {
    int place;
    double relevance;
    double deviation;
  };
  std::vector<Feature> features;
  std::vector<double> values(samples.size());
  for (int f = 0; f < data.feature_count(); ++f) {
    std::ranges::transform(samples, values.begin(), [&](int i) { return FeatureOf(data, i, f); });
    const double deviation = Standardize(values);
    // The level goes with the features far more plainly than the errors do.
    const double relevance = std::abs(Dot(values, biases)) + std::abs(Dot(values, sizes)) +
                             std::abs(Dot(values, levels)) / 4;
    if (relevance > 0) features.push_back({f, relevance, deviation});
  }
  std::ranges::stable_sort(features, std::greater(), &Feature::relevance);
  v1::LikeSamples like;
  for (const Feature& feature : features | std::views::take(kMostFeatures)) {
    like.add_features(feature.place);
    like.add_scales(feature.relevance / features.front().relevance / feature.deviation);
  }
  for (const int sample : samples) {
    for (const int f : like.features()) like.add_places(FeatureOf(data, sample, f));
  }
  for (const double error : errors.costs) like.add_errors(static_cast<float>(error));
  return like;
}

Shape ShapeOf(const v1::LikeSamples& like, const v1::Distribution& distribution,
              const Dataset& data, std::span<const Case> cases) {
  const size_t width = data.cost_names.size();
  const size_t columns = distribution.column_count();
  const std::span<const float> errors = like.errors();
  Shape shape = Shape::Plain(cases.size(), width);
  std::vector<double> place(like.features_size());
  for (size_t i = 0; i < cases.size() && !place.empty(); ++i) {
    std::ranges::transform(like.features(), place.begin(),
                           [&](int f) { return FeatureOf(data, cases[i].sample, f); });
    const std::vector<std::pair<double, size_t>> neighbours = Neighbours(like, place);
    for (int k = 0; k < width; ++k) {
      if (!data.Has(cases[i].sample, k)) continue;
      const int column = distribution.columns(k);
      const auto mean_of = [&](double plain, const auto& function) {
        double sum = kPlainWeight * plain;
        double weights = kPlainWeight;
        for (const auto& [weight, row] : neighbours) {
          const double error = errors[row * columns + column];
          if (std::isnan(error)) continue;
          sum += weight * function(error);
          weights += weight;
        }
        return sum / weights;
      };
      const double shift = shape.shifts.costs[i * width + k] = mean_of(0, std::identity());
      shape.stretches.costs[i * width + k] =
          mean_of(1, [&](double error) { return std::abs(error - shift); });
    }
  }
  return shape;
}

}  // namespace solvent
