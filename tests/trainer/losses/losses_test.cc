// Each loss against its definition. The definitions here enumerate a tiny task, share no code with
// the losses, and are differentiated numerically.
#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numbers>

#include "tests/support/matchers.h"
#include "tests/support/programs.h"
#include "trainer/losses/loss.h"

namespace solvent {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::Pointwise;
using Vector = std::vector<double>;

// Choose two of four variables. Variable j has the coefficient kKnown[j] + kMultipliers[j] *
// costs[kCostOf[j]], and cost 2 is not used.
const Vector kKnown = {0.3, 0, -0.2, 0.1};
const Vector kMultipliers = {1, 2, 0.5, 1.5};
const std::vector<int> kCostOf = {1, 0, 4, 3};
const Vector kScales = {0.5, 2, 1, 1.5, 3};
constexpr double kMeanScale = 1.6;
const std::vector<Vector> kPoints = {{1, 1, 0, 0}, {1, 0, 1, 0}, {1, 0, 0, 1},
                                     {0, 1, 1, 0}, {0, 1, 0, 1}, {0, 0, 1, 1}};

Vector Theta(const Vector& costs) {
  Vector theta = kKnown;
  for (int j = 0; j < 4; ++j) theta[j] += kMultipliers[j] * costs[kCostOf[j]];
  return theta;
}

Vector Mix(double a, const Vector& x, double b, const Vector& y) {
  Vector mixed;
  for (int i = 0; i < x.size(); ++i) mixed.push_back(a * x[i] + b * y[i]);
  return mixed;
}

Vector NumericalGradient(const std::function<double(const Vector&)>& function, const Vector& at) {
  constexpr double kWidth = 1e-6;
  Vector gradient;
  for (int k = 0; k < at.size(); ++k) {
    Vector unit(at.size());
    unit[k] = 1;
    gradient.push_back((function(Mix(1, at, kWidth, unit)) - function(Mix(1, at, -kWidth, unit))) /
                       (2 * kWidth));
  }
  return gradient;
}

// The parameter is 1 to minimize, and -1 to maximize.
class LossTest : public testing::TestWithParam<double> {
 protected:
  LossTest() {
    v1::Milp& milp = *task_.mutable_milp();
    milp.set_sense(sign_ > 0 ? v1::SENSE_MINIMIZE : v1::SENSE_MAXIMIZE);
    task_.mutable_cost_map()->set_cost_count(5);
    for (int j = 0; j < 4; ++j) {
      AddVariable(0, 1, true, kKnown[j], milp);
      AppendRow({{{kCostOf[j], kMultipliers[j]}}},
                *task_.mutable_cost_map()->mutable_multipliers());
    }
    AddDenseRow({2, {1, 1, 1, 1}, 2}, milp);
  }

  // Lower is better, in either sense.
  double Cost(const Vector& theta, const Vector& point) const { return sign_ * Dot(theta, point); }
  const Vector& Best(const Vector& theta) const {
    return *std::ranges::min_element(kPoints, {}, [&](const Vector& z) { return Cost(theta, z); });
  }
  double Least(const Vector& theta) const { return Cost(theta, Best(theta)); }
  const Vector& TrueSolution() const { return Best(Theta(truth_)); }
  double Regret(const Vector& point) const {
    return Cost(Theta(truth_), point) - Least(Theta(truth_));
  }
  // Of the least cost at theta, in the true objective's direction.
  double Slope(const Vector& theta, double from, double to) const {
    return (Least(Mix(1, theta, to, Theta(truth_))) - Least(Mix(1, theta, from, Theta(truth_)))) /
           (to - from);
  }

  KeyedRandom Noise() const { return {seed_, Purpose::kLoss}; }
  // With the noise that the loss draws.
  std::vector<Vector> Perturbed(const Vector& costs, int draws, double noise,
                                bool multiplicative) const {
    Vector normals(draws * costs.size());
    Noise().FillWithNormals(normals);
    std::vector<Vector> perturbed(draws, costs);
    for (size_t m = 0; m < perturbed.size(); ++m) {
      Vector& draw = perturbed[m];
      for (const int k : {0, 1, 3, 4}) {
        const double normal = normals[m * costs.size() + k];
        draw[k] = multiplicative ? draw[k] * std::exp(noise * normal - noise * noise / 2)
                                 : draw[k] + noise * kScales[k] * normal;
      }
    }
    return perturbed;
  }

