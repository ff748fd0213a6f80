// The promises that every kind of forecaster, and every kind of policy, keeps.
#include <cmath>

#include "common/keyed_random.h"
#include "tests/support/matchers.h"
#include "tests/support/spoil.h"
#include "trainer/models/distribution/distribution.h"
#include "trainer/models/forecasters/forecaster.h"
#include "trainer/models/forecasters/forecaster_kind.h"
#include "trainer/models/initial_model.h"
#include "trainer/models/stored_model.h"

namespace solvent {
namespace {

using ::testing::DoubleNear;
using ::testing::Pointwise;

// Two costs that rise with one feature each, in a unit that is `1 / unit` of the usual one.
Dataset TwoSlopes(double unit = 1) {
  Dataset data{.feature_names = {"x", "y"}, .cost_names = {"a", "rhs:b"}};
  KeyedRandom random(1, Purpose::kSample);
  for (int sample = 0; sample < 80; ++sample) {
    for (const double level : {5.0, 20.0}) {
      data.features.push_back(random.Uniform(-1, 1));
      data.costs.push_back(unit * (level + 3 * data.features.back() + 0.3 * random.Normal()));
    }
    (sample < 70 ? data.train : data.test).push_back(sample);
  }
  return data;
}

absl::StatusOr<v1::Forecaster> FitOfKind(std::string_view kind, const Dataset& data,
                                         const StopCheck& check = NeverStop) {
  Tuning tuning{.steps = 50, .rounds = {5, 5}};
  return FitForecaster({.name = "one", .kind = kind, .transform = v1::TRANSFORM_ASINH}, data,
                       {.samples = data.train, .check = check}, tuning);
}

v1::Network NetworkFor(const Dataset& data) {
  v1::Network network = Architecture({.network = Parse<v1::NetworkSpec>("hidden_units: 2")}, data);
  std::ranges::copy(data.Costs(0), network.mutable_output_scales()->begin());
  *network.mutable_parameters() = InitialParameters(ParameterShapes(network), /*seed=*/0);
  return network;
}

// A new policy, or a new kind that is not fitted, needs an example here.
v1::StoredModel ExampleModel(const ForecasterKind& kind, v1::StoredModel::PolicyCase policy,
                             const Dataset& data) {
  auto model = Parse<v1::StoredModel>(R"(
      inputs { feature_names: ["x", "y"] cost_names: ["a", "rhs:b"] schema { uncertain_entries: "rhs:b" } }
      forecast { mean { weights: [0.5, 0.5] } })");
  model.set_format_version(kModelFormatVersion);
  v1::Forecaster& forecaster = *model.mutable_forecast()->add_forecasters();
  if (kind.fit != nullptr) forecaster = *FitOfKind(kind.name, data);
  if (kind.stored_as == v1::Forecaster::kNetwork) *forecaster.mutable_network() = NetworkFor(data);
  const v1::Forecaster means = *FitOfKind(kConstantKind, data);
  *model.mutable_forecast()->add_forecasters() = means;
  const auto first_alone = Parse<v1::Mixture>("weights: [1, 0]");
  if (policy == v1::StoredModel::kPoint) *model.mutable_point()->mutable_mixture() = first_alone;
  if (policy == v1::StoredModel::kCorrected) {
    *model.mutable_corrected()->mutable_mixture() = first_alone;
    *model.mutable_corrected()->mutable_network() = NetworkFor(data);
    model.mutable_corrected()->set_share(0.5);
  }
  if (policy == v1::StoredModel::kScenarios) {
    *model.mutable_distribution() = Parse<v1::Distribution>(R"(
        errors: [0, -0.1, 0, 0, 0, 0.2] columns: [0, 1] column_count: 2 spread_units: [1, 1]
        least_spreads: [1e-9, 1e-9] lows: [0, 0] highs: [inf, inf] orders { upper: 1 }
        like_samples { weight: 0.5 features: 0 scales: 1 places: [0, 1] errors: [0, 0.1, 0, -0.1] })");
    *model.mutable_distribution()->mutable_spread() = ForecastBy(means);
    *model.mutable_scenarios() = Parse<v1::ScenarioPolicy>(R"(
        planning { errors: [0, -0.1, 0, 0.1, 0, 0.4] chances: [0.5, 0.5, 0.4, 0.4, 0.1, 0.1]
                   blocks: [0, 0] pivots: [0, 0.1] of_entries: [false, true] })");
    *model.mutable_scenarios()->mutable_mixture() = first_alone;
  }
  if (policy == v1::StoredModel::kNetworkAlone)
    *model.mutable_network_alone()->mutable_network() = NetworkFor(data);
  return model;
}

// Returns the costs of every scenario, sample by sample.
std::vector<double> Foreseen(const v1::StoredModel& model, const Dataset& data,
                             std::span<const int> samples) {
  const Outlook outlook = MakePolicy(model, Device::kCpu)->Foresee(data, WithoutTasks(samples));
  std::vector<double> all;
  for (size_t i = 0; i < samples.size(); ++i) {
    for (const Doubles row : outlook.Of(i)) all.insert(all.end(), row.begin(), row.end());
  }
  return all;
}

struct Part {
  const ForecasterKind* kind;
  v1::StoredModel::PolicyCase policy;
};

// Each forecaster under the plainest policy, and each other policy over ridge.
std::vector<Part> EveryPart() {
  std::vector<Part> parts;
  for (const ForecasterKind& kind : AllForecasterKinds())
    parts.push_back({&kind, v1::StoredModel::kPoint});
  for (const PolicyKind& policy : AllPolicyKinds().subspan(1))
    parts.push_back({&ForecasterKindNamed(kRidgeKind), policy.stored_as});
  return parts;
}

class EveryPartTest : public testing::TestWithParam<Part> {
 protected:
  static v1::StoredModel ModelOn(const Dataset& data) {
    return ExampleModel(*GetParam().kind, GetParam().policy, data);
  }

