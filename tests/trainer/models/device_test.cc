#include "trainer/models/device.h"

#include <cmath>
#include <vector>

#include "tests/support/cost_jobs.h"
#include "trainer/kinds/job_kinds.h"
#include "trainer/models/adam.h"
#include "trainer/models/device_choice.h"
#include "trainer/models/network.h"

namespace solvent {
namespace {

using ::testing::DoubleNear;
using ::testing::FloatNear;
using ::testing::Pointwise;

TEST(DeviceTest, AutoTakesAGpuWhereThereIsOne) {
  const absl::StatusOr<Device> cuda = ChooseDevice("cuda");
  EXPECT_EQ(*ChooseDevice("auto"), cuda.value_or(Device::kCpu));
  EXPECT_EQ(*ChooseDevice("cpu"), Device::kCpu);
  if (!cuda.ok()) {
    EXPECT_THAT(cuda, FailsWith(absl::StatusCode::kFailedPrecondition, "no GPU"));
  }
  EXPECT_THAT(ChooseDevice("tpu"), IsRefused("unknown device"));
}

TEST(DeviceTest, AutoWarnsOfAGpuThatCannotRunAKernel) {
  const auto too_old = [] { return absl::FailedPreconditionError("no kernel image"); };
  testing::internal::CaptureStderr();
  EXPECT_EQ(*ChooseDevice("auto", [] { return absl::NotFoundError("none"); }), Device::kCpu);
  EXPECT_EQ(*ChooseDevice("auto", too_old), Device::kCpu);
  EXPECT_EQ(testing::internal::GetCapturedStderr(),
            "warning: using the CPU, since no kernel image\n");
  EXPECT_THAT(ChooseDevice("cuda", too_old),
              FailsWith(absl::StatusCode::kFailedPrecondition, "no kernel image"));
}

TEST(DeviceTest, AutoKeepsSmallNetworksOnTheCpu) {
  const auto largest_pass = [](const std::string& job) {
    return (*ResolveJob(Load(job)->spec, Uploads({}, {}), {}, LoadFor::kChecking))->LargestPass();
  };
  const double small = largest_pass("knapsack { vary_weights: true }");
  const double wide =
      largest_pass("knapsack {} network { hidden_units: 4096 } training { batch_size: 64 }");
  const double large_tasks = largest_pass("knapsack { items: 400 vary_weights: true }");
  const DeviceChoice automatic{.available = Device::kCuda};
  EXPECT_EQ(automatic.For(small), Device::kCpu);
  EXPECT_EQ(automatic.For(wide), Device::kCuda);
  EXPECT_EQ(automatic.For(large_tasks), Device::kCuda);
  EXPECT_EQ((DeviceChoice{.available = Device::kCuda, .automatic = false}.For(small)),
            Device::kCuda);
  EXPECT_EQ(DeviceChoice().For(wide), Device::kCpu);
}

struct DevicePair {
  Device first;
  Device second;
};

// The pair of two CPUs runs everywhere, and so keeps these tests themselves in working order.
class TwoDevicesTest : public testing::TestWithParam<DevicePair> {
 protected:
  void SetUp() override {
    const absl::Status gpu = ChooseDevice("cuda").status();
    if (GetParam().first != GetParam().second && !gpu.ok()) GTEST_SKIP() << gpu.message();
  }

  std::vector<double> Predict(const v1::StoredModel& model, Device device) const {
    const std::vector<Case> cases = {{0, DrawTask(loaded_, KeyedRandom(0, Purpose::kTestTask))},
                                     {1, DrawTask(loaded_, KeyedRandom(1, Purpose::kTestTask))}};
    return MakeDifferentiableModel(model, device)->Predict(loaded_.problem.data, cases).costs;
  }

  // Twelve steps. The loss is smooth, so that rounding cannot tip a solve and part the runs.
  const CostJob loaded_ = *Load(R"(
      knapsack { items: 8 vary_weights: true } recipe: RECIPE_LINEAR method: METHOD_EXPLICIT
      loss: "mse" network { embedding_size: 4 } training { epochs: 3 batch_size: 8 }
      synthetic { train_samples: 32 validation_samples: 5 test_samples: 5 }
      evaluation { test_tasks: 1 })");
  JobObserver silent_;
};

INSTANTIATE_TEST_SUITE_P(Pairs, TwoDevicesTest,
                         testing::Values(DevicePair{Device::kCpu, Device::kCpu},
                                         DevicePair{Device::kCpu, Device::kCuda},
                                         DevicePair{Device::kCuda, Device::kCpu}),
                         [](const testing::TestParamInfo<DevicePair>& pair) {
                           return absl::StrCat(DeviceName(pair.param.first), "_then_",
                                               DeviceName(pair.param.second));
                         });

TEST_P(TwoDevicesTest, AdamTakesTheSameSteps) {
  const auto steps = [](Device device) {
    std::vector<float> values(1000);
    const DeviceVector zeros(values, device);
    Adam adam{DeviceVector(std::vector<float>(values.size(), 0.01), device), zeros, zeros};
    DeviceVector weights = zeros;
    for (int step = 1; step <= 5; ++step) {
      for (int i = 0; i < values.size(); ++i) values[i] = static_cast<float>(std::sin(i * step));
      weights = adam.Update(weights, DeviceVector(values, device), step, 1);
    }
    return weights.ToHost();
  };
  EXPECT_THAT(steps(GetParam().first), Pointwise(FloatNear(1e-6), steps(GetParam().second)));
}

TEST_P(TwoDevicesTest, AModelFromOnePredictsOnTheOther) {
  const absl::StatusOr<FinishedJob> trained = RunLocally(loaded_, {silent_, GetParam().first});
  ASSERT_THAT(trained, IsOk());
  EXPECT_EQ(trained->result.device(), DeviceName(GetParam().first));
  const absl::StatusOr<v1::StoredModel> loaded =
      ParseStoredModel(trained->model.SerializeAsString());
  ASSERT_THAT(loaded, IsOk());
  EXPECT_THAT(Predict(*loaded, GetParam().second),
              Pointwise(DoubleNear(1e-4), Predict(trained->model, GetParam().first)));
}

TEST_P(TwoDevicesTest, ACheckpointFromOneResumesOnTheOther) {
  struct Halfway : JobObserver {
    void OnStep(std::int64_t done, std::int64_t steps) override {
      if (2 * done >= steps) source.request_stop();
    }
    std::stop_source source;
  } halfway;
  const TemporaryDirectory folder = *TemporaryDirectory::Create();
  ASSERT_THAT(RunLocally(loaded_, {.observer = halfway,
                                   .device = GetParam().first,
                                   .stop = halfway.source.get_token(),
                                   .directory = folder.path()}),
              FailsWith(absl::StatusCode::kCancelled, ""));
  ASSERT_FALSE(std::filesystem::is_empty(folder.path()));
  const absl::StatusOr<FinishedJob> resumed = RunLocally(
      loaded_, {.observer = silent_, .device = GetParam().second, .directory = folder.path()});
  ASSERT_THAT(resumed, IsOk());
  EXPECT_THAT(Predict(resumed->model, Device::kCpu),
              Pointwise(DoubleNear(1e-2), Predict(RunLocally(loaded_)->model, Device::kCpu)));
}

}  // namespace
}  // namespace solvent
