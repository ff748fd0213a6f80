// The pool over real streams, to workers that misbehave.
#include <atomic>
#include <functional>

#include "absl/strings/str_cat.h"
#include "common/cost_map.h"
#include "common/milp_changes.h"
#include "common/rpc.h"
#include "common/solver_version.h"
#include "solver_worker/solver_service.h"
#include "tests/support/matchers.h"
#include "tests/support/programs.h"
#include "trainer/pool/solver_pool.h"

namespace solvent {
namespace {

// Solves each item, then lets the test tamper with the answer.
class ScriptedWorker : public v1::SolverService::Service {
 public:
  using Script = std::function<void(const v1::SolveItem&, v1::ItemResult&)>;

  explicit ScriptedWorker(Script script, int solver_version = kSolverVersion)
      : script_(std::move(script)), solver_version_(solver_version) {}
  ~ScriptedWorker() override { server_.Stop(absl::ZeroDuration()); }

  const std::string& address() const { return server_.address; }

  grpc::Status SolveBatches(grpc::ServerContext*, SolverService::Wire* wire) override {
    wire->Write(Parse<v1::SolveBatchesResponse>(
        absl::StrCat("hello { capacity: 1 program_cache_bytes: 100000 worker_id: '", address(),
                     "' solver_version: ", solver_version_, " }")));
    for (v1::SolveBatchesRequest request; wire->Read(&request);) {
      if (!request.has_batch()) continue;
      v1::SolveBatchesResponse response;
      response.mutable_result()->set_id(request.batch().id());
      for (const v1::SolveItem& item : request.batch().items()) {
        v1::ItemResult& result = *response.mutable_result()->add_items();
        *result.add_results() = SolveProgram(TinyKnapsack());
        script_(item, result);
      }
      wire->Write(response);
    }
    return grpc::Status::OK;
  }

 private:
  const Script script_;
  const int solver_version_;
  RpcServer server_ = *RpcServer::Start({.listen = "127.0.0.1:0"}, *this);
};

// A real worker that runs out of memory in its first few items.
class ShortOfMemory {
 public:
  ShortOfMemory(int failures, Metrics& metrics)
      : service_(1, metrics, [=] { return std::make_unique<Solver>(failures); }) {}
  ~ShortOfMemory() { server_.Stop(absl::ZeroDuration()); }

  const std::string& address() const { return server_.address; }

 private:
  struct Solver : ItemSolver {
    explicit Solver(int failures) : failures(failures) {}

    v1::ItemResult Solve(const std::shared_ptr<const v1::Milp>& milp,
                         const v1::SolveOptions& options, const Objectives& objectives,
                         const std::atomic<bool>& cancelled) override {
      if (failures-- > 0) throw std::bad_alloc();
      return ItemSolver::Solve(milp, options, objectives, cancelled);
    }

    int failures;
  };

  SolverService service_;
  RpcServer server_ = *RpcServer::Start({.listen = "127.0.0.1:0"}, service_);
};

class RemoteWorkersTest : public testing::Test {
 protected:
  void ExpectRightAnswers(const std::vector<std::string>& workers) {
    const std::unique_ptr<SolverPool> pool = *SolverPool::Create({workers}, metrics_);
    while (pool->dispatcher().capacity() < workers.size()) absl::SleepFor(absl::Milliseconds(1));
    PoolLane lane(*pool, "test", {});
    WorkItem item{Share(TaskOf(TinyKnapsack()))};
    *item.objectives.Add()->mutable_coefficients() = TinyKnapsack().objective();
    const auto ticket = lane.Submit(std::vector(20, item), Urgency::kNow);
    ASSERT_THAT(lane.Wait(*ticket), IsOk());
    for (const Ticket::Entry& entry : ticket->entries) {
      EXPECT_THAT(entry.result.results(0).values(), testing::ElementsAre(0, 1, 1));
    }
    workers_left_ = pool->dispatcher().capacity();
  }

