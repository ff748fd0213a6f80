#include "trainer/training/checkpoint.h"

#include <algorithm>
#include <fstream>

#include "absl/strings/str_format.h"
#include "tests/support/cost_jobs.h"
#include "tests/support/spoil.h"

namespace solvent {
namespace {

// Stops its job after a given step, and records what it hears.
struct Stopper : JobObserver {
  void OnStep(std::int64_t steps_done, std::int64_t) override {
    if (first_step < 0) first_step = steps_done;
    if (steps_done >= last_step) source.request_stop();
  }
  void OnEpoch(const v1::EpochReport& report) override { epochs += report.SerializeAsString(); }
  void OnWarning(const v1::Diagnostic& warning) override { warnings.push_back(warning.text()); }

  std::int64_t last_step = INT64_MAX;
  std::int64_t first_step = -1;
  std::stop_source source;
  std::string epochs;
  std::vector<std::string> warnings;
};

class CheckpointTest : public testing::Test {
 protected:
  absl::StatusOr<FinishedJob> RunUntil(std::int64_t last_step = INT64_MAX) {
    heard_ = Stopper();
    heard_.last_step = last_step;
    return RunLocally(loaded_, {.observer = heard_,
                                .stop = heard_.source.get_token(),
                                .directory = folder_.path(),
                                .checkpoint_interval = absl::Hours(1)});
  }

  Path FileOf(int step) const { return folder_.path() / absl::StrFormat("checkpoint-%015d", step); }
  static void Overwrite(const Path& path, const std::string& bytes) {
    std::ofstream(path, std::ios::binary) << bytes;
  }

  // Twelve steps, with stale weights and known solutions in play.
  const CostJob loaded_ = *Load(
      "knapsack { items: 8 vary_weights: true } network { embedding_size: 2 } evaluation { "
      "test_tasks: 1 }"
      "synthetic { train_samples: 30 validation_samples: 5 test_samples: 5 }"
      "training { epochs: 3 batch_size: 8 staleness: 2 solve_ratio: 0.5 }");
  const std::string undisturbed_ = RunLocally(loaded_)->result.weights_sha256();
  const TemporaryDirectory folder_ = *TemporaryDirectory::Create();
  Stopper heard_;
};

TEST_F(CheckpointTest, StoppingAfterEveryStepChangesNothing) {
  ASSERT_THAT(RunUntil(), IsOk());
  const std::string epochs = heard_.epochs;
  RemoveCheckpoints(folder_.path());
  for (int step = 1; step <= 12; ++step) {
    ASSERT_THAT(RunUntil(step), FailsWith(absl::StatusCode::kCancelled, ""));
    ASSERT_EQ(heard_.first_step, step - 1);
  }
  EXPECT_EQ(RunUntil()->result.weights_sha256(), undisturbed_);
  EXPECT_EQ(heard_.epochs, epochs);
  EXPECT_EQ(std::ranges::distance(std::filesystem::directory_iterator(folder_.path())), 2);
}

TEST_F(CheckpointTest, AnyDamageFallsBackToTheOneBefore) {
  RunUntil(3).IgnoreError();
  RunUntil(7).IgnoreError();
  const std::string sound = *ReadFile(FileOf(7));
  for (int seed = 0; seed < 30; ++seed) {
    KeyedRandom random(seed, Purpose::kSample);
    Overwrite(FileOf(7), SpoilOneByte(sound, random));
    RunUntil(3).IgnoreError();
    ASSERT_EQ(heard_.first_step, 3);
    ASSERT_THAT(heard_.warnings, testing::ElementsAre(testing::HasSubstr("007 is damaged")));
  }
  EXPECT_EQ(RunUntil()->result.weights_sha256(), undisturbed_);
}

TEST_F(CheckpointTest, ASpoiledFieldUnderASoundChecksumGivesAStatus) {
  RunUntil(4).IgnoreError();
  const std::string sound = ReadFile(FileOf(4))->substr(kSha256Bytes);
  int set_aside = 0;
  for (int seed = 0; seed < 120; ++seed) {
    KeyedRandom random(seed, Purpose::kSample);
    v1::Checkpoint checkpoint;
    ASSERT_TRUE(checkpoint.ParseFromString(sound));
    SpoilOneField(checkpoint, random);
    RemoveCheckpoints(folder_.path());
    Overwrite(FileOf(4), Sha256(checkpoint.SerializeAsString()) + checkpoint.SerializeAsString());
    const absl::StatusOr<FinishedJob> trained = RunUntil();
    if (heard_.warnings.empty()) continue;
    ++set_aside;
    ASSERT_EQ(trained->result.weights_sha256(), undisturbed_) << seed;
  }
  EXPECT_GT(set_aside, 20);
}

TEST_F(CheckpointTest, OneFromANewerVersionIsRefusedAndKept) {
  ASSERT_THAT(
      SaveCheckpoint(folder_.path(), Parse<v1::Checkpoint>("format_version: 2 steps_done: 5")),
      IsOk());
  EXPECT_THAT(RunUntil(), FailsWith(absl::StatusCode::kFailedPrecondition, "from a newer Solvent"));
  EXPECT_TRUE(std::filesystem::exists(FileOf(5)));
}

TEST_F(CheckpointTest, OneWithRelativeScoresAloneGoesOnUnlessItsBestEpochIsWanted) {
  ASSERT_FALSE(RunUntil(9).ok());
  v1::Checkpoint old;
  ASSERT_TRUE(LoadSideFile(FileOf(9), old));
  for (v1::EpochReport& epoch : *old.mutable_epochs()) epoch.clear_validation_absolute_regret();
  ASSERT_THAT(SaveCheckpoint(folder_.path(), old), IsOk());
  JobShape shape{.parameters = old.first_moment().values_size(),
                 .steps_per_epoch = 4,
                 .epochs = 3,
                 .staleness = 2};
  std::string warned;
  const auto warn = [&](const std::string& text) { warned += text; };
  EXPECT_TRUE(LoadCheckpoint(folder_.path(), shape, warn)->has_value());
  EXPECT_EQ(warned, "");
  shape.keeps_best = true;
  EXPECT_FALSE(LoadCheckpoint(folder_.path(), shape, warn)->has_value());
  EXPECT_THAT(warned, testing::HasSubstr("starts again"));
  EXPECT_FALSE(std::filesystem::exists(FileOf(9)));
}

}  // namespace
}  // namespace solvent
