#include "trainer/samples/synthetic.h"

#include <cmath>

#include "common/keyed_random.h"
#include "common/status_macros.h"
#include "common/validation.h"

namespace solvent {
namespace {

constexpr int kMostSamples = 10'000'000;

absl::Status Complete(v1::SyntheticData& spec) {
  if (!spec.has_train_samples()) spec.set_train_samples(800);
  if (!spec.has_validation_samples()) spec.set_validation_samples(100);
  if (!spec.has_test_samples()) spec.set_test_samples(100);
  if (!spec.has_features()) spec.set_features(5);
  if (!spec.has_degree()) spec.set_degree(6);
  SOLVENT_RETURN_IF_ERROR(CheckRange("train_samples", spec.train_samples(), 1, kMostSamples));
  SOLVENT_RETURN_IF_ERROR(
      CheckRange("validation_samples", spec.validation_samples(), 0, kMostSamples));
  SOLVENT_RETURN_IF_ERROR(CheckRange("test_samples", spec.test_samples(), 1, kMostSamples));
  SOLVENT_RETURN_IF_ERROR(CheckRange("features", spec.features(), 1, 1000));
  SOLVENT_RETURN_IF_ERROR(CheckRange("degree", spec.degree(), 1, 16));
  SOLVENT_RETURN_IF_ERROR(CheckRange("feature_noise", spec.feature_noise(), 0, 4));
  return CheckRange("noise", spec.noise(), 0, 1);
}

// The matrices Q and R of synthetic.proto. They have a row for each cost or, where each cost has
// its own features, one row for all.
struct Matrices {
  std::vector<double> signal;
  std::vector<double> noise;
};

Matrices DrawMatrices(const v1::SyntheticData& spec, std::int64_t costs, std::uint64_t seed) {
  const std::int64_t size = (spec.features_per_cost() ? 1 : costs) * spec.features();
  Matrices matrices{std::vector<double>(size), std::vector<double>(size)};
  KeyedRandom coin(seed, Purpose::kCostMatrix);
  // A single row of zeros would make every cost the same.
  do {
    for (double& entry : matrices.signal) entry = coin.Index(2);
  } while (spec.features_per_cost() && Dot(matrices.signal, matrices.signal) == 0);
  KeyedRandom sign(seed, Purpose::kNoiseMatrix);
  for (double& entry : matrices.noise) entry = 2 * sign.Index(2) - 1;
  return matrices;
}

void AddSample(const v1::SyntheticData& spec, const Matrices& matrices, Doubles scales,
               KeyedRandom random, Dataset& data) {
  const size_t width = spec.features();
  const double divisor = std::pow(3.5, spec.degree());
  for (size_t k = 0; k < data.cost_names.size(); ++k) {
    for (int f = 0; f < width && k < data.feature_rows(); ++f)
      data.features.push_back(random.Normal());
    const auto project = [&](Doubles matrix) {
      const Doubles row = matrix.subspan(spec.features_per_cost() ? 0 : k * width, width);
      return Dot(row, Doubles(data.features).last(width)) / std::sqrt(spec.features());
    };
    double cost = (std::pow(project(matrices.signal) + 3, spec.degree()) + 1) / divisor *
                  random.Uniform(1 - spec.noise(), 1 + spec.noise()) *
                  (scales.empty() ? 1 : scales[k]);
    if (spec.feature_noise() > 0) {
      cost *= std::exp(
          random.Normal(0, spec.feature_noise() / (1 + std::exp(-2 * project(matrices.noise)))));
    }
    data.costs.push_back(cost);
  }
}

}  // namespace

absl::StatusOr<Dataset> MakeSyntheticData(v1::SyntheticData& spec,
                                          const std::vector<std::string>& cost_names,
                                          Doubles scales, std::uint64_t seed,
                                          std::int64_t max_values) {
  SOLVENT_RETURN_IF_ERROR(Complete(spec));
  const std::int64_t samples =
      spec.train_samples() + spec.validation_samples() + spec.test_samples();
  const std::int64_t costs = std::ssize(cost_names);
  const std::int64_t features = (spec.features_per_cost() ? costs : 1) * spec.features();
  const std::int64_t values = samples * (costs + features) + 2 * costs * spec.features();
  if (values > max_values) {
    return BadInput("the data would hold ", values, " numbers; the trainer's --max-data-values is ",
                    max_values);
  }

  Dataset data{.cost_names = cost_names, .features_per_cost = spec.features_per_cost()};
  for (int f = 0; f < spec.features(); ++f) data.feature_names.push_back(absl::StrCat("x", f));
  data.features.reserve(samples * features);
  data.costs.reserve(samples * costs);
  const Matrices matrices = DrawMatrices(spec, costs, seed);

  // Each split has its own keys, so that more training samples leave the test samples as they are.
  const auto add_split = [&](int split, int count, std::vector<int>& indices) {
    for (int i = 0; i < count; ++i) {
      indices.push_back(data.sample_count());
      AddSample(spec, matrices, scales, KeyedRandom(seed, Purpose::kSample, split, i), data);
    }
  };
  add_split(0, spec.train_samples(), data.train);
  add_split(1, spec.validation_samples(), data.validation);
  add_split(2, spec.test_samples(), data.test);
  return data;
}

}  // namespace solvent