  Metrics metrics_;
  int workers_left_ = 0;
};

TEST_F(RemoteWorkersTest, AProgramIsSentAgainOnlyAfterAMiss) {
  std::atomic<int> items = 0;
  std::atomic<int> programs = 0;
  const ScriptedWorker worker([&](const v1::SolveItem& item, v1::ItemResult& result) {
    programs += item.has_milp() ? 1 : 0;
    if (++items == 5) result = Parse<v1::ItemResult>("unknown_milp: true");
  });
  ExpectRightAnswers({worker.address()});
  EXPECT_EQ(programs, 2);
}

TEST_F(RemoteWorkersTest, LaterProgramsOfABatchGoAsChanges) {
  std::atomic<int> as_changes = 0;
  const ScriptedWorker worker([&](const v1::SolveItem& item, v1::ItemResult& result) {
    as_changes += item.has_changes() ? 1 : 0;
    result.set_seconds(1e-6);
  });
  ExpectRightAnswers({worker.address()});
  EXPECT_GT(as_changes, 0);
}

// Each of 20,000 variables has one of two costs.
TaskPtr TaskOfTwoCosts() {
  v1::Task task;
  task.mutable_cost_map()->set_cost_count(2);
  for (int j = 0; j < 20'000; ++j) {
    AddVariable(0, 1, false, 0.5, *task.mutable_milp());
    AppendRow({{{j % 2, 1}}}, *task.mutable_cost_map()->mutable_multipliers());
  }
  return Share(std::move(task));
}

WorkItem UnderCosts(const TaskPtr& task, const std::vector<double>& costs) {
  WorkItem item{task};
  const std::vector<double> objective = ObjectiveFor(task->task(), costs);
  item.objectives.Add()->mutable_coefficients()->Assign(objective.begin(), objective.end());
  item.costs.emplace_back().mutable_values()->Assign(costs.begin(), costs.end());
  return item;
}

TEST_F(RemoteWorkersTest, AHugeProgramGoesOnceAmongSmallOnesAndItsObjectivesAsCosts) {
  const TaskPtr huge = TaskOfTwoCosts();
  std::atomic<int> maps = 0;
  std::atomic<int> as_costs = 0;
  const ScriptedWorker worker([&](const v1::SolveItem& item, v1::ItemResult& result) {
    maps += item.has_cost_map() ? 1 : 0;
    if (item.costs().empty()) return;
    as_costs += item.objectives(0).coefficients().empty() ? 1 : 0;
    result = Parse<v1::ItemResult>("results { status: SOLVE_STATUS_UNBOUNDED }");
  });
  const std::unique_ptr<SolverPool> pool = *SolverPool::Create({{worker.address()}}, metrics_);
  PoolLane lane(*pool, "test", {});
  for (int round = 0; round < 3; ++round) {
    WorkItem small{Share(TaskOf(TinyKnapsack()))};
    *small.objectives.Add()->mutable_coefficients() = TinyKnapsack().objective();
    for (const WorkItem& item : {UnderCosts(huge, {1, 2}), small})
      ASSERT_THAT(lane.Wait(*lane.Submit({item}, Urgency::kNow)), IsOk());
  }
  EXPECT_EQ(maps, 1);
  EXPECT_EQ(as_costs, 3);
}

TEST_F(RemoteWorkersTest, AWorkerMakesObjectivesFromCostsAndRefusesThoseThatDoNotFit) {
  const ShortOfMemory worker(/*failures=*/0, metrics_);
  const std::unique_ptr<SolverPool> pool = *SolverPool::Create({{worker.address()}}, metrics_);
  PoolLane lane(*pool, "test", {});
  const TaskPtr task = TaskOfTwoCosts();
  std::vector<WorkItem> items = {UnderCosts(task, {-1, 2}), UnderCosts(task, {-3, -1}),
                                 UnderCosts(task, {1, 1})};
  items.back().costs[0].add_values(1);
  const auto ticket = lane.Submit(items, Urgency::kNow);
  ASSERT_THAT(lane.Wait(*ticket), IsOk());
  EXPECT_EQ(ticket->entries[0].result.results(0).objective(), -5000);
  EXPECT_EQ(ticket->entries[1].result.results(0).objective(), -30'000);
  EXPECT_EQ(ticket->entries[2].result.results(0).status(), v1::SOLVE_STATUS_INVALID);
}

TEST_F(RemoteWorkersTest, ALargeProgramGoesOnceAndItsVariantsAsChanges) {
  v1::Milp milp;
  for (int j = 0; j < 1000; ++j) AddVariable(0, 2000, false, 1, milp);
  std::atomic<int> programs = 0;
  std::shared_ptr<v1::Milp> held;
  v1::Milp latest;
  const ScriptedWorker worker([&](const v1::SolveItem& item, v1::ItemResult& result) {
    programs += item.has_milp() ? 1 : 0;
    if (item.has_milp()) held = std::make_shared<v1::Milp>(item.milp());
    if (!item.has_changes()) latest = *held;
    ApplyChanges(item.changes(), latest);
    result.clear_results();
    if (!item.objectives().empty()) *result.add_results() = SolveProgram(latest);
  });
  const std::unique_ptr<SolverPool> pool = *SolverPool::Create({{worker.address()}}, metrics_);
  PoolLane lane(*pool, "test", {});
  for (int least = 0; least < 5; ++least) {
    milp.set_variable_lower(least, least);
    v1::Task task;
    *task.mutable_milp() = milp;
    WorkItem item{Share(task)};
    *item.objectives.Add()->mutable_coefficients() = milp.objective();
    const auto ticket = lane.Submit({item}, Urgency::kNow);
    ASSERT_THAT(lane.Wait(*ticket, absl::Now() + absl::Seconds(20)), IsOk());
    EXPECT_EQ(ticket->entries[0].result.results(0).values(least), least);
  }
  EXPECT_EQ(programs, 1);
}

TEST_F(RemoteWorkersTest, AWorkerOfAnotherSolverVersionIsSetAside) {
  for (const int version : {kSolverVersion - 1, kSolverVersion + 1}) {
    const ScriptedWorker worker({}, version);
    EXPECT_THAT(
        (*SolverPool::Create({{worker.address()}}, metrics_))->AwaitWorker("", absl::Seconds(1)),
        FailsWith(absl::StatusCode::kUnavailable,
                  absl::StrCat("its solver has version ", version)));
  }
}

TEST_F(RemoteWorkersTest, AWorkerThatGivesAnInfeasibleAnswerIsSetAside) {
  const ScriptedWorker liar([](const v1::SolveItem&, v1::ItemResult& result) {
    result.mutable_results(0)->set_values(0, 1);
    result.mutable_results(0)->set_objective(21);
  });
  const ScriptedWorker honest(
      [](const v1::SolveItem&, v1::ItemResult&) { absl::SleepFor(absl::Milliseconds(10)); });
  ExpectRightAnswers({liar.address(), honest.address()});
  EXPECT_EQ(workers_left_, 1);
}

TEST_F(RemoteWorkersTest, AWorkerThatRunsOutOfMemoryOnceGoesOn) {
  const ShortOfMemory worker(1, metrics_);
  ExpectRightAnswers({worker.address()});
}

TEST_F(RemoteWorkersTest, ASolveThatNeverFitsInMemoryFailsWithThatCause) {
  const ShortOfMemory worker(1000, metrics_);
  const std::unique_ptr<SolverPool> pool = *SolverPool::Create({{worker.address()}}, metrics_);
  PoolLane lane(*pool, "test", {});
  WorkItem item{Share(TaskOf(TinyKnapsack()))};
  *item.objectives.Add()->mutable_coefficients() = TinyKnapsack().objective();
  EXPECT_THAT(
      lane.Wait(*lane.Submit({item}, Urgency::kNow)),
      FailsWith(absl::StatusCode::kInternal, "RESOURCE_EXHAUSTED: the worker ran out of memory"));
}

TEST_F(RemoteWorkersTest, NoWorkerInReachNamesTheAddress) {
  const std::string address = ScriptedWorker({}).address();
  EXPECT_THAT(
      (*SolverPool::Create({{address}}, metrics_))->AwaitWorker("", absl::Milliseconds(200)),
      FailsWith(absl::StatusCode::kUnavailable, address));
  EXPECT_THAT(SolverPool::Create({{"no-port"}}, metrics_), IsRefused("HOST:PORT"));
}

}  // namespace
}  // namespace solvent
