// Jobs whose solves are expensive: warm starts, the choice of strategy, races and the time limit.
#include <algorithm>
#include <cmath>
#include <stop_token>
#include <string>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "tests/support/cost_jobs.h"
#include "trainer/evaluation/plans.h"
#include "trainer/kinds/cost/job_size.h"
#include "trainer/kinds/cost/test_plan.h"
#include "trainer/selection/race.h"
#include "trainer/solving/warm_starts.h"
#include "trainer/training/checkpoint.h"
#include "trainer/training/stage_tracker.h"

namespace solvent {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

v1::SolveResult WithBasis(const std::string& basis) {
  v1::SolveResult result;
  result.set_basis(basis);
  result.add_values(1);
  return result;
}

TEST(WarmStartsTest, AStepSeesOnlyStepsThatWereSureToHaveEnded) {
  WarmStarts starts(/*staleness=*/2, /*steps_per_epoch=*/1);
  for (int step = 0; step <= 5; ++step)
    starts.Add(7, step, WithBasis(absl::StrCat(step)), /*keep_point=*/false);
  // After six steps, a resumed job launches steps 6 to 8 at once.
  WarmStarts::Stored stored;
  starts.Save(stored);
  EXPECT_EQ(stored.size(), 3);
  WarmStarts resumed(2, 1);
  resumed.Restore(stored);
  for (const int step : {6, 7, 8})
    EXPECT_EQ(resumed.Find(7, step)->basis(), absl::StrCat(step - 3));
  EXPECT_THAT(resumed.Find(7, 8)->incumbent(), testing::IsEmpty());
  EXPECT_EQ(resumed.Find(8, 8), nullptr);
}

TEST(WarmStartsTest, TheMemoryIsBoundedAndEarlierSamplesKeepTheirs) {
  WarmStarts starts(/*staleness=*/0, /*steps_per_epoch=*/1);
  const v1::SolveResult megabyte = WithBasis(std::string(1 << 20, 'x'));
  for (int sample = 0; sample < 100; ++sample) starts.Add(sample, 0, megabyte, true);
  starts.Add(0, 1, WithBasis("new"), true);
  WarmStarts::Stored stored;
  starts.Save(stored);
  EXPECT_EQ(stored.size(), 31);
  EXPECT_EQ(starts.Find(0, 2)->basis(), "new");
  EXPECT_EQ(starts.Find(99, 2), nullptr);
}

// Too large for a tableau, so that solves return a basis.
std::string FacilityJob(const std::string& training) {
  return absl::StrCat(
      "facility_location { facilities: 12 customers: 40 } synthetic { train_samples: 12 "
      "validation_samples: 3 test_samples: 2 } training { batch_size: 4 epochs: 5 ",
      training, "}");
}

// Its search takes several times as long as its relaxation. It has two kinds of head, and so four
// candidates to fine-tune.
std::string HardJob(const std::string& training = "") {
  return absl::StrCat(
      "recipe: RECIPE_AUTO lot_sizing { products: 4 periods: 8 } synthetic { "
      "features_per_cost: true train_samples: 16 validation_samples: 4 test_samples: 3 } "
      "network { hidden_units: 0 } training { batch_size: 8 ",
      absl::StrContains(training, "epochs") ? "" : "epochs: 8 ", training, "}");
}

TEST(ProgressTest, NoJobCountsMoreStepsThanItHas) {
  struct Watcher : JobObserver {
    void OnStep(std::int64_t steps_done, std::int64_t steps) override {
      most_beyond = std::max(most_beyond, steps_done - steps);
    }
    std::int64_t most_beyond = -1;
  } watcher;
  // The network that is kept goes on for an epoch with more samples than it first had.
  const absl::StatusOr<CostJob> loaded = Load(
      "recipe: RECIPE_AUTO method: METHOD_SPO knapsack { items: 5 } synthetic { train_samples: 80 "
      "validation_samples: 10 test_samples: 2 } training { batch_size: 4 epochs: 1 }");
  ASSERT_THAT(loaded, IsOk());
  ASSERT_THAT(RunLocally(*loaded, {.observer = watcher}), IsOk());
  EXPECT_EQ(watcher.most_beyond, 0);
}

class StopEveryFewSteps : public JobObserver {
 public:
  absl::StatusOr<FinishedJob> Finish(const CostJob& loaded, const Path& folder, int steps) {
    absl::StatusOr<FinishedJob> trained = absl::CancelledError("");
    for (; absl::IsCancelled(trained.status()); ++starts_) {
      last_step_ += steps;
      source_ = {};
      trained =
          RunLocally(loaded, {.observer = *this, .stop = source_.get_token(), .directory = folder});
      const auto checkpoint = LatestCheckpoint(folder);
      most_starts_ = std::max(most_starts_, checkpoint.training_starts_size());
    }
    return trained;
  }
  void OnStep(std::int64_t steps_done, std::int64_t) override {
    if (steps_done >= last_step_) source_.request_stop();
  }
  int starts() const { return starts_; }
  int most_warm_starts() const { return most_starts_; }

