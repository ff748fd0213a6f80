#include "trainer/models/network.h"

#include <cmath>
#include <map>

#include "tests/support/cost_jobs.h"
#include "tests/support/spoil.h"
#include "trainer/models/adam.h"
#include "trainer/models/forecasters/fit.h"
#include "trainer/models/forecasters/forecaster.h"

namespace solvent {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::FloatNear;
using ::testing::Pointwise;
using Vector = std::vector<double>;

// The paper's equations 6 and 7 and the heads, one node at a time in double precision, from the
// parameters' names. It serves for rows that are upper bounds or equalities.
class ByHand {
 public:
  explicit ByHand(const v1::Network& model) : model_(model) {
    for (const v1::Parameter& p : model.parameters())
      parameters_[p.name()].assign(p.values().begin(), p.values().end());
  }

  double& Parameter(const std::string& name, int index) { return parameters_.at(name).at(index); }

  Vector Predict(const Dataset& data, const Case& where) const {
    const std::vector<Vector> embeddings =
        model_.has_gnn() ? Embed(where.task->milp()) : std::vector<Vector>();
    Vector costs;
    for (int k = 0; k < data.cost_count(); ++k) {
      const int head = model_.shared_head() ? 0 : k;
      const Vector inputs = HeadInputs(data.FeaturesOfCost(where.sample, k));
      const auto project = [&](const std::string& name, const Vector& vector) {
        return parameters_.contains(name)
                   ? Dot(Doubles(parameters_.at(name)).subspan(head * vector.size(), vector.size()),
                         vector)
                   : 0;
      };
      std::vector<Vector> priced;
      for (int j = 0; j < embeddings.size(); ++j) {
        ForEachEntry(where.task->task().cost_map().multipliers(), j, [&](int cost, double) {
          if (cost == k) priced.push_back(embeddings[j]);
        });
      }
      const Vector embedding = Mean(priced);
      const double output = (project("head.weight", inputs) + parameters_.at("head.bias")[head]) *
                                (1 + project("head.gain_weight", embedding)) +
                            project("head.embedding_weight", embedding);
      costs.push_back((model_.log_link() ? std::exp(output) : output) * model_.output_scales(k));
    }
    return costs;
  }

 private:
  Vector HeadInputs(Doubles features) const {
    Vector inputs;
    for (int f = 0; f < features.size(); ++f)
      inputs.push_back((features[f] - model_.feature_means(f)) / model_.feature_scales(f));
    for (int unit = 0; unit < model_.hidden_units(); ++unit) {
      double sum = parameters_.at("hidden.bias")[unit];
      for (int f = 0; f < features.size(); ++f)
        sum += inputs[f] * parameters_.at("hidden.weight")[f * model_.hidden_units() + unit];
      inputs.push_back(sum / (1 + std::exp(-sum)));
    }
    return inputs;
  }

  static Vector Relu(Vector values) {
    for (double& value : values) value = std::max(value, 0.0);
    return values;
  }

  Vector Mean(const std::vector<Vector>& vectors) const {
    Vector mean(model_.gnn().embedding_size());
    for (const Vector& vector : vectors) {
      for (int e = 0; e < mean.size(); ++e)
        mean[e] += vector[e] / static_cast<double>(vectors.size());
    }
    return mean;
  }

  Vector Linear(const std::string& name, const Vector& input) const {
    Vector output = parameters_.at("gnn." + name + ".bias");
    const Vector& weight = parameters_.at("gnn." + name + ".weight");
    for (int i = 0; i < weight.size(); ++i)
      output[i % output.size()] += weight[i] * input[i / output.size()];
    return output;
  }

  Vector Encode(const std::string& name, const Vector& input) const {
    return Linear(name + ".output", Relu(Linear(name + ".hidden", input)));
  }

  using Neighbours = std::vector<std::pair<int, double>>;

  void Pass(const std::string& layer, const std::string& side,
            const std::vector<Neighbours>& neighbours, const std::vector<Vector>& from,
            std::vector<Vector>& to) const {
    for (int node = 0; node < to.size(); ++node) {
      std::vector<Vector> messages;
      for (const auto& [other, coefficient] : neighbours[node]) {
        Vector sum = Encode(layer + ".edges", {coefficient});
        for (int e = 0; e < sum.size(); ++e) sum[e] += from[other][e];
        messages.push_back(Relu(sum));
      }
      const bool sums = model_.gnn().aggregation() == v1::AGGREGATION_SUM;
      for (const double value : Mean(messages))
        to[node].push_back(sums ? value * static_cast<double>(messages.size()) : value);
      to[node] = Linear(absl::StrCat(layer, ".merge_", side), to[node]);
      const double length = std::sqrt(Dot(to[node], to[node]));
      for (double& value : to[node]) value /= length;
    }
  }

