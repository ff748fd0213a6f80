#include <algorithm>
#include <functional>
#include <numeric>

#include "common/keyed_random.h"
#include "tests/support/matchers.h"
#include "trainer/models/forecasters/fit.h"
#include "trainer/models/forecasters/forecaster.h"

namespace solvent {
namespace {

struct Size {
  int samples = 0;
  int features = 0;
  int costs = 1;
};

// Cost k is (k + 1) times the first feature. `other` gives the other features. The last tenth of
// the samples validate.
Dataset Proportional(Size size, const std::function<double(int sample, int feature)>& other) {
  KeyedRandom random(3, Purpose::kSample);
  Dataset data{.feature_names = std::vector<std::string>(size.features, "x"),
               .cost_names = std::vector<std::string>(size.costs, "c")};
  for (int sample = 0; sample < size.samples; ++sample) {
    const double x = random.Uniform(-1, 1);
    data.features.push_back(x);
    for (int f = 1; f < size.features; ++f) data.features.push_back(other(sample, f));
    for (int k = 0; k < size.costs; ++k) data.costs.push_back((k + 1) * x);
    (10 * sample < 9 * size.samples ? data.train : data.validation).push_back(sample);
  }
  return data;
}

// Labels that are too rare for any tree to split on.
double RareLabel(int sample, int feature) { return sample == feature ? 1 : 0; }

// The squared error on the validation samples, as a share of that of predicting zero.
double Unexplained(const CostModel& model, const Dataset& data) {
  const Predictions predictions = model.Predict(data, WithoutTasks(data.validation));
  double errors = 0;
  double squares = 0;
  for (size_t i = 0; i < data.validation.size(); ++i) {
    for (int k = 0; k < data.cost_count(); ++k) {
      const double cost = data.Costs(data.validation[i])[k];
      errors += (predictions[i][k] - cost) * (predictions[i][k] - cost);
      squares += cost * cost;
    }
  }
  return errors / squares;
}

double UnexplainedBy(std::string_view kind, const Dataset& data, FitRequest request,
                     Tuning& tuning) {
  request.samples = data.train;
  const v1::Forecaster fitted = *FitForecaster({.kind = kind}, data, request, tuning);
  return Unexplained(*MakeForecaster(fitted), data);
}

TEST(ForecasterFitTest, BoostingGoesOnPastATreeThatSawNoUsefulInput) {
  const Dataset data = Proportional({.samples = 200, .features = 20}, RareLabel);
  for (const std::string_view kind : {kTreesKind, kExtraTreesKind}) {
    for (std::uint64_t seed = 0; seed < 6; ++seed) {
      Tuning tuning;
      EXPECT_LT(UnexplainedBy(kind, data, {.held_out = data.validation, .seed = seed}, tuning),
                0.03);
      tuning.rounds = {40};
      const v1::Forecaster again =
          *FitForecaster({.kind = kind}, data, {.samples = data.train, .seed = seed}, tuning);
      const auto& trees = again.trees().components(0).trees();
      EXPECT_EQ(std::ranges::count_if(trees, &v1::Tree::inputs_size), 40);
    }
  }
}

TEST(ForecasterFitTest, BoostingEndsWhereNothingCanBeSplit) {
  Dataset data = Proportional({.samples = 200, .features = 20}, RareLabel);
  for (size_t at = 0; at < data.features.size(); at += 20) data.features[at] = 1;
  Tuning tuning;
  const v1::Forecaster fitted =
      *FitForecaster({.kind = kTreesKind}, data, {.samples = data.train}, tuning);
  EXPECT_EQ(fitted.trees().components(0).trees_size(), 0);
}

TEST(ForecasterFitTest, LinearFitsThatTakeManyStepsAreAsExactAsSmallOnes) {
  // The first has fewer samples than features. Both have more of each than one step takes.
  for (const Size size : {Size{1130, 1040, 2}, Size{1200, 1010, 2}}) {
    KeyedRandom random(4, Purpose::kSample);
    std::vector<double> factors(size.samples * 20);
    for (double& factor : factors) factor = random.Normal();
    const Dataset data =
        Proportional(size, [&](int sample, int f) { return factors[sample * 20 + f % 20]; });
    EXPECT_LT(Unexplained(*MakeForecaster(*FitLeastSquares(data, /*logarithm=*/false)), data),
              1e-8);
    // On one standardized feature, a penalty of as much as there are rows halves the slope.
    Tuning tuning{.penalty = static_cast<double>(data.train.size())};
    EXPECT_NEAR(UnexplainedBy(kRidgeKind, data, {}, tuning), 0.25, 0.02);
  }
}

TEST(ForecasterFitTest, TreesLearnFromMoreInputsOrCostsThanOneStepTakes) {
  for (const Size size : {Size{12000, 300, 1}, Size{1200, 2, 1010}}) {
    const Dataset data = Proportional(size, RareLabel);
    Tuning tuning{.rounds = {40}};
    EXPECT_LT(UnexplainedBy(kTreesKind, data, {}, tuning), 0.02);
  }
}

}  // namespace
}  // namespace solvent
