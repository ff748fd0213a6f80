#include "solver_worker/solver_service.h"

#include "absl/synchronization/notification.h"
#include "common/rpc.h"
#include "tests/support/matchers.h"
#include "tests/support/programs.h"
#include "tests/support/spoil.h"

namespace solvent {
namespace {

using ::testing::ElementsAre;
using ::testing::Pair;

v1::SolveItem ItemOf(const v1::Milp& milp) {
  v1::SolveItem item;
  *item.mutable_milp() = milp;
  *item.add_objectives()->mutable_coefficients() = milp.objective();
  return item;
}

constexpr int kGatedNodeLimit = 12345;

// Holds its thread after an item with that node limit, until the test lets it go.
class GatedSolver : public ItemSolver {
 public:
  struct Gate {
    absl::Notification reached;
    absl::Notification opened;
  };

  explicit GatedSolver(Gate& gate) : gate_(gate) {}

  v1::ItemResult Solve(const std::shared_ptr<const v1::Milp>& milp, const v1::SolveOptions& options,
                       const Objectives& objectives, const std::atomic<bool>& cancelled) override {
    v1::ItemResult result = ItemSolver::Solve(milp, options, objectives, cancelled);
    if (options.node_limit() == kGatedNodeLimit) {
      gate_.reached.Notify();
      gate_.opened.WaitForNotification();
    }
    return result;
  }

 private:
  Gate& gate_;
};

class SolverServiceTest : public testing::Test {
 protected:
  SolverServiceTest() { EXPECT_EQ(Next().hello().capacity(), 2); }
  ~SolverServiceTest() override { server_.Stop(absl::ZeroDuration()); }

  void Send(const v1::SolveItem& item, int id = 0, int job = 0, bool yields = false) {
    v1::SolveBatchesRequest request;
    request.mutable_batch()->set_id(id);
    request.mutable_batch()->set_job(job);
    request.mutable_batch()->set_yields(yields);
    *request.mutable_batch()->add_items() = item;
    ASSERT_TRUE(wire_->Write(request));
  }

  v1::SolveBatchesResponse Next() {
    v1::SolveBatchesResponse response;
    EXPECT_TRUE(wire_->Read(&response));
    return response;
  }

  v1::ItemResult Ask(const v1::SolveItem& item) {
    Send(item);
    return Next().result().items(0);
  }

  Metrics metrics_;
  GatedSolver::Gate gate_;
  SolverService service_{2, metrics_, [this] { return std::make_unique<GatedSolver>(gate_); }};
  RpcServer server_ = *RpcServer::Start({.listen = "127.0.0.1:0"}, service_);
  std::unique_ptr<v1::SolverService::Stub> stub_ =
      v1::SolverService::NewStub(Dialer::Create({})->Dial(server_.address));
  grpc::ClientContext context_;
  std::unique_ptr<grpc::ClientReaderWriter<v1::SolveBatchesRequest, v1::SolveBatchesResponse>>
      wire_ = stub_->SolveBatches(&context_);
};

TEST_F(SolverServiceTest, AProgramIsSentOnceAndAMissIsAResult) {
  v1::SolveItem item = ItemOf(TinyKnapsack());
  item.set_milp_hash("tiny");
  EXPECT_EQ(Ask(item).results(0).objective(), 11);
  item.clear_milp();
  item.mutable_objectives(0)->set_coefficients(0, 20);
  EXPECT_THAT(Ask(item).results(0).values(), ElementsAre(1, 0, 0));
  item.set_milp_hash("never sent");
  EXPECT_TRUE(Ask(item).unknown_milp());
}

TEST_F(SolverServiceTest, ChangesBuildOnTheItemBeforeAndLeaveTheHeldProgramAlone) {
  v1::SolveBatchesRequest request;
  const auto add = [&](const std::string& text) -> v1::SolveItem& {
    return *request.mutable_batch()->add_items() =
               Parse<v1::SolveItem>(text + " objectives { coefficients: [10, 7, 4] }");
  };
  add("changes {}");
  *add("milp_hash: 'tiny'").mutable_milp() = TinyKnapsack();
  // The capacity is at 10, and the weights follow it.
  add("changes { positions: 10 values: 9 }");
  add("changes { positions: 13 values: 0 }");
  add("changes {}");
  add("milp_hash: 'tiny'");
  add("changes { positions: 14 values: 1 }");
  add("changes {}");
  add("milp_hash: 'tiny'");
  add("changes { values: 1 }");
  ASSERT_TRUE(wire_->Write(request));
  const v1::SolveBatchesResponse response = Next();
  std::vector<double> optima;
  for (const v1::ItemResult& item : response.result().items())
    optima.push_back(item.unknown_milp() ? -1 : item.results(0).objective());
  EXPECT_THAT(optima, ElementsAre(-1, 11, 17, 21, 21, 11, -1, -1, 11, -1));
}

TEST_F(SolverServiceTest, ChangesCanSpoilAProgramAndMendIt) {
  v1::SolveBatchesRequest request;
  v1::SolveItem item = ItemOf(TinyKnapsack());
  *request.mutable_batch()->add_items() = item;
  item.clear_milp();
  for (const char* changes : {"positions: 10 values: 9", "positions: 11 values: nan",
                              "positions: 10 values: 7", "positions: 11 values: 5"}) {
    *item.mutable_changes() = Parse<v1::MilpChanges>(changes);
    *request.mutable_batch()->add_items() = item;
  }
  ASSERT_TRUE(wire_->Write(request));
  const v1::SolveBatchesResponse response = Next();
  std::vector<v1::SolveStatus> statuses;
  for (const v1::ItemResult& answer : response.result().items())
    statuses.push_back(answer.results(0).status());
  EXPECT_THAT(statuses, ElementsAre(v1::SOLVE_STATUS_OPTIMAL, v1::SOLVE_STATUS_OPTIMAL,
                                    v1::SOLVE_STATUS_INVALID, v1::SOLVE_STATUS_INVALID,
                                    v1::SOLVE_STATUS_OPTIMAL));
}

TEST_F(SolverServiceTest, ABadObjectiveSpoilsOnlyItsOwnResult) {
  v1::SolveItem item = ItemOf(TinyKnapsack());
  item.add_objectives()->add_coefficients(1);
  const v1::ItemResult answer = Ask(item);
  EXPECT_EQ(answer.results(0).status(), v1::SOLVE_STATUS_OPTIMAL);
  EXPECT_EQ(answer.results(1).detail(), "coefficients has 1 elements; expected 3");
}

TEST_F(SolverServiceTest, OtherBatchesPassASlowOneWhichCanBeCancelled) {
  Send(ItemOf(MarketSplit()), 1);
  Send(ItemOf(TinyKnapsack()), 2);
  EXPECT_EQ(Next().result().id(), 2);
  wire_->Write(Parse<v1::SolveBatchesRequest>("cancel_batch_id: 1"));
  EXPECT_EQ(Next().result().items(0).results(0).limit(), v1::LIMIT_CANCELLED);
}

TEST_F(SolverServiceTest, ABatchYieldsMidwayToItsOwnJobAloneAndKeepsItsProgram) {
  Send(ItemOf(MarketSplit()), 1);
  auto request = Parse<v1::SolveBatchesRequest>(R"(batch { id: 2 job: 7 yields: true
      items { objectives { coefficients: [10, 7, 4] } }
      items { objectives { coefficients: [10, 7, 4] } changes { positions: 10 values: 9 } }
      items { objectives { coefficients: [10, 7, 4] } changes {} } })");
  *request.mutable_batch()->mutable_items(0)->mutable_milp() = TinyKnapsack();
  request.mutable_batch()->mutable_items(1)->mutable_options()->set_node_limit(kGatedNodeLimit);
  ASSERT_TRUE(wire_->Write(request));
  gate_.reached.WaitForNotification();
  Send(ItemOf(TinyKnapsack()), 3, /*job=*/8);
  Send(ItemOf(TinyKnapsack()), 4, /*job=*/7, /*yields=*/true);
  Send(ItemOf(TinyKnapsack()), 5, /*job=*/7);
  while (service_.queued_batches() < 3) absl::SleepFor(absl::Milliseconds(1));
  gate_.opened.Notify();