  double Regularized(const Vector& costs, double weight, const Vector& point) const {
    double value = Cost(Theta(costs), point);
    for (int j = 0; j < 4; ++j)
      value += weight * kScales[kCostOf[j]] * std::pow(kMultipliers[j] * point[j], 2) / 2;
    return value;
  }
  // The hull is the unit cube cut by one equation, so this bisects on that equation's multiplier.
  Vector RegularizedOptimum(const Vector& costs, double weight) const {
    const Vector theta = Theta(costs);
    Vector point(4);
    double low = -100;
    double high = 100;
    for (int i = 0; i < 70; ++i) {
      const double price = (low + high) / 2;
      for (int j = 0; j < 4; ++j) {
        const double curvature = weight * kScales[kCostOf[j]] * kMultipliers[j] * kMultipliers[j];
        point[j] = std::clamp((price - sign_ * theta[j]) / curvature, 0.0, 1.0);
      }
      (point[0] + point[1] + point[2] + point[3] < 2 ? low : high) = price;
    }
    return point;
  }

  // The solution pool holds every feasible point.
  LossOutput Evaluate(const std::string& name, const std::string& options) {
    const std::unique_ptr<Loss> loss = *MakeLoss(name, Parse<v1::LossOptions>(options));
    const Vector state = loss->FirstState();
    LossRun run = loss->Start({.task = task_,
                               .predicted_costs = predicted_,
                               .true_costs = truth_,
                               .true_solution = TrueSolution(),
                               .cost_scales = kScales,
                               .state = state,
                               .task_changes = true,
                               .random = Noise()});
    solves_ = 0;
    while (!run.done()) {
      SolutionList answer;
      for (const Vector& objective : run.question().objectives) answer.push_back(Best(objective));
      solves_ += static_cast<int>(answer.size());
      if (run.question().wants_solution_pool) {
        answer = {TrueSolution()};
        for (const Vector& point : kPoints) {
          if (point != TrueSolution()) answer.push_back(point);
        }
      }
      run.Answer(answer);
    }
    EXPECT_LE(solves_, loss->Solves(/*task_changes=*/true));
    return run.TakeOutput();
  }

  void DrawSample(int seed) {
    seed_ = seed;
    KeyedRandom random(seed, Purpose::kSample);
    for (int k = 0; k < 5; ++k) {
      predicted_[k] = random.Normal(0.5, 1);
      truth_[k] = random.Normal(0.5, 1);
    }
  }

  enum class Compare : std::uint8_t { kValueToo, kGradientOnly };

  // `definition` is a function of the predicted costs.
  void ExpectMatch(const std::string& name, const std::string& options,
                   const std::function<double(const Vector&)>& definition,
                   Compare compare = Compare::kValueToo, double tolerance = 1e-6) {
    int nonzero = 0;
    for (int seed = 0; seed < 30; ++seed) {
      SCOPED_TRACE(absl::StrCat(name, " { ", options, " }, seed ", seed));
      DrawSample(seed);
      const LossOutput output = Evaluate(name, options);
      const Vector expected = NumericalGradient(definition, predicted_);
      ASSERT_THAT(output.gradient, Pointwise(DoubleNear(tolerance), expected));
      if (compare == Compare::kValueToo) {
        ASSERT_NEAR(output.value, definition(predicted_), tolerance);
      }
      nonzero += Dot(expected, expected) > 1e-3 ? 1 : 0;
    }
    EXPECT_GE(nonzero, 8) << name;
  }