  std::vector<Vector> Embed(const v1::Milp& milp) const {
    std::vector<Neighbours> of_row(RowCount(milp));
    std::vector<Neighbours> of_variable(VariableCount(milp));
    std::vector<Vector> rows;
    for (int row = 0; row < RowCount(milp); ++row) {
      ForEachEntry(milp.matrix(), row, [&](int j, double value) {
        of_row[row].emplace_back(j, value);
        of_variable[j].emplace_back(row, value);
      });
      rows.push_back(
          Encode("constraints", {static_cast<double>(of_row[row].size()), milp.row_upper(row)}));
    }
    std::vector<Vector> variables;
    variables.reserve(of_variable.size());
    for (const Neighbours& edges : of_variable)
      variables.push_back(Encode("variables", {static_cast<double>(edges.size())}));
    for (int layer = 0; layer < model_.gnn().layers(); ++layer) {
      if (layer > 0) std::ranges::transform(rows, rows.begin(), Relu);
      if (layer > 0) std::ranges::transform(variables, variables.begin(), Relu);
      Pass(std::to_string(layer), "constraints", of_row, variables, rows);
      Pass(std::to_string(layer), "variables", of_variable, rows, variables);
    }
    return variables;
  }

  const v1::Network& model_;
  std::map<std::string, Vector> parameters_;
};

class NetworkTest : public testing::TestWithParam<const char*> {
 protected:
  static CostJob SmallNetwork(const std::string& job) {
    v1::JobSpec spec = Load(job)->spec;
    spec.mutable_cost_prediction()->mutable_network()->set_embedding_size(4);
    return *Load(spec);
  }

  NetworkTest() {
    for (v1::Parameter& parameter : *model_.mutable_parameters()) {
      for (int i = 0; i < parameter.values_size() && parameter.name() == "head.gain_weight"; ++i)
        parameter.set_values(i, std::cos(static_cast<float>(i)) / 2);
    }
    for (const int task : {0, 1, 0}) {
      if (task == tasks_.size())
        tasks_.push_back(DrawTask(loaded_, KeyedRandom(task, Purpose::kTestTask)));
      cases_.push_back({static_cast<int>(cases_.size()), tasks_[task]});
    }
    for (int i = 0; i < 3 * loaded_.problem.data.cost_count(); ++i)
      direction_.push_back(std::sin(i + 1));
  }

  Vector PredictByHand(const ByHand& by_hand) const {
    Vector all;
    for (const Case& where : cases_)
      std::ranges::copy(by_hand.Predict(loaded_.problem.data, where), std::back_inserter(all));
    return all;
  }

  std::pair<Vector, std::vector<float>> Step(Device device) const {
    const auto network = MakeNetwork(model_, device);
    const DifferentiableModel::Pass pass = network->Forward(
        DeviceVector(FlattenParameters(model_.parameters()), device), loaded_.problem.data, cases_);
    return {pass.predictions.costs, pass.backward(direction_).ToHost()};
  }