 private:
  static v1::Checkpoint LatestCheckpoint(const Path& folder) {
    v1::Checkpoint checkpoint;
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
      if (entry.path().filename().string().starts_with("checkpoint-"))
        LoadSideFile(entry.path(), checkpoint);
    }
    return checkpoint;
  }

  std::int64_t last_step_ = 0;
  std::stop_source source_;
  int starts_ = 0;
  int most_starts_ = 0;
};

TEST(ExpensiveSolvesTest, WarmStartsGiveTheSameWeightsOnAnyThreadsAndAfterAnyStop) {
  for (const char* training : {"", "staleness: 4", "staleness: 1 solves { relax: true }"}) {
    const CostJob loaded = *Load(FacilityJob(training));
    const std::string alone = RunLocally(loaded, 1)->result.weights_sha256();
    EXPECT_EQ(RunLocally(loaded, 4)->result.weights_sha256(), alone) << training;
    const TemporaryDirectory folder = *TemporaryDirectory::Create();
    StopEveryFewSteps stopper;
    EXPECT_EQ(stopper.Finish(loaded, folder.path(), 2)->result.weights_sha256(), alone) << training;
    EXPECT_GT(stopper.starts(), 5);
    EXPECT_GE(stopper.most_warm_starts(), 12);
  }
}

TEST(ExpensiveSolvesTest, AutoTrainsOnTheRelaxationAndTestsByRealDecisions) {
  const CostJob loaded = *Load(HardJob());
  const v1::JobResult result = RunLocally(loaded)->result;
  EXPECT_TRUE(result.strategy().relaxed());
  EXPECT_THAT(result.strategy().summary(), HasSubstr("on the relaxation"));
  int dropped = 0;
  for (const v1::Candidate& candidate : result.candidates()) {
    dropped += candidate.dropped_after_epoch() == 5 ? 1 : 0;
    EXPECT_TRUE(candidate.has_relaxed_validation_regret()) << candidate.name();
    if (candidate.chosen() && candidate.decision_focused()) {
      EXPECT_TRUE(candidate.has_validation_absolute_regret());
    }
  }
  EXPECT_EQ(dropped, 2);

  // The test is on integer decisions: its optima are those of a job that never relaxes.
  const v1::JobResult never =
      RunLocally(*Load(HardJob("epochs: 1 solves { relax: false }")))->result;
  EXPECT_TRUE(never.strategy().dear());
  EXPECT_FALSE(never.strategy().relaxed());
  EXPECT_NEAR(result.regrets().mean_optimum(), never.regrets().mean_optimum(), 1e-6);

  const TemporaryDirectory folder = *TemporaryDirectory::Create();
  StopEveryFewSteps stopper;
  EXPECT_EQ(stopper.Finish(loaded, folder.path(), 5)->result.weights_sha256(),
            result.weights_sha256());
  EXPECT_GT(stopper.starts(), 5);
}