  const double sign_ = GetParam();
  v1::Task task_;
  std::uint64_t seed_ = 0;
  Vector predicted_ = Vector(5);
  Vector truth_ = Vector(5);
  int solves_ = 0;
};

INSTANTIATE_TEST_SUITE_P(BothSenses, LossTest, testing::Values(1, -1),
                         [](const auto& test) { return test.param > 0 ? "Minimize" : "Maximize"; });

const std::map<bool, std::string> kNoiseKinds = {{false, " noise_kind: NOISE_KIND_ADDITIVE"},
                                                 {true, " noise_kind: NOISE_KIND_MULTIPLICATIVE"}};

TEST_P(LossTest, Mse) {
  ExpectMatch("mse", "", [&](const Vector& c) {
    return Dot(Mix(1, c, -1, truth_), Mix(1, c, -1, truth_)) / 5;
  });
}

TEST_P(LossTest, SpoPlus) {
  ExpectMatch("spo-plus", "", [&](const Vector& c) {
    return -Least(Mix(2, Theta(c), -1, Theta(truth_))) + 2 * Cost(Theta(c), TrueSolution()) -
           Least(Theta(truth_));
  });
}

TEST_P(LossTest, PerturbationGradient) {
  ExpectMatch("perturbation-gradient", "step: 0.7 two_sided: false",
              [&](const Vector& c) { return Slope(Theta(c), -0.7, 0) - Least(Theta(truth_)); });
  ExpectMatch("perturbation-gradient", "step: 0.7 two_sided: true",
              [&](const Vector& c) { return Slope(Theta(c), -0.7, 0.7) - Least(Theta(truth_)); });
}

TEST_P(LossTest, BlackboxDifferentiatesAnInterpolationOfRegret) {
  ExpectMatch(
      "blackbox", "step: 2", [&](const Vector& c) { return Slope(Theta(c), 0, 2); },
      Compare::kGradientOnly);
  EXPECT_NEAR(Evaluate("blackbox", "").value, Regret(Best(Theta(predicted_))), 1e-12);
}

TEST_P(LossTest, NegativeIdentityReplacesTheDecisionWithTheObjective) {
  const auto regret_of = [&](const Vector& theta, double length) {
    return Regret(Mix(-sign_ / length, theta, 0, theta));
  };
  ExpectMatch(
      "negative-identity", "normalize: false",
      [&](const Vector& c) { return regret_of(Theta(c), kMeanScale); }, Compare::kGradientOnly);
  ExpectMatch(
      "negative-identity", "normalize: true",
      [&](const Vector& c) { return regret_of(Theta(c), std::sqrt(Dot(Theta(c), Theta(c)))); },
      Compare::kGradientOnly);
}

TEST_P(LossTest, PerturbedFenchelYoung) {
  for (const auto& [multiplicative, kind] : kNoiseKinds) {
    ExpectMatch("perturbed-fenchel-young", "draws: 4 noise: 0.5" + kind, [&](const Vector& c) {
      double value = Cost(Theta(c), TrueSolution());
      for (const Vector& draw : Perturbed(c, 4, 0.5, multiplicative))
        value -= Least(Theta(draw)) / 4;
      return value;
    });
  }
}

TEST_P(LossTest, PerturbedOptimizerDifferentiatesTheImportanceWeightedRegret) {
  for (const auto& [multiplicative, kind] : kNoiseKinds) {
    const auto density = [&](const Vector& draw, const Vector& c) {
      double squares = 0;
      for (const int k : {0, 1, 3, 4}) {
        const double shift =
            multiplicative ? std::log(draw[k] / c[k]) + 0.125 : (draw[k] - c[k]) / kScales[k];
        squares += std::pow(shift / 0.5, 2);
      }
      return std::exp(-squares / 2);
    };
    const auto definition = [&](const Vector& c) {
      const std::vector<Vector> draws = Perturbed(predicted_, 4, 0.5, multiplicative);
      double total = 0;
      for (const Vector& draw : draws) total += Regret(Best(Theta(draw)));
      double value = 0;
      for (const Vector& draw : draws) {
        const double regret = Regret(Best(Theta(draw)));
        const double baseline = (total - regret) / 3;
        value +=
            (baseline + (regret - baseline) * density(draw, c) / density(draw, predicted_)) / 4;
      }
      return value;
    };
    ExpectMatch("perturbed-optimizer", "draws: 4 noise: 0.5" + kind, definition, Compare::kValueToo,
                1e-4);
  }
}

TEST_P(LossTest, PerturbedOptimizerEstimatesTheExactGradient) {
  // One of variables 0 and 1 is chosen, always with variable 2. Their coefficients differ by 0.3
  // and by noise of variance 0.5^2 (2^2 + 1^2), and the wrong choice has a regret of 1.7.
  predicted_ = {0, 0, 0, 100 * sign_, -100 * sign_};
  truth_ = {1, 0, 0, 100 * sign_, -100 * sign_};
  const double spread = 0.5 * std::sqrt(5);
  const double slope =
      1.7 * std::exp(-std::pow(0.3 / spread, 2) / 2) / (spread * std::sqrt(2 * std::numbers::pi));
  Vector mean(5);
  for (seed_ = 0; seed_ < 20; ++seed_)
    mean = Mix(
        1, mean, 0.05,
        Evaluate("perturbed-optimizer", "draws: 1000 noise: 0.5 noise_kind: NOISE_KIND_ADDITIVE")
            .gradient);
  EXPECT_THAT(mean, Pointwise(DoubleNear(0.06), Vector{-2 * slope, slope, 0, 0, 0}));
}

TEST_P(LossTest, ImleAndAdaptiveImle) {
  for (const auto& [multiplicative, kind] : kNoiseKinds) {
    const auto mean_slope = [&](const Vector& c, double from, double to) {
      double mean = 0;
      for (const Vector& draw : Perturbed(c, 3, 0.5, multiplicative))
        mean += Slope(Theta(draw), from, to) / 3;
      return mean;
    };
    const std::string options = "draws: 3 noise: 0.5 step: 0.8" + kind;
    ExpectMatch(
        "imle", options + " two_sided: false",
        [&](const Vector& c) { return mean_slope(c, 0, 0.8); }, Compare::kGradientOnly);
    ExpectMatch(
        "imle", options + " two_sided: true",
        [&](const Vector& c) { return mean_slope(c, -0.8, 0.8); }, Compare::kGradientOnly);
    ExpectMatch(
        "adaptive-imle", options + " two_sided: false",
        [&](const Vector& c) {
          const Vector theta = Theta(predicted_);
          return mean_slope(c, 0,
                            0.8 * std::sqrt(Dot(theta, theta) / Dot(Theta(truth_), Theta(truth_))));
        },
        Compare::kGradientOnly);
  }
}

TEST_P(LossTest, RegularizedFenchelYoung) {
  ExpectMatch("regularized-fenchel-young", "regularization: 0.8 iterations: 100",
              [&](const Vector& c) {
                return Regularized(c, 0.8, TrueSolution()) -
                       Regularized(c, 0.8, RegularizedOptimum(c, 0.8));
              });
  EXPECT_LT(solves_, 20);
}

TEST_P(LossTest, RegularizedFrankWolfe) {
  ExpectMatch("regularized-frank-wolfe", "regularization: 0.8 iterations: 100",
              [&](const Vector& c) { return Regret(RegularizedOptimum(c, 0.8)); });
}

TEST_P(LossTest, Nce) {
  ExpectMatch("nce", "", [&](const Vector& c) {
    double mean = 0;
    for (const Vector& z : kPoints)
      mean += (Cost(Theta(c), TrueSolution()) - Cost(Theta(c), z)) / 6;
    return mean;
  });
}

TEST_P(LossTest, ContrastiveMap) {
  const auto lead = [&](const Vector& theta) { return Cost(theta, TrueSolution()) - Least(theta); };
  ExpectMatch("contrastive-map", "subtract_true_costs: false",
              [&](const Vector& c) { return lead(Theta(c)); });
  ExpectMatch("contrastive-map", "subtract_true_costs: true",
              [&](const Vector& c) { return lead(Mix(1, Theta(c), -1, Theta(truth_))); });
}

TEST_P(LossTest, RankPointwise) {
  ExpectMatch("rank-pointwise", "", [&](const Vector& c) {
    double mean = 0;
    for (const Vector& z : kPoints)
      mean += std::pow(Cost(Theta(c), z) - Cost(Theta(truth_), z), 2) / 6;
    return mean;
  });
}

TEST_P(LossTest, RankPairwise) {
  ExpectMatch("rank-pairwise", "margin: 0.5", [&](const Vector& c) {
    double mean = 0;
    for (const Vector& z : kPoints) {
      if (z == TrueSolution()) continue;
      mean +=
          std::max(0.0, 0.5 * kMeanScale + Cost(Theta(c), TrueSolution()) - Cost(Theta(c), z)) / 5;
    }
    return mean;
  });
}

TEST_P(LossTest, RankListwise) {
  const auto probability = [&](const Vector& costs, const Vector& point) {
    const auto weight = [&](const Vector& z) {
      return std::exp(-Cost(Theta(costs), z) / (0.5 * kMeanScale));
    };
    double total = 0;
    for (const Vector& z : kPoints) total += weight(z);
    return weight(point) / total;
  };
  ExpectMatch("rank-listwise", "temperature: 0.5", [&](const Vector& c) {
    double entropy = 0;
    for (const Vector& z : kPoints) entropy -= probability(truth_, z) * std::log(probability(c, z));
    return entropy;
  });
}

TEST_P(LossTest, ZeroCostsGiveFiniteResults) {
  for (int j = 0; j < 4; ++j) task_.mutable_milp()->set_objective(j, 0);
  for (const LossDefinition& loss : AllLosses()) {
    const bool is_noisy = loss.defaults.find("noise_kind") != std::string_view::npos;
    const LossOutput output =
        Evaluate(std::string(loss.name), is_noisy ? kNoiseKinds.at(true) : "");
    EXPECT_TRUE(std::isfinite(output.value + Dot(output.gradient, output.gradient))) << loss.name;
  }
}

TEST(MseTest, SkipsTheCostsThatASampleLacks) {
  const v1::Task task;
  const Vector predicted = {1, 9, 5};
  const Vector truth = {2, 0, 2};
  const std::unique_ptr<Loss> mse = *MakeLoss("mse");
  const LossOutput output = mse->Start({.task = task,
                                        .predicted_costs = predicted,
                                        .true_costs = truth,
                                        .absent = {false, true, false},
                                        .random = {0, Purpose::kLoss}})
                                .TakeOutput();
  EXPECT_EQ(output.value, 5);
  EXPECT_THAT(output.gradient, ElementsAre(-1, 0, 3));
}

TEST(AdaptiveImleTest, TheStepRisesWhileGradientsAreTooSparse) {
  const std::unique_ptr<Loss> loss =
      *MakeLoss("adaptive-imle", Parse<v1::LossOptions>("step: 0.5 target_nonzeros: 2"));
  const std::vector<LossOutput> sparse = {{0, {0, 0, 0}}, {0, {1, -1, 0}}};
  const std::vector<LossOutput> dense = {{0, {1, 1, 1}}};
  EXPECT_THAT(loss->NextState(loss->FirstState(), sparse),
              Pointwise(DoubleNear(1e-12), {0.501, 1.9}));
  EXPECT_THAT(loss->NextState(loss->FirstState(), dense),
              Pointwise(DoubleNear(1e-12), {0.499, 2.1}));
  EXPECT_GT(loss->NextState({0.001, 3}, dense)[0], 0);
}

TEST(MakeLossTest, RefusalsNameTheCause) {
  const auto make = [](const char* name, const char* options) {
    return MakeLoss(name, Parse<v1::LossOptions>(options));
  };
  EXPECT_THAT(MakeLoss("huber"), IsRefused("mse, spo-plus, perturbation-gradient"));
  EXPECT_THAT(make("imle", "draws: 0"), IsRefused("loss_options: draws is 0"));
  EXPECT_THAT(make("imle", "noise: nan"), IsRefused("noise is nan"));
  EXPECT_THAT(make("imle", "noise_kind: 7"), IsRefused("unknown noise_kind 7"));
  EXPECT_THAT(make("blackbox", "step: -1"), IsRefused("step is -1"));
  EXPECT_THAT(make("adaptive-imle", "target_nonzeros: 0"), IsRefused("target_nonzeros is 0"));
  EXPECT_THAT(make("regularized-frank-wolfe", "iterations: 1"), IsRefused("iterations is 1"));
  EXPECT_THAT(make("regularized-frank-wolfe", "regularization: 0"),
              IsRefused("regularization is 0"));
  EXPECT_THAT(make("rank-pairwise", "margin: inf"), IsRefused("margin is inf"));
  EXPECT_THAT(make("rank-listwise", "temperature: 0"), IsRefused("temperature is 0"));
  EXPECT_THAT(make("blackbox", "noise: 1"), IsRefused("blackbox has no option noise; it has step"));
  EXPECT_THAT(make("spo-plus", "two_sided: false"), IsRefused("it has none"));
}

TEST(MakeLossTest, EveryLossAcceptsItsOwnDefaults) {
  for (const LossDefinition& loss : AllLosses())
    EXPECT_THAT(MakeLoss(loss.name, (*MakeLoss(loss.name))->options()), IsOk()) << loss.name;
}

}  // namespace
}  // namespace solvent