  const Dataset data_ = TwoSlopes();
  const v1::StoredModel model_ = ModelOn(data_);
  const std::vector<double> foreseen_ = Foreseen(model_, data_, data_.test);
};

INSTANTIATE_TEST_SUITE_P(
    Models, EveryPartTest, testing::ValuesIn(EveryPart()), [](const auto& test) {
      const auto* field = v1::StoredModel::descriptor()->FindFieldByNumber(test.param.policy);
      return NameFromText(absl::StrCat(test.param.kind->name, " ", field->name()));
    });

TEST_P(EveryPartTest, ItIsStoredAndLoadedAlike) {
  const absl::StatusOr<v1::StoredModel> loaded = ParseStoredModel(model_.SerializeAsString());
  ASSERT_THAT(loaded, IsOk());
  EXPECT_EQ(Foreseen(*loaded, data_, data_.test), foreseen_);
  EXPECT_EQ(WeightsSha256(*loaded), WeightsSha256(model_));
  EXPECT_EQ(foreseen_.size(), data_.test.size() * 2 * PartsOf(model_).scenarios);
}

TEST_P(EveryPartTest, ItIsDeterministicAndSeesNoTestSample) {
  Dataset changed = data_;
  std::fill(changed.costs.begin() + 2 * changed.test.front(), changed.costs.end(), -7);
  EXPECT_EQ(ModelOn(changed).SerializeAsString(), model_.SerializeAsString());
  EXPECT_EQ(Foreseen(model_, changed, changed.test), foreseen_);
}

TEST_P(EveryPartTest, ACaseDoesNotDependOnTheOthers) {
  const std::vector<double> alone = Foreseen(model_, data_, std::span(data_.test).last(1));
  EXPECT_THAT(alone, Pointwise(DoubleNear(1e-5), Doubles(foreseen_).last(alone.size())));
}

TEST_P(EveryPartTest, TheUnitOfTheCostsDoesNotMatter) {
  for (const double unit : {std::exp2(-20), std::exp2(30)}) {
    const Dataset data = TwoSlopes(unit);
    const v1::StoredModel model = ModelOn(data);
    std::vector<double> scaled = Foreseen(model, data, data.test);
    for (double& cost : scaled) cost /= unit;
    EXPECT_THAT(scaled, Pointwise(DoubleNear(1e-4), foreseen_)) << unit;
  }
}

TEST_P(EveryPartTest, ASpoiledMessageIsRefusedOrForesees) {
  int refused = 0;
  for (int seed = 0; seed < 400; ++seed) {
    KeyedRandom random(seed, Purpose::kSample);
    v1::StoredModel spoiled = model_;
    SpoilOneField(spoiled, random);
    const absl::StatusOr<v1::StoredModel> model = ParseStoredModel(spoiled.SerializeAsString());
    refused += model.ok() ? 0 : 1;
    // A table of another shape is refused as it is read.
    if (!model.ok() || model->inputs().features_per_cost() ||
        model->inputs().cost_names_size() != 2 || model->inputs().feature_names_size() != 2)
      continue;
    ASSERT_EQ(Foreseen(*model, data_, data_.test).size(),
              20 * (model->has_scenarios() ? ScenarioCount(model->distribution()) : 1))
        << seed;
  }
  EXPECT_GT(refused, 40);
}

TEST(EveryForecasterTest, AFitThatIsStoppedAtAnyCheckGivesNoModel) {
  const Dataset data = TwoSlopes();
  for (const ForecasterKind& kind : AllForecasterKinds()) {
    if (kind.fit == nullptr) continue;
    int checks = 0;
    int last = 0;
    const StopCheck check = [&] {
      return ++checks == last ? absl::DeadlineExceededError("late") : absl::OkStatus();
    };
    ASSERT_THAT(FitOfKind(kind.name, data, check), IsOk());
    const int all = checks;
    ASSERT_GT(all, 10);
    for (last = all; last > 0; last -= 1 + (all - last) / 2) {
      checks = 0;
      EXPECT_TRUE(absl::IsDeadlineExceeded(FitOfKind(kind.name, data, check).status()))
          << kind.name << last;
      EXPECT_EQ(checks, last);
    }
  }
}

TEST(EveryPolicyTest, EachMessageOfTheOneofHasItsRow) {
  EXPECT_EQ(AllPolicyKinds().size(),
            v1::StoredModel::descriptor()->FindOneofByName("policy")->field_count());
}

TEST(EveryPolicyTest, ItsMixtureIsNotTheForecasts) {
  const Dataset data = TwoSlopes();
  const v1::StoredModel model =
      ExampleModel(ForecasterKindNamed(kRidgeKind), v1::StoredModel::kPoint, data);
  const v1::Forecast& forecast = model.forecast();
  const std::vector<Case> cases = WithoutTasks(data.test);
  const Predictions ridge = MakeForecaster(forecast.forecasters(0))->Predict(data, cases);
  const Predictions means = MakeForecaster(forecast.forecasters(1))->Predict(data, cases);
  EXPECT_EQ(Foreseen(model, data, data.test), ridge.costs);
  EXPECT_DOUBLE_EQ(MakeMixture(forecast, forecast.mean())->Predict(data, cases).costs[0],
                   (ridge.costs[0] + means.costs[0]) / 2);
}

// Cost k is exp(x + noise).
Dataset Lognormal(const std::vector<double>& sigmas) {
  Dataset data{.feature_names = {"x"}, .cost_names = std::vector<std::string>(sigmas.size(), "c")};
  KeyedRandom random(2, Purpose::kSample);
  for (int sample = 0; sample < 4000; ++sample) {
    data.features.push_back(random.Uniform(-0.5, 0.5));
    for (const double sigma : sigmas)
      data.costs.push_back(std::exp(data.features.back() + sigma * random.Normal()));
    data.train.push_back(sample);
  }
  return data;
}

v1::Forecaster RidgeUnder(v1::Transform transform, const Dataset& data) {
  Tuning tuning;
  return *FitForecaster({.transform = transform}, data, {.samples = data.train}, tuning);
}

// Returns a cost's mean forecast over its true mean.
double ShareOfMean(const v1::Forecaster& forecaster, const Dataset& data, int cost) {
  const Predictions fitted = MakeForecaster(forecaster)->Predict(data, WithoutTasks(data.train));
  double forecasts = 0;
  double costs = 0;
  for (const int sample : data.train) {
    forecasts += fitted[sample][cost];
    costs += data.Costs(sample)[cost];
  }
  return forecasts / costs;
}

TEST(SmearingTest, AFitUnderATransformForecastsTheMean) {
  const Dataset data = Lognormal({0.3, 1});
  for (const v1::Transform transform : {v1::TRANSFORM_LOG, v1::TRANSFORM_ASINH}) {
    v1::Forecaster fitted = RidgeUnder(transform, data);
    for (const int cost : {0, 1})
      EXPECT_NEAR(ShareOfMean(fitted, data, cost), 1, 0.02) << transform;
    fitted.clear_smearing();
    EXPECT_LT(ShareOfMean(fitted, data, 1), 0.9) << transform;
  }
}

TEST(SmearingTest, OneWildCostHardlyMovesIt) {
  const Dataset data = Lognormal({0.3});
  // It more than triples the mean.
  Dataset wild = data;
  wild.costs[5] = 1e4;
  for (const v1::Transform transform : {v1::TRANSFORM_LOG, v1::TRANSFORM_ASINH})
    EXPECT_NEAR(ShareOfMean(RidgeUnder(transform, wild), data, 0), 1, 0.05) << transform;
}

}  // namespace
}  // namespace solvent