  std::vector<std::pair<int, double>> last_optima;
  for (int i = 0; i < 4; ++i) {
    const v1::BatchResult result = Next().result();
    last_optima.emplace_back(result.id(), result.items().rbegin()->results(0).objective());
  }
  EXPECT_THAT(last_optima, ElementsAre(Pair(5, 11), Pair(2, 17), Pair(3, 11), Pair(4, 11)));
}

TEST_F(SolverServiceTest, HangingUpStopsTheStreamsSolves) {
  Send(ItemOf(MarketSplit()));
  while (service_.busy_share() == 0) absl::SleepFor(absl::Milliseconds(1));
  context_.TryCancel();
  service_.Drain(absl::Minutes(1));
  EXPECT_EQ(service_.busy_share(), 0);
}

TEST_F(SolverServiceTest, ADrainIsAnnouncedAndWorkAlreadySentIsAnswered) {
  const std::jthread drainer([&] { service_.Drain(absl::Minutes(1)); });
  EXPECT_TRUE(Next().draining());
  Send(ItemOf(TinyKnapsack()));
  wire_->WritesDone();
  EXPECT_EQ(Next().result().items(0).results(0).objective(), 11);
  EXPECT_TRUE(wire_->Finish().ok());
}

TEST_F(SolverServiceTest, ASecondServerCannotTakeThePort) {
  SolverService second(1, metrics_);
  EXPECT_THAT(RpcServer::Start({.listen = server_.address}, second),
              FailsWith(absl::StatusCode::kUnavailable, "in use"));
}

TEST_F(SolverServiceTest, SpoiledRequestsGetAStatusAndOnlyFeasiblePoints) {
  int invalid = 0;
  for (int seed = 0; seed < 3000; ++seed) {
    KeyedRandom random(seed, Purpose::kTestTask);
    v1::SolveItem item = ItemOf(RandomMilp(random, /*bounded_integers=*/seed % 2 == 0));
    item.mutable_options()->set_engine(static_cast<v1::Engine>(seed % 4));
    if (seed % 3 != 0) {
      SpoilOneField(item, random);
    } else if (!item.ParseFromString(SpoilOneByte(item.SerializeAsString(), random))) {
      continue;
    }
    item.mutable_options()->set_node_limit(200);
    const v1::ItemResult answer = Ask(item);
    for (const v1::SolveResult& result : answer.results()) {
      ASSERT_NE(result.status(), v1::SOLVE_STATUS_UNSPECIFIED) << "seed " << seed;
      invalid += result.status() == v1::SOLVE_STATUS_INVALID ? 1 : 0;
      if (result.values().empty() || !item.has_milp()) continue;
      ASSERT_TRUE(IsFeasible(item.milp(), View(result.values()), item.options().relax()))
          << "seed " << seed;
    }
  }
  EXPECT_GT(invalid, 500);
}

}  // namespace
}  // namespace solvent
