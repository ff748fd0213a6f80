#include "trainer/jobs/job_store.h"

#include <string>
#include <vector>

#include "tests/support/matchers.h"

namespace solvent {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

v1::JobRecord RecordOf(const std::string& id, v1::JobState state = v1::JOB_STATE_QUEUED) {
  v1::JobRecord record;
  record.mutable_job()->set_id(id);
  record.mutable_job()->set_state(state);
  return record;
}

std::vector<std::string> IdsOf(const std::vector<v1::JobRecord>& records) {
  std::vector<std::string> ids;
  ids.reserve(records.size());
  for (const v1::JobRecord& record : records) ids.push_back(record.job().id());
  return ids;
}

class JobStoreTest : public testing::Test {
 protected:
  const TemporaryDirectory folder_ = *TemporaryDirectory::Create();
  const Path path_ = folder_.path() / "jobs.db";
  JobStore store_ = *JobStore::Open(path_);
};

TEST_F(JobStoreTest, UnfinishedJobsComeBackInOrderOfSubmission) {
  for (const char* id : {"z", "a", "m"}) ASSERT_THAT(store_.Insert(RecordOf(id), ""), IsOk());
  ASSERT_THAT(store_.Update(RecordOf("a", v1::JOB_STATE_FAILED)), IsOk());
  ASSERT_THAT(store_.Update(RecordOf("z", v1::JOB_STATE_RUNNING)), IsOk());
  JobStore reopened = *JobStore::Open(path_);
  EXPECT_THAT(IdsOf(*reopened.Unfinished()), ElementsAre("z", "m"));
  EXPECT_EQ(reopened.Get("a")->job().state(), v1::JOB_STATE_FAILED);
  EXPECT_THAT(reopened.Get("b"), FailsWith(absl::StatusCode::kNotFound, "there is no job 'b'"));
}

TEST_F(JobStoreTest, AKeyBelongsToOneJob) {
  ASSERT_THAT(store_.Insert(RecordOf("a"), "key"), IsOk());
  EXPECT_THAT(store_.Insert(RecordOf("b"), "key"), Not(IsOk()));
  EXPECT_EQ(store_.FindByKey("key")->value().job().id(), "a");
  EXPECT_FALSE(store_.FindByKey("other")->has_value());
}

TEST_F(JobStoreTest, PagesSkipNothingWhenAnEarlierJobIsRemoved) {
  for (const char* id : {"a", "b", "c"}) ASSERT_THAT(store_.Insert(RecordOf(id), ""), IsOk());
  const JobStore::Page first = *store_.List(2, "");
  EXPECT_THAT(IdsOf(first.records), ElementsAre("a", "b"));
  ASSERT_THAT(store_.Remove("a"), IsOk());
  const JobStore::Page last = *store_.List(2, first.next_token);
  EXPECT_THAT(IdsOf(last.records), ElementsAre("c"));
  EXPECT_EQ(last.next_token, "");
  EXPECT_THAT(store_.List(2, "b"), IsRefused("page_token"));
}

TEST_F(JobStoreTest, ARemovedJobLeavesNoTextInTheFile) {
  v1::JobRecord record = RecordOf("a");
  record.mutable_job()->add_notes("a secret price");
  ASSERT_THAT(store_.Insert(record, ""), IsOk());
  ASSERT_THAT(*ReadFile(path_), HasSubstr("a secret price"));
  ASSERT_THAT(store_.Remove("a"), IsOk());
  EXPECT_THAT(*ReadFile(path_), Not(HasSubstr("a secret price")));
}

TEST_F(JobStoreTest, AChangeWhileAnotherProcessReadsIsUnavailableAndChangesNothing) {
  ASSERT_THAT(store_.Insert(RecordOf("a"), ""), IsOk());
  Database reader = *Database::Open(path_, 1, "");
  ASSERT_THAT(reader.Execute("BEGIN"), IsOk());
  ASSERT_THAT(reader.Query("SELECT id FROM jobs"), IsOk());
  EXPECT_THAT(store_.Insert(RecordOf("b"), ""), FailsWith(absl::StatusCode::kUnavailable, ""));
  ASSERT_THAT(reader.Execute("COMMIT"), IsOk());
  EXPECT_THAT(IdsOf(*store_.Unfinished()), ElementsAre("a"));
}

TEST_F(JobStoreTest, ADamagedRowAndANewerFormatAreRefused) {
  ASSERT_THAT(store_.Insert(RecordOf("a"), ""), IsOk());
  Database raw = *Database::Open(path_, 1, "");
  ASSERT_THAT(raw.Execute("UPDATE jobs SET record = x'ff'"), IsOk());
  EXPECT_THAT(store_.Get("a"), FailsWith(absl::StatusCode::kDataLoss, "is damaged"));
  ASSERT_THAT(raw.Execute("PRAGMA user_version = 2"), IsOk());
  EXPECT_THAT(JobStore::Open(path_),
              FailsWith(absl::StatusCode::kFailedPrecondition, "from a newer Solvent"));
}

}  // namespace
}  // namespace solvent