TEST(ExpensiveSolvesTest, ALongTestRanksTheBaselinesOnTheRelaxationAndSolvesTheBestExactly) {
  const CostJob loaded = *Load(HardJob());
  const auto strategy = [](int work) {
    return Parse<v1::SolveStrategy>(absl::StrCat("relaxed_work: 10000 work: ", work));
  };
  EXPECT_FALSE(TestSettings(loaded.problem, loaded.settings, strategy(100'000)).screening);
  const v1::StoredModel model = RunLocally(loaded)->model;
  const auto test = [&](const EvaluationSettings& settings) {
    Metrics metrics;
    const auto pool = *SolverPool::Create({}, metrics);
    PoolLane lane(*pool, "test", {});
    JobSolves solves(lane);
    return Evaluate(loaded.problem, settings, {{&model}}, Device::kCpu, solves)->result;
  };
  const v1::JobResult full = test(loaded.settings.evaluation);
  const v1::JobResult screened =
      test(TestSettings(loaded.problem, loaded.settings, strategy(1'000'000)));
  EXPECT_EQ(screened.regrets().SerializeAsString(), full.regrets().SerializeAsString());
  ASSERT_EQ(screened.comparisons_size(), 1);
  ASSERT_EQ(screened.relaxed_regrets_size(), 1 + full.comparisons_size());
  const v1::RelaxedRegret best = *std::ranges::min_element(screened.relaxed_regrets().begin() + 1,
                                                           screened.relaxed_regrets().end(), {},
                                                           &v1::RelaxedRegret::absolute_regret);
  EXPECT_TRUE(best.tested_exactly());
  EXPECT_EQ(screened.verdict().reference(), best.name());
  const auto same = std::ranges::find(full.comparisons(), best.name(), &v1::Comparison::reference);
  EXPECT_NEAR(screened.verdict().absolute_gain(), same->absolute_gain(), 1e-6);
}

TEST(ExpensiveSolvesTest, PoliciesThatForeseeTheSameShareASolve) {
  const CostJob loaded = *Load("knapsack { items: 3 }");
  Metrics metrics;
  const auto pool = *SolverPool::Create({}, metrics);
  PoolLane lane(*pool, "test", {});
  JobSolves solves(lane);
  const std::vector<Case> cases = {{0, loaded.problem.tasks->base()},
                                   {1, loaded.problem.tasks->base()}};
  const std::vector<Outlook> outlooks = {Outlook::Certain({3, {1, 2, 3, 1, 2, 3}}),
                                         Outlook::Certain({3, {3, 2, 1, 1, 2, 3}}),
                                         Outlook::Certain({3, {3, 2, 1, 2, 2, 2}})};
  Plans plans(loaded.problem, cases, outlooks, {}, lane);
  ASSERT_THAT(plans.Collect(solves, /*may_be_infeasible=*/false), IsOk());
  EXPECT_EQ(solves.counts().solved(), 4);
  EXPECT_EQ(&plans.SolveOf(0, 2), &plans.SolveOf(0, 1));
  EXPECT_EQ(&plans.SolveOf(1, 1), &plans.SolveOf(1, 0));
}

TEST(ExpensiveSolvesTest, AModelWhosePlansAreSolvedInPartsDecidesAsWell) {
  KeyedRandom random(1, Purpose::kSample);
  std::string table = "x,rhs:north,rhs:south\n";
  for (int i = 0; i < 60; ++i) {
    absl::StrAppendFormat(&table, "%g,%g,%g\n", random.Uniform(), random.Uniform(5, 15),
                          random.Uniform(10, 30));
  }
  const CostJob loaded = *Load(absl::StrCat(
      "recipe: RECIPE_AUTO training { epochs: 1 } models { recourse: 'r_*' files { name: 'm.lp' "
      "text: "
      R"('min\n a + 1.2 b + 0.3 r_as + 0.4 r_bn + 7 r_n + 5 r_s\nst\n r_an + r_as - a <= 0\n )"
      R"(r_bn + r_bs - b <= 0\n north: r_an + r_bn + r_n >= 10\n south: r_as + r_bs + r_s >= 20\nend' } })",
      "table_options { uncertain_columns: 'rhs:*' } table { name: 't.csv' text: '",
      absl::CEscape(table), "' }"));
  v1::StoredModel model = RunLocally(loaded)->model;
  ASSERT_TRUE(model.scenarios().has_planning());
  EXPECT_FALSE(model.scenarios().planning().splits());
  const auto plan = [&] {
    Metrics metrics;
    const auto pool = *SolverPool::Create({.local_threads = 2}, metrics);
    PoolLane lane(*pool, "test", {});
    JobSolves solves(lane);
    const std::vector<Case> cases = {{loaded.problem.data.test[0], loaded.problem.tasks->base()}};
    const Outlook outlook = MakePolicy(model, Device::kCpu)->Foresee(loaded.problem.data, cases);
    Plans plans(loaded.problem, cases, {&outlook, 1}, {}, lane);
    EXPECT_THAT(plans.Collect(solves, /*may_be_infeasible=*/false), IsOk());
    return std::pair(plans.SolveOf(0).objective(), lane.solves_done());
  };
  const auto [whole, one] = plan();
  model.mutable_scenarios()->mutable_planning()->set_splits(true);
  const auto [in_parts, many] = plan();
  EXPECT_EQ(one, 1);
  EXPECT_GT(many, 20);
  EXPECT_NEAR(in_parts, whole, 1e-6 * whole);
}

TEST(RaceTest, ACorrectionHasToGainMoreOnItsStartAsItGoesOn) {
  Race race = RaceWithoutLosers();
  EXPECT_FALSE(race.CannotBeKept(64, {0, 200}));
  race.start = {0, 100};
  EXPECT_FALSE(race.CannotBeKept(2, {0, 200}));
  EXPECT_FALSE(race.CannotBeKept(4, {0, 101}));
  EXPECT_TRUE(race.CannotBeKept(4, {0, 103}));
  EXPECT_TRUE(race.CannotBeKept(8, {0, 99.5}));
  EXPECT_FALSE(race.CannotBeKept(8, {0, 98.5}));
  EXPECT_TRUE(race.CannotBeKept(16, {0, 98.5}));
  EXPECT_TRUE(race.CannotBeKept(8, {1, 50}));
}

TEST(SharedOptimaTest, ALongOptimumComesBackAsItWas) {
  v1::Task task;
  v1::SolveResult optimum = WithBasis("basis");
  AddVariable(0, 1, false, 0, *task.mutable_milp());
  for (int j = 1; j < 30'000; ++j) {
    AddVariable(0, 1, false, 0, *task.mutable_milp());
    optimum.add_values(j % 1000 == 0 ? 1.0 / j : 0);
  }
  const Case where{0, Share(task)};
  SharedOptima optima;
  const auto dense = std::make_shared<v1::SolveResult>(optimum);
  optima.Keep(where, {}, dense);
  EXPECT_EQ(dense.use_count(), 1);
  EXPECT_EQ(optima.Find(where, {})->SerializeAsString(), optimum.SerializeAsString());
}

TEST(ExpensiveSolvesTest, StalenessGrowsWithTheWorkOfASolveUpToHalfAnEpoch) {
  const CostJob loaded = *Load("recipe: RECIPE_AUTO knapsack {} synthetic { train_samples: 800 }");
  const auto staleness = [&](const std::string& strategy) {
    return StalenessFor(loaded.problem, loaded.settings, Parse<v1::SolveStrategy>(strategy));
  };
  EXPECT_EQ(staleness("dear: true work: 3000"), 0);
  EXPECT_EQ(staleness("dear: true work: 12000"), 3);
  EXPECT_EQ(staleness("dear: true work: 1000000"), 11);
  EXPECT_EQ(staleness("dear: true work: 1000000 relaxed: true relaxed_work: 12000"), 3);
}

TEST(ExpensiveSolvesTest, AChosenStalenessHoldsOnAnyThreadsAndAfterAnyStopButYieldsToAGivenOne) {
  const auto job = [](std::string_view training) {
    return *Load(absl::StrCat(
        "recipe: RECIPE_AUTO lot_sizing { products: 4 periods: 8 } synthetic { train_samples: 8 "
        "validation_samples: 2 test_samples: 1 } training { batch_size: 1 epochs: 2 ",
        training, " solves { relax: false } }"));
  };
  const FinishedJob chosen = *RunLocally(job(""), 1);
  EXPECT_EQ(chosen.result.strategy().staleness(), 3);
  EXPECT_EQ(chosen.model.provenance().spec().cost_prediction().training().staleness(), 3);
  const TemporaryDirectory folder = *TemporaryDirectory::Create();
  EXPECT_EQ(StopEveryFewSteps().Finish(job(""), folder.path(), 5)->result.weights_sha256(),
            chosen.result.weights_sha256());
  // The stored spec of a job from an earlier release always gives a staleness.
  const FinishedJob given = *RunLocally(job("staleness: 0"));
  EXPECT_EQ(given.result.strategy().staleness(), 0);
  EXPECT_EQ(given.model.provenance().spec().cost_prediction().training().staleness(), 0);
}

TEST(ExpensiveSolvesTest, TheFirstSolvesShowTheSameOnAPoolWithThreadsToSpare) {
  for (const std::string& job : {HardJob(), std::string("recipe: RECIPE_AUTO knapsack {}")}) {
    const CostJob loaded = *Load(job);
    const auto probe = [&](int threads) {
      Metrics metrics;
      const auto pool = *SolverPool::Create({.local_threads = threads}, metrics);
      PoolLane lane(*pool, "test", {});
      const Probe found =
          *ProbeSolves(loaded.problem, loaded.settings.ForProbe(), lane, absl::InfiniteFuture(),
                       [](double) { return absl::OkStatus(); });
      return std::pair(found.strategy.SerializeAsString(), found.solves);
    };
    const auto alone = probe(1);
    EXPECT_EQ(alone.second, job == HardJob() ? 16 : 8);
    EXPECT_EQ(probe(16), alone);
  }
}

TEST(ExpensiveSolvesTest, CheapSolvesChangeNothing) {
  const v1::JobResult result =
      RunLocally(*Load("recipe: RECIPE_AUTO knapsack { items: 8 } training { epochs: 6 }"))->result;
  EXPECT_FALSE(result.strategy().dear());
  EXPECT_EQ(result.strategy().summary(), "");
  for (const v1::Candidate& candidate : result.candidates())
    EXPECT_EQ(candidate.dropped_after_epoch(), 0);
}

// No solve of this program ends within a test. The stop at the test's start stands in for its end.
TEST(TimeLimitTest, ItEndsSolvesThatWouldNotAndIsNotRenewedByAResume) {
  std::string model = "min\\n u0 + u1 + u2 + u3 + u4 + u5 + o0 + o1 + o2 + o3 + o4 + o5\\nst\\n";
  KeyedRandom random(1, Purpose::kBaseTask);
  for (int row = 0; row < 6; ++row) {
    for (int j = 0; j < 50; ++j)
      absl::StrAppendFormat(&model, " %d x%d +", 1 + random.Index(99), j);
    absl::StrAppendFormat(&model, " u%d - o%d = 1250\\n", row, row);
  }
  model += "binary\\n";
  for (int j = 0; j < 50; ++j) absl::StrAppend(&model, " x", j);
  std::string table = "day,u0\\n";
  for (int day = 0; day < 20; ++day) absl::StrAppend(&table, day % 3, ",", 1 + day, "\\n");

  struct UntilTheTest : JobObserver {
    void OnStage(const Stage& stage) override {
      reached_test = stage.name == "testing";
      if (reached_test) source.request_stop();
    }
    void OnStep(std::int64_t steps_done, std::int64_t) override { steps = steps_done; }
    std::stop_source source;
    bool reached_test = false;
    std::int64_t steps = 0;
  };
  for (const char* recipe : {"RECIPE_AUTO", "RECIPE_LINEAR"}) {
    const absl::StatusOr<CostJob> loaded = Load(absl::StrCat(
        "models { files { name: 'm.lp' text: '", model, "\\nend' } } table { name: 't.csv' text: '",
        table, "' } recipe: ", recipe, " training { max_seconds: 1 solves { relax: false } }"));
    ASSERT_THAT(loaded, IsOk());
    const TemporaryDirectory folder = *TemporaryDirectory::Create();
    UntilTheTest first;
    RunLocally(*loaded,
               {.observer = first, .stop = first.source.get_token(), .directory = folder.path()})
        .IgnoreError();
    EXPECT_TRUE(first.reached_test) << recipe;
    v1::TimeUsed used;
    ASSERT_TRUE(LoadSideFile(folder.path() / kTimeUsedFile, used));
    EXPECT_GE(used.seconds(), 1);
  }

  // A job that has used up its hour takes no further step, though it has just started.
  const TemporaryDirectory folder = *TemporaryDirectory::Create();
  ASSERT_THAT(SaveSideFile(folder.path() / kTimeUsedFile, Parse<v1::TimeUsed>("seconds: 3600")),
              IsOk());
  UntilTheTest resumed;
  const auto trained = RunLocally(*Load("knapsack { items: 8 } training { max_seconds: 3600 }"),
                                  {.observer = resumed, .directory = folder.path()});
  EXPECT_TRUE(trained->result.out_of_time());
  EXPECT_EQ(resumed.steps, 0);
}

TEST(StageTrackerTest, ALongJobIsWarnedOfOnceAndEveryStageHasItsSolves) {
  struct Listener : JobObserver {
    void OnWarning(const v1::Diagnostic& warning) override { warnings.push_back(warning.text()); }
    void OnStage(const Stage& stage) override {
      if (stage.solves > 0) stages_with_solves.push_back(stage.name);
    }
    std::vector<std::string> warnings;
    std::vector<std::string> stages_with_solves;
  } listener;
  {
    Metrics metrics;
    const auto pool = *SolverPool::Create({.local_threads = 3}, metrics);
    PoolLane lane(*pool, "test", {});
    StageTracker tracker(listener, lane, "more workers would shorten it");
    for (const double seconds : {599, 1800, 7200}) tracker.OnEstimate(seconds);
  }
  EXPECT_THAT(listener.warnings,
              ElementsAre("this job may take 30 min with 3 solver threads; more workers would "
                          "shorten it"));
  ASSERT_THAT(RunLocally(*Load(HardJob()), {listener}), IsOk());
  EXPECT_THAT(listener.stages_with_solves,
              ElementsAre("weighing the forecasters", "solving true optima",
                          "fine-tuning on the relaxation, to epoch 5",
                          "fine-tuning on the relaxation, to epoch 8", "judging the candidates",
                          "testing"));
}

}  // namespace
}  // namespace solvent