  const CostJob loaded_ = SmallNetwork(GetParam());
  v1::Network model_ = InitialModel(loaded_).network_alone().network();
  std::vector<TaskPtr> tasks_;
  std::vector<Case> cases_;
  Vector direction_;
};

INSTANTIATE_TEST_SUITE_P(
    Architectures, NetworkTest,
    testing::Values(
        "knapsack { items: 3 }", "knapsack { items: 3 } network { heads: HEADS_SHARED }",
        "knapsack { items: 3 } synthetic { features_per_cost: true }",
        "knapsack { items: 3 } synthetic { features_per_cost: true } network { heads: "
        "HEADS_PER_COST }",
        "knapsack { items: 3 vary_weights: true } network { aggregation: AGGREGATION_SUM "
        "gnn_layers: 3 }",
        "knapsack { items: 3 vary_weights: true }", "knapsack { items: 5 task_items: 2 }",
        "knapsack { items: 3 } network { hidden_units: 2 link: LINK_LOG }",
        "knapsack { items: 3 vary_weights: true } network { hidden_units: 2 "
        "conditioning: CONDITIONING_FILM }",
        "knapsack { items: 3 vary_weights: true } network { heads: HEADS_SHARED "
        "conditioning: CONDITIONING_FILM }",
        "knapsack { items: 4 task_items: 2 } synthetic { features_per_cost: true } "
        "network { hidden_units: 3 link: LINK_LOG conditioning: CONDITIONING_FILM }",
        "lattice { rows: 2 columns: 3 vary_end_points: true }",
        "facility_location { facilities: 2 customers: 2 task_demands { mean: 2 stddev: "
        "1 } } recipe: RECIPE_PAPER",
        R"(knapsack { items: 2 vary_weights: true }
                       table { name: "long" text: "sample,variable,x,y,cost\n1,item0,1,2,3\n1,item1,0,1,1\n"
                               "2,item0,2,2,1\n2,item1,5,1,2\n3,item0,0,0,1\n3,item1,4,2,7\n" })"),
    [](const auto& test) {
      const std::string_view job = test.param;
      return NameFromText(job.substr(0, job.find("text:")));
    });

TEST_P(NetworkTest, ABatchedPassMatchesTheEquations) {
  EXPECT_THAT(Step(Device::kCpu).first, Pointwise(DoubleNear(1e-5), PredictByHand(ByHand(model_))));
}

TEST_P(NetworkTest, TheGradientMatchesFiniteDifferences) {
  ByHand by_hand(model_);
  const double before = Dot(direction_, PredictByHand(by_hand));
  std::vector<float> expected;
  for (const v1::Parameter& parameter : model_.parameters()) {
    for (int i = 0; i < parameter.values_size(); ++i) {
      by_hand.Parameter(parameter.name(), i) += 1e-7;
      expected.push_back(
          static_cast<float>((Dot(direction_, PredictByHand(by_hand)) - before) / 1e-7));
      by_hand.Parameter(parameter.name(), i) = parameter.values(i);
    }
  }
  EXPECT_THAT(Step(Device::kCpu).second, Pointwise(FloatNear(1e-4), expected));
}

TEST_P(NetworkTest, ACudaStepMatchesTheCpus) {
  if (!ChooseDevice("cuda").ok()) GTEST_SKIP() << "there is no GPU";
  EXPECT_THAT(Step(Device::kCuda).first, Pointwise(DoubleNear(1e-4), Step(Device::kCpu).first));
  EXPECT_THAT(Step(Device::kCuda).second, Pointwise(FloatNear(1e-4), Step(Device::kCpu).second));
}

TEST(AdamTest, TwoStepsByHand) {
  const auto vector = [](float a, float b) { return DeviceVector({{a, b}}, Device::kCpu); };
  Adam adam{vector(0.1, 0.01), vector(0, 0), vector(0, 0)};
  const DeviceVector first = adam.Update(vector(1, 1), vector(2, -3), 1, 1);
  EXPECT_THAT(first.ToHost(), Pointwise(FloatNear(1e-6), {0.9, 1.01}));
  // m = 0.28 / 0.19 and v = 0.004996 / 0.001999, so the step is 0.05 * 0.932179.
  EXPECT_THAT(adam.Update(first, vector(1, -3), 2, 0.5).ToHost(),
              Pointwise(FloatNear(1e-6), {0.853391, 1.015}));
}

// Its weights are floats, like those of every forecaster.
Vector ByLeastSquares(const Dataset& data, int sample, bool logarithm = false) {
  return MakeForecaster(*FitLeastSquares(data, logarithm))->Predict(data, {{Case{sample}}}).costs;
}

TEST(LeastSquaresTest, RecoversExactModelsDespiteConstantAndRepeatedFeatures) {
  Dataset data{.feature_names = {"x", "again", "constant"},
               .cost_names = {"line", "curve"},
               .train = {0, 1, 2, 3}};
  for (const double x : {0.0, 1.0, 2.0, 4.0, 10.0}) {
    data.features.insert(data.features.end(), {x, x, 0.1});
    data.costs.insert(data.costs.end(), {3 * x + 1, std::exp(x / 2)});
  }
  EXPECT_NEAR(ByLeastSquares(data, 4)[0], 31, 1e-4);
  EXPECT_NEAR(ByLeastSquares(data, 4, /*logarithm=*/true)[1], std::exp(5), 1e-3);
  EXPECT_TRUE(AllTrainingCostsArePositive(data));
  data.costs[0] = 0;
  EXPECT_FALSE(AllTrainingCostsArePositive(data));
}

TEST(LeastSquaresTest, ALongTablesCostsArePooledOnlyIfSomeAreAbsent) {
  // Both costs are 2x + 1, but each alone has a single value of x.
  Dataset data{.feature_names = {"x"},
               .cost_names = {"a", "b"},
               .features_per_cost = true,
               .features = {1, 3, 1, 0, 5, 6},
               .costs = {3, 7, 3, 0, 0, 0},
               .absent = {false, false, false, true, false, false},
               .train = {0, 1}};
  EXPECT_THAT(ByLeastSquares(data, 2), Pointwise(DoubleNear(1e-5), {11, 13}));
  EXPECT_TRUE(AllTrainingCostsArePositive(data));
  // Now they are 2x + 1 and 10 - x.
  data.absent.clear();
  data.features = {1, 3, 2, 0, 5, 6};
  data.costs = {3, 7, 5, 10, 0, 0};
  EXPECT_THAT(ByLeastSquares(data, 2), Pointwise(DoubleNear(1e-5), {11, 4}));
}

TEST(LeastSquaresTest, AWideTablesAbsentCostsHaveNoSay) {
  // The costs are 2^x and 4^x, and the middle sample lacks the second.
  const Dataset data{.feature_names = {"x"},
                     .cost_names = {"a", "b"},
                     .features = {0, 1, 2},
                     .costs = {1, 1, 2, 0, 4, 16},
                     .absent = {false, false, false, true, false, false},
                     .train = {0, 1, 2}};
  EXPECT_THAT(ByLeastSquares(data, 1, /*logarithm=*/true)[0], DoubleNear(2, 1e-5));
  EXPECT_NEAR(ByLeastSquares(data, 2, /*logarithm=*/true)[1], 16, 1e-4);
}

TEST(InitialModelTest, ANewGnnLeavesThePredictionsAlone) {
  const CostJob loaded = *Load("knapsack { items: 3 } network { conditioning: CONDITIONING_FILM }");
  ModelSettings settings = loaded.settings.model;
  settings.sees_task = false;
  const v1::StoredModel blind = InitialModel(settings, loaded.problem);
  settings.sees_task = true;
  const v1::StoredModel grown = InitialModel(settings, loaded.problem, &blind);
  ASSERT_TRUE(PartsOf(grown).network->has_gnn());
  const auto predict = [&](const v1::StoredModel& model) {
    const Case where{7, loaded.problem.tasks->base()};
    return MakeDifferentiableModel(model, Device::kCpu)
        ->Predict(loaded.problem.data, {&where, 1})
        .costs;
  };
  EXPECT_THAT(predict(grown), Pointwise(DoubleNear(1e-5), predict(blind)));
}

TEST(StoredModelTest, AModelOfFormat1OpensWhole) {
  const absl::StatusOr<v1::StoredModel> model =
      ParseStoredModel(ReadFile("fixtures/state-1/jobs/f929323a93eb/model.pb").value_or(""));
  ASSERT_THAT(model, IsOk());
  EXPECT_THAT(model->inputs().feature_names(), ElementsAre("x", "y"));
  EXPECT_THAT(model->inputs().cost_names(), ElementsAre("a", "b"));
  EXPECT_EQ(PartsOf(*model).network->gnn().embedding_size(), 2);
}

TEST(StoredModelTest, ANewerVersionIsRefused) {
  v1::StoredModel model = InitialModel(*Load("knapsack {}"));
  model.set_format_version(kModelFormatVersion + 1);
  EXPECT_THAT(ParseStoredModel(model.SerializeAsString()), IsRefused("from a newer Solvent"));
}

TEST(StoredModelTest, ASpoiledModelIsRefusedOrCanPredict) {
  const CostJob loaded =
      *Load("knapsack { items: 3 vary_weights: true } network { embedding_size: 2 gnn_layers: 1 }");
  int refused = 0;
  for (int seed = 0; seed < 2000; ++seed) {
    KeyedRandom random(seed, Purpose::kSample);
    v1::StoredModel spoiled = InitialModel(loaded);
    if (seed % 2 == 0) SpoilOneField(spoiled, random);
    const std::string bytes = spoiled.SerializeAsString();
    const absl::StatusOr<v1::StoredModel> model =
        ParseStoredModel(seed % 2 == 0 ? bytes : SpoilOneByte(bytes, random));
    refused += model.ok() ? 0 : 1;
    if (!model.ok() || model->inputs().features_per_cost() || !model->inputs().has_base_task())
      continue;
    const Predictions predictions =
        MakeDifferentiableModel(*model, Device::kCpu)
            ->Predict(loaded.problem.data, {{Case{0, Share(model->inputs().base_task())}}});
    ASSERT_EQ(predictions.costs.size(), 3) << seed;
  }
  EXPECT_GT(refused, 500);
}

}  // namespace
}  // namespace solvent
