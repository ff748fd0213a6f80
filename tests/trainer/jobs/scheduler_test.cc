#include "trainer/jobs/scheduler.h"

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/synchronization/notification.h"
#include "tests/support/matchers.h"

namespace solvent {
namespace {

using ::testing::ElementsAre;

// No test waits this long unless it is about to fail.
constexpr absl::Duration kPatience = absl::Seconds(60);

// The jobs here do what their names say, and train nothing.
class SchedulerTest : public testing::Test {
 protected:
  void Restart(int threads, std::int64_t max_queued = 10) {
    scheduler_.reset();
    Scheduler::Hooks hooks{.run = std::bind_front(&SchedulerTest::RunByName, this),
                           .clean_up = [this](const std::string& id) { cleaned_.push_back(id); }};
    scheduler_ = std::make_unique<Scheduler>(*JobStore::Open(path_), std::move(hooks), max_queued);
    ASSERT_THAT(scheduler_->Start(threads), IsOk());
  }

  absl::StatusOr<v1::Job> Submit(const std::string& name, const std::string& key = "",
                                 int crashes = 0) {
    v1::JobRecord record;
    record.mutable_job()->mutable_spec()->set_name(name);
    record.set_request_sha256(name);
    record.set_starts_without_checkpoint(crashes);
    return scheduler_->Submit(record, key);
  }

  v1::JobRecord Ended(const std::string& id) { return *scheduler_->Get(id, kPatience); }

  JobOutcome RunByName(const v1::Job& job, JobObserver& observer, const std::stop_token& stop) {
    const std::string& name = job.spec().name();
    started_.push_back(name);
    if (name == "fail") return {absl::InvalidArgumentError("no good")};
    if (name == "hang once" && !hanging_.HasBeenNotified()) {
      absl::Notification stopped;
      const std::stop_callback on_stop(stop, [&] { stopped.Notify(); });
      hanging_.Notify();
      stopped.WaitForNotification();
      return {absl::CancelledError("cancelled")};
    }
    // A resumed job reports its epochs again from the first.
    for (const char* epoch : {"epoch: 1", "epoch: 1", "epoch: 2"})
      observer.OnEpoch(Parse<v1::EpochReport>(epoch));
    observer.OnWarning(MakeWarning("test", "take care"));
    return {Parse<v1::JobResult>("device: 'cpu'"), {"model.pb"}};
  }

  const TemporaryDirectory folder_ = *TemporaryDirectory::Create();
  const Path path_ = folder_.path() / "jobs.db";
  // One job runs at a time, and these are read only once it has ended.
  std::vector<std::string> started_;
  std::vector<std::string> cleaned_;
  absl::Notification hanging_;
  std::unique_ptr<Scheduler> scheduler_;
};

TEST_F(SchedulerTest, JobsRunInOrderAndKeepWhatBecameOfThem) {
  Restart(1);
  const std::string failed = Submit("fail")->id();
  const std::string done = Submit("succeed")->id();
  Ended(done);
  Restart(0);
  EXPECT_THAT(started_, ElementsAre("fail", "succeed"));
  EXPECT_THAT(cleaned_, ElementsAre(done));
  EXPECT_EQ(Ended(failed).job().error().message(), "no good");
  const v1::JobRecord record = Ended(done);
  EXPECT_EQ(record.job().state(), v1::JOB_STATE_SUCCEEDED);
  EXPECT_EQ(record.job().result().device(), "cpu");
  EXPECT_EQ(record.epochs_size(), 2);
  EXPECT_THAT(record.job().files(), ElementsAre("model.pb"));
  EXPECT_THAT(record.job().diagnostics(),
              ElementsAre(testing::Property(&v1::Diagnostic::text, "take care")));
  EXPECT_EQ(record.job().diagnostics(0).code(), "test");
  EXPECT_THAT(scheduler_->Resume(done),
              FailsWith(absl::StatusCode::kFailedPrecondition, "succeeded"));
}

TEST_F(SchedulerTest, ACancelledJobCanBeResumedAndOnlyAnEndedOneDeleted) {
  Restart(1);
  const std::string id = Submit("hang once")->id();
  hanging_.WaitForNotification();
  EXPECT_THAT(scheduler_->Delete(id),
              FailsWith(absl::StatusCode::kFailedPrecondition, "cancel it"));
  EXPECT_EQ(scheduler_->Cancel(Submit("wait")->id())->state(), v1::JOB_STATE_CANCELLED);
  EXPECT_EQ(scheduler_->Cancel(id)->state(), v1::JOB_STATE_CANCELLED);
  ASSERT_THAT(scheduler_->Resume(id), IsOk());
  EXPECT_EQ(Ended(id).job().state(), v1::JOB_STATE_SUCCEEDED);
  EXPECT_THAT(started_, ElementsAre("hang once", "hang once"));
  ASSERT_THAT(scheduler_->Delete(id), IsOk());
  EXPECT_THAT(scheduler_->Get(id), FailsWith(absl::StatusCode::kNotFound, id));
}

TEST_F(SchedulerTest, TheNextTrainerGoesOnWithAnInterruptedJob) {
  Restart(1);
  const std::string id = Submit("hang once")->id();
  hanging_.WaitForNotification();
  Restart(0);
  EXPECT_EQ(scheduler_->Get(id)->job().state(), v1::JOB_STATE_QUEUED);
  // An orderly stop does not count as a crash.
  EXPECT_EQ(scheduler_->Get(id)->starts_without_checkpoint(), 0);
  Restart(1);
  EXPECT_EQ(Ended(id).job().state(), v1::JOB_STATE_SUCCEEDED);
}

TEST_F(SchedulerTest, AJobThatKeepsKillingTheTrainerFailsWithoutRunning) {
  Restart(1);
  EXPECT_THAT(Ended(Submit("fifth", "", 5)->id()).job().error().message(),
              testing::HasSubstr("the trainer died 5 times"));
  EXPECT_EQ(Ended(Submit("fourth", "", 4)->id()).job().state(), v1::JOB_STATE_SUCCEEDED);
  EXPECT_THAT(started_, ElementsAre("fourth"));
}

TEST_F(SchedulerTest, AKeyGivesItsFirstJobEvenWhenTheQueueIsFull) {
  Restart(0, /*max_queued=*/1);
  const std::string id = Submit("first", "key")->id();
  EXPECT_EQ(Submit("first", "key")->id(), id);
  EXPECT_THAT(Submit("second", "key"), FailsWith(absl::StatusCode::kAlreadyExists, id));
  EXPECT_THAT(Submit("second"), FailsWith(absl::StatusCode::kResourceExhausted, "queue is full"));
  ASSERT_THAT(scheduler_->Cancel(id), IsOk());
  EXPECT_THAT(Submit("second"), IsOk());
}

}  // namespace
}  // namespace solvent
