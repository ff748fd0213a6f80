#include <cmath>
#include <set>

#include "absl/strings/str_format.h"
#include "tests/support/cost_jobs.h"
#include "tests/support/programs.h"
#include "tests/support/spoil.h"
#include "trainer/evaluation/regret.h"
#include "trainer/jobs/database.h"
#include "trainer/jobs/stored_optima.h"
#include "trainer/kinds/cost/advice.h"
#include "trainer/solving/known_solutions.h"
#include "trainer/solving/solve_strategy.h"

namespace solvent {
namespace {

using ::testing::ElementsAre;

constexpr const char* kSmallData =
    " synthetic { train_samples: 70 validation_samples: 10 test_samples: 10 } evaluation { "
    "test_tasks: 2 } ";

std::string WeightsOf(const std::string& job, int threads = 2) {
  const absl::StatusOr<FinishedJob> trained = RunLocally(*Load(job), threads);
  EXPECT_THAT(trained, IsOk()) << job;
  return trained.ok() ? trained->result.weights_sha256() : "";
}

// A job on one LP file, with a wide table of a feature x and the costs a and b. The costs follow
// exactly from x, so it is declared to be a feature.
std::string UserJob(const std::string& lp, double (*a)(double), double (*b)(double),
                    double test_factor = 1) {
  std::string table = "x,a,b\\n";
  for (int i = 0; i < 100; ++i) {
    const double x = std::sin(i);
    absl::StrAppendFormat(&table, "%.17g,%.17g,%.17g\\n", x, a(x) * (i >= 80 ? test_factor : 1),
                          b(x));
  }
  return absl::StrCat("models { files { name: 'm.lp' text: '", lp,
                      "' } } table { name: 't.csv' text: '", table,
                      "' } table_options { feature_columns: 'x' }");
}

constexpr const char* kPickOne = "min\\n a + b\\nst\\n one: a + b = 1\\nend";

TEST(TrainingTest, EveryChoiceChangesTheWeightsAndThreadsDoNot) {
  std::set<std::string> weights;
  const std::vector<std::string> choices = {
      "method: METHOD_MSE training {",
      "method: METHOD_SPO training {",
      "method: METHOD_IMPLICIT training {",
      "training {",
      "loss: 'mse' training {",
      "recipe: RECIPE_PAPER training {",
      "training { staleness: 2",
      "training { solve_ratio: 0.3",
      "training { solves { relax: true }",
      "training { batch_size: 8",
      "network { hidden_units: 3 } training {",
      "network { link: LINK_LOG } training {",
      "network { conditioning: CONDITIONING_FILM } training {",
      "network { graph_features: GRAPH_FEATURES_INVARIANT } training {",
      "network { heads: HEADS_SHARED } training {"};
  for (const std::string& choice : choices) {
    const std::string job = absl::StrCat("knapsack { items: 12 vary_weights: true }", kSmallData,
                                         choice, " epochs: 3 }");
    const std::string one_thread = *weights.insert(WeightsOf(job, 1)).first;
    EXPECT_EQ(WeightsOf(job, 5), one_thread) << choice;
  }
  EXPECT_EQ(weights.size(), choices.size());
}

TEST(TrainingTest, ValidationAndTestCostsDoNotReachTheWeights) {
  const auto job = [](double factor) {
    return UserJob(
               kPickOne, [](double x) { return 2 + x; }, [](double) { return 2.0; }, factor) +
           "training { epochs: 3 }";
  };
  EXPECT_EQ(WeightsOf(job(1)), WeightsOf(job(-7)));
}

TEST(TrainingTest, LearnsAtAnyScaleOfCosts) {
  for (const char* method : {"METHOD_MSE", "METHOD_SPO"}) {
    for (const std::string& data :
         {UserJob(
              kPickOne, [](double x) { return 1e-9 * (2 + x); }, [](double) { return 2e-9; }),
          UserJob(
              kPickOne, [](double x) { return 1e12 * (2 + x); }, [](double) { return 2e12; })}) {
      const auto trained =
          RunLocally(*Load(absl::StrCat(data, "training { epochs: 300 } method: ", method)));
      EXPECT_LT(trained->result.regrets().base_regret(), 0.005) << method;
    }
  }
}

TEST(TrainingTest, UnboundedSurrogatesAreBoxedAndCounted) {
  const std::string cover = "min\\n a + b\\nst\\n need: a + b >= 1\\nend";
  const auto trained =
      RunLocally(*Load(UserJob(cover, [](double x) { return 2 + x; }, [](double) { return 2.0; })));
  ASSERT_THAT(trained, IsOk());
  EXPECT_GT(trained->result.solves().unbounded_in_training(), 0);
  EXPECT_LT(trained->result.regrets().base_regret(), 0.01);
  EXPECT_THAT(RunLocally(*Load(UserJob(
                  cover, [](double x) { return 0.999 + x; }, [](double) { return 2.0; }))),
              IsRefused("m.lp is unbounded under the true costs of t.csv line 13"));
}

TEST(TrainingTest, TheBoxMovesOnlyInfiniteBounds) {
  v1::Milp milp;
  AddVariable(0, kInfinity, false, 0, milp);
  AddVariable(-kInfinity, 100, false, 0, milp);
  const TaskPtr boxed = BoxAround(TaskOf(milp), {{1, -3}});
  EXPECT_THAT(boxed->milp().variable_lower(), ElementsAre(0, -6));
  EXPECT_THAT(boxed->milp().variable_upper(), ElementsAre(4, 100));
}

TEST(TrainingTest, AFixedTasksOptimaAreSolvedOnce) {
  const auto trained =
      RunLocally(*Load(absl::StrCat("knapsack {}", kSmallData, "training { epochs: 5 }")));
  // Training and validation: an optimum and five epochs. Test: an optimum and six predictors.
  EXPECT_EQ(trained->result.solves().solved(), kProbedCases + (70 + 10) * 6 + 10 * 7);
  EXPECT_FALSE(trained->result.regrets().has_generalization_regret());
}

TEST(TrainingTest, LimitedSolvesAreUsedCountedAndGiveAnInterval) {
  const auto trained =
      RunLocally(*Load("knapsack {} training { epochs: 2 solves { node_limit: 2 } } evaluation { "
                       "solves { relative_gap: 0.05 } }"));
  EXPECT_GT(trained->result.solves().hit_node_limit(), 0);
  EXPECT_EQ(trained->result.solves().hit_time_limit(), 0);
  const v1::Regrets& loose = trained->result.regrets();
  EXPECT_LE(loose.base_regret_interval().low(), loose.base_regret());
  EXPECT_GT(loose.base_regret_interval().high(), loose.base_regret());
}

TEST(TrainingTest, OptimaThatAnotherSolverVersionStoredArePurged) {
  const TemporaryDirectory folder = *TemporaryDirectory::Create();
  const Path path = folder.path() / "optima.db";
  const v1::SolveResult answer = Parse<v1::SolveResult>("objective: 7");
  (*OpenOptimumStore(path, 1 << 20))->Keep({{"key", &answer}});
  EXPECT_TRUE((*OpenOptimumStore(path, 1 << 20))->Find("key").has_value());
  // As the first release left it.
  ASSERT_THAT(Database::Open(path, 1, "")->Execute("PRAGMA application_id = 0"), IsOk());
  EXPECT_FALSE((*OpenOptimumStore(path, 1 << 20))->Find("key").has_value());
}

TEST(TrainingTest, ALaterJobReusesStoredOptimaAndGetsTheSameWeights) {
  const TemporaryDirectory folder = *TemporaryDirectory::Create();
  const auto store = *OpenOptimumStore(folder.path() / "optima.db", 1 << 30);
  const CostJob loaded = *Load(
      "lot_sizing { products: 5 periods: 8 } synthetic { train_samples: 2 validation_samples: 0 "
      "test_samples: 1 }"
      "training { epochs: 1 solves { relative_gap: 0.001 } } evaluation { solves { relative_gap: "
      "0.05 } }");
  JobObserver silent;
  const auto first = RunLocally(loaded, {.observer = silent, .stored_optima = store.get()});
  const auto second = RunLocally(loaded, {.observer = silent, .stored_optima = store.get()});
  EXPECT_EQ(first->result.solves().from_stored_optima(), 0);
  EXPECT_GE(second->result.solves().from_stored_optima(), 2);
  EXPECT_EQ(second->result.weights_sha256(), first->result.weights_sha256());
}

TEST(KnownSolutionsTest, OnlyFeasibleOnesStandIn) {
  KnownSolutions known;
  for (const std::vector<double>& solution :
       {std::vector<double>{1, 1, 1}, {1, 0, 0}, {1, 1}, {1, 0.5, 0}, {1, 0, 0}}) {
    known.Add(solution);
  }
  EXPECT_EQ(known.All().size(), 4);
  const std::vector<double> fallback = {0, 1, 1};
  EXPECT_THAT(known.Best(TinyKnapsack(), {{9, 1, 1}}, fallback, /*relax=*/false),
              ElementsAre(1, 0, 0));
  EXPECT_THAT(known.Best(TinyKnapsack(), {{9, 1, 1}}, fallback, /*relax=*/true),
              ElementsAre(1, 0.5, 0));
  EXPECT_THAT(known.Best(TinyKnapsack(), {{1, 1, 1}}, fallback, /*relax=*/false),
              ElementsAre(0, 1, 1));
}

TEST(MeanRegretTest, IsAMeanOfRatiosThatLeavesOutZeroOptima) {
  MeanRegret regret;
  const auto optimum = [](const char* text) { return Parse<v1::SolveResult>(text); };
  regret.Add(RegretOf(TinyKnapsack(), {{10, 7, 4}},
                      optimum("values: [0, 1, 1] objective: 11 bound: 11"), {{1, 0, 0}}));
  regret.Add(RegretOf(TinyKnapsack(), {{-1, -1, -1}}, optimum("values: [0, 0, 0]"), {{1, 0, 0}}));
  EXPECT_EQ(regret.zero_optima(), 1);
  EXPECT_EQ(regret.interval(), std::nullopt);
  // Minimizing, with a negative optimum that lies between -5 and -4.
  regret.Add(RegretOf(v1::Milp(), {{-4, -3}}, optimum("values: [1, 0] objective: -4 bound: -5"),
                      {{0, 1}}));
  EXPECT_DOUBLE_EQ(regret.absolute_mean(), (1 + 1 + 1) / 3.0);
  EXPECT_DOUBLE_EQ(regret.mean().value_or(0), (1.0 / 11 + 1.0 / 4) / 2);
  EXPECT_DOUBLE_EQ(regret.interval().value_or(v1::Interval()).high(), (1.0 / 11 + 2.0 / 5) / 2);
}

TEST(MeanRegretTest, RoundingCannotHideAZeroOptimum) {
  const auto relative = [](const std::vector<double>& costs, const std::vector<double>& point) {
    v1::SolveResult optimum;
    optimum.mutable_values()->Assign(point.begin(), point.end());
    optimum.set_objective(Dot(costs, point));
    optimum.set_bound(optimum.objective());
    return RegretOf(v1::Milp(), costs, optimum, {{5, 5}}).relative;
  };
  EXPECT_EQ(relative({10, 3}, {2e-16, 0}), std::nullopt);
  EXPECT_EQ(relative({0.3, -0.1}, {1, 3}), std::nullopt);
  // Neither small costs nor a huge penalty on a rounding error make an optimum zero.
  EXPECT_NE(relative({1e-12, 1e-12}, {1, 0}), std::nullopt);
  EXPECT_NE(relative({2, 1e12}, {1, 2e-16}), std::nullopt);
}

TEST(MeanRegretTest, TotalsCountZeroOptimaAndLeaveOutFailures) {
  MeanRegret regret;
  regret.Add({.objective = 8, .optimum = 10, .absolute = 2, .relative = 0.2});
  EXPECT_FALSE(regret.optima_near_zero());
  regret.Add({.objective = -3, .optimum = 0, .absolute = 3});
  regret.Add({.failed = true});
  EXPECT_EQ(regret.mean_objective(), 2.5);
  EXPECT_EQ(regret.mean_optimum(), 5);
  EXPECT_EQ(regret.total(), 0.5);
  EXPECT_EQ(regret.failures(), 1);
  EXPECT_TRUE(regret.optima_near_zero());
}

TEST(RecipeTest, ExpectedWorkersRaiseStalenessAndThenTheBatch) {
  const auto chosen = [](const std::string& training) {
    const CostJob loaded =
        *Load("knapsack {} synthetic { train_samples: 9000 } training {" + training + "}");
    EXPECT_EQ(Load(loaded.spec)->spec.SerializeAsString(), loaded.spec.SerializeAsString());
    return std::pair(loaded.settings.training.loop.batch_size,
                     loaded.settings.training.loop.staleness);
  };
  EXPECT_EQ(chosen(""), std::pair(32, 0));
  EXPECT_EQ(chosen("expected_workers: 8"), std::pair(32, 0));
  EXPECT_EQ(chosen("expected_workers: 200"), std::pair(32, 24));
  EXPECT_EQ(chosen("expected_workers: 200 staleness: 1"), std::pair(400, 1));
  EXPECT_EQ(chosen("expected_workers: 200 batch_size: 100"), std::pair(100, 7));
  EXPECT_EQ(chosen("expected_workers: 1300"), std::pair(80, 64));
  const CostJob job = *Load("knapsack {}");
  EXPECT_THAT(NoteOversizedPool(job.settings.training, 32).AsNotes(), ElementsAre());
  EXPECT_THAT(NoteOversizedPool(job.settings.training, 200).AsNotes(),
              ElementsAre(testing::HasSubstr("`expected_workers` 200")));
}

TEST(CostJobTest, RefusalsNameTheField) {
  EXPECT_THAT(Load(""), IsRefused("names no problem"));
  EXPECT_THAT(Load("knapsack { items: 0 }"), IsRefused("knapsack: items is 0"));
  EXPECT_THAT(Load("knapsack { weights { stddev: nan } }"), IsRefused("weights.stddev is nan"));
  EXPECT_THAT(Load("grid {} training { epochs: 0 }"), IsRefused("training: epochs is 0"));
  EXPECT_THAT(Load("grid {} evaluation { solves { relax: true } }"),
              IsRefused("evaluation: solves.relax"));
  EXPECT_THAT(Load("grid {} table { path: 'prices.csv' }"), IsRefused("opens no path"));
  EXPECT_THAT(Load("grid {} table { name: 't' upload_id: '../jobs.db' }"),
              IsRefused("there is no upload"));
  EXPECT_THAT(Load("knapsack { items: 2 } table { name: 't' text: 'x,item0\\n1,1\\n2,2' }"),
              IsRefused("lacks the costs item1"));
}

TEST(CostJobTest, ASpoiledSpecIsRefusedOrRunsToAStatus) {
  const std::vector<std::string> problems = {
      "knapsack { items: 6 task_items: 3 }", "lattice { rows: 2 columns: 2 vary_end_points: true }",
      "facility_location { facilities: 2 customers: 2 task_demands { mean: 2 } }",
      "lot_sizing { products: 1 periods: 2 }"};
  int refused = 0;
  int trained = 0;
  for (int seed = 0; seed < 600; ++seed) {
    KeyedRandom random(seed, Purpose::kSample);
    v1::JobSpec spec =
        Load(problems[seed % 4] +
             "synthetic { train_samples: 4 validation_samples: 1 test_samples: 1 }"
             "evaluation { test_tasks: 1 solves {} } training { epochs: 1 solves {} }")
            ->spec;
    if (seed % 3 == 0) spec.mutable_cost_prediction()->set_recipe(v1::RECIPE_AUTO);
    SpoilOneField(spec, random);
    const absl::StatusOr<CostJob> loaded = Load(spec, {.max_nonzeros = 100});
    if (!loaded.ok()) {
      ASSERT_THAT(loaded, IsRefused("")) << seed;
      ++refused;
    } else if (loaded->problem.data.sample_count() * loaded->settings.training.loop.epochs < 50) {
      trained += RunLocally(*loaded).ok() ? 1 : 0;
    }
  }
  EXPECT_GT(refused, 150);
  EXPECT_GT(trained, 150);
}

}  // namespace
}  // namespace solvent
