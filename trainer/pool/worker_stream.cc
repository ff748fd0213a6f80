#include "trainer/pool/worker_stream.h"

#include <atomic>
#include <deque>
#include <optional>
#include <thread>
#include <utility>

#include "absl/log/absl_log.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "common/milp_changes.h"
#include "common/process.h"
#include "common/recent_programs.h"
#include "common/solver_version.h"
#include "common/status_macros.h"
#include "solvent/v1/solver_service.grpc.pb.h"

namespace solvent {
namespace {

constexpr size_t kFirstArenaBlockBytes = 16 << 10;
constexpr size_t kMostAnchors = 4;
constexpr int kMostThreads = 1 << 16;
constexpr absl::Duration kSharedFateWindow = absl::Milliseconds(250);

using Wire = grpc::ClientReaderWriter<v1::SolveBatchesRequest, v1::SolveBatchesResponse>;

// A process that dies has its connection closed. One that just falls silent was frozen, cut off or
// lost with its machine, which no request can cause.
bool FellSilent(const absl::Status& status) {
  const std::string message = absl::AsciiStrToLower(status.message());
  return absl::StrContains(message, "ping") || absl::StrContains(message, "keepalive") ||
         absl::StrContains(message, "timed out") || absl::StrContains(message, "no route");
}

// The weak pointer keeps a task's address from passing to another, since Share makes the task and
// its counts in one block.
using HeldPrograms = RecentPrograms<std::weak_ptr<const SharedTask>>;

// Hashing a smaller program costs more than sending it again.
bool IsLarge(const SharedTask& task) { return task.approximate_bytes() >= 16 << 10; }

// A large program goes by its hash, so that later jobs find it too, and a small one by its address.
std::string WireKey(const SharedTask& task) {
  if (task.travels_as_costs()) return task.task_hash();
  return IsLarge(task) ? task.milp_hash() : absl::StrCat(absl::Hex(&task));
}

// A large program that differs in many numbers is left to the worker's cache.
bool PackAsChanges(const SharedTask& previous, const SharedTask& task, v1::SolveItem& item) {
  constexpr int kLeastBytesForEachChange = 64;
  v1::MilpChanges& changes = *item.mutable_changes();
  if (&previous == &task) return true;
  if (FindChanges(previous.milp(), task.milp(), changes) &&
      (!IsLarge(task) || std::int64_t{kLeastBytesForEachChange} * changes.positions_size() <=
                             task.approximate_bytes())) {
    return true;
  }
  item.clear_changes();
  return false;
}

absl::Status CheckHello(const v1::WorkerHello& hello) {
  if (hello.capacity() < 1 || hello.capacity() > kMostThreads)
    return absl::InternalError("it did not state a capacity");
  if (hello.solver_version() == kSolverVersion || !hello.oracle().empty()) return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrCat("its solver has version ", hello.solver_version(), " and this trainer's has ",
                   kSolverVersion, ", so their answers may differ; run one release on both"));
}

class Conversation {
 public:
  Conversation(Wire& wire, Dispatcher& dispatcher, Dispatcher::Worker& worker,
               const v1::WorkerHello& hello)
      : wire_(wire),
        dispatcher_(dispatcher),
        worker_(worker),
        cache_bytes_(hello.program_cache_bytes()) {}

  // Runs on a thread of its own, since a write to a frozen worker blocks.
  void SendOrders() {
    HeldPrograms held(cache_bytes_);
    while (const auto order = dispatcher_.NextOrder(worker_)) {
      if (missed_.exchange(false)) held = HeldPrograms(cache_bytes_);
      google::protobuf::Arena arena({.start_block_size = kFirstArenaBlockBytes});
      auto& request = *google::protobuf::Arena::Create<v1::SolveBatchesRequest>(&arena);
      if (order->cancel) {
        request.set_cancel_batch_id(order->batch->id);
      } else {
        Pack(*order->batch, held, *request.mutable_batch());
      }
      if (!wire_.Write(request)) return;
    }
    wire_.WritesDone();
  }

  // Fails if the worker cannot be trusted.
  absl::Status ReceiveAnswers() {
    v1::SolveBatchesResponse response;
    while (wire_.Read(&response)) {
      if (response.draining()) dispatcher_.Drain(worker_);
      if (response.failed()) {
        failed_ = true;
        dispatcher_.StopOrders(worker_);
      }
      if (response.has_result()) SOLVENT_RETURN_IF_ERROR(Receive(*response.mutable_result()));
    }
    return absl::OkStatus();
  }

  // Whether the worker said that it could not answer.
  bool failed() const { return failed_; }

 private:
  // The message is on an arena, and borrows the batch's programs, options and objectives without a
  // copy.
  void Pack(const Batch& batch, HeldPrograms& held, v1::SolveBatch& packed) {
    packed.set_id(batch.id);
    packed.set_job(batch.lane_id);
    packed.set_yields(batch.yields);
    const SharedTask* latest = nullptr;
    for (const Slot& slot : batch.slots) {
      const WorkItem& work = slot.entry().item;
      v1::SolveItem& item = *packed.add_items();
      item.unsafe_arena_set_allocated_options(const_cast<v1::SolveOptions*>(&work.options));
      if (const v1::Milp& milp = work.task->milp(); milp.has_oracle()) {
        *item.mutable_milp()->mutable_oracle() = milp.oracle();
        *item.mutable_milp()->mutable_row_lower() = milp.row_lower();
      } else {
        PackProgram(work.task, std::exchange(latest, work.task.get()), held, packed);
      }
      PackObjectives(work, item);
    }
  }

  // It is for the batch's last item. `previous` is the task of the one before that, or null.
  void PackProgram(const TaskPtr& task, const SharedTask* previous, HeldPrograms& held,
                   v1::SolveBatch& packed) {
    v1::SolveItem& item = *packed.mutable_items()->rbegin();
    if (previous != nullptr && PackAsChanges(*previous, *task, item)) return;
    item.set_milp_hash(WireKey(*task));
    if (cache_bytes_ > 0 && held.Find(item.milp_hash()) != nullptr) return;
    if (IsLarge(*task) && cache_bytes_ > 0) {
      if (previous == nullptr && PackAfterAnchor(*task, held, packed)) return;
      anchors_.push_front(task);
      if (anchors_.size() > kMostAnchors) anchors_.pop_back();
    }
    item.unsafe_arena_set_allocated_milp(const_cast<v1::Milp*>(&task->milp()));
    if (task->travels_as_costs())
      item.unsafe_arena_set_allocated_cost_map(const_cast<v1::CostMap*>(&task->task().cost_map()));
    held.Add(item.milp_hash(), static_cast<std::int64_t>(item.milp().ByteSizeLong()), task);
  }

  static void PackObjectives(const WorkItem& work, v1::SolveItem& item) {
    const bool as_costs = work.task->travels_as_costs() && !item.has_changes() &&
                          work.costs.size() == work.objectives.size();
    for (int i = 0; i < work.objectives.size(); ++i) {
      const v1::Objective& objective = work.objectives[i];
      if (!as_costs) {
        item.mutable_objectives()->UnsafeArenaAddAllocated(const_cast<v1::Objective*>(&objective));
        continue;
      }
      (*item.add_objectives() = objective).clear_coefficients();
      *item.add_costs() = work.costs[i];
    }
  }

  // Changes are relative to the item before. To let a batch's first item go as changes too, this
  // puts before it one that only names a like program that the worker holds, and has nothing to
  // solve.
  bool PackAfterAnchor(const SharedTask& task, HeldPrograms& held, v1::SolveBatch& packed) const {
    v1::SolveItem& first = *packed.mutable_items(0);
    for (const TaskPtr& anchor : anchors_) {
      if (held.Find(WireKey(*anchor)) == nullptr || !PackAsChanges(*anchor, task, first)) continue;
      first.clear_milp_hash();
      packed.add_items()->set_milp_hash(WireKey(*anchor));
      packed.mutable_items()->SwapElements(0, 1);
      return true;
    }
    return false;
  }

  absl::Status Receive(v1::BatchResult& result) {
    const std::shared_ptr<Batch> batch = dispatcher_.FindOpenBatch(worker_, result.id());
    if (batch != nullptr && result.items_size() == batch->slots.size() + 1 &&
        result.items(0).results().empty())
      result.mutable_items()->DeleteSubrange(0, 1);  // It answers an anchor.
    if (batch == nullptr || result.items_size() != batch->slots.size()) {
      return absl::InternalError("it answered a batch that it was not sent");
    }
    for (int i = 0; i < result.items_size(); ++i) {
      const WorkItem& work = batch->slots[i].entry().item;
      if (!work.task->oracle().empty()) CompleteOracleAnswer(work, *result.mutable_items(i));
      SOLVENT_RETURN_IF_ERROR(CheckAnswer(work, result.items(i)));
      if (result.items(i).unknown_milp()) missed_ = true;
    }
    dispatcher_.Deliver(worker_, *batch, std::move(result));
    return absl::OkStatus();
  }

  Wire& wire_;
  Dispatcher& dispatcher_;
  Dispatcher::Worker& worker_;
  const std::int64_t cache_bytes_;
  // The large programs that were last sent whole, the latest first. They belong to the sender.
  std::deque<TaskPtr> anchors_;
  bool failed_ = false;
  // Whether the worker lacked a program that it was thought to hold.
  std::atomic<bool> missed_ = false;
};

}  // namespace

StreamOutcome RunWorkerStream(const Dialer& dialer, const std::string& address,
                              const std::string& host, Dispatcher& dispatcher,
                              const std::stop_token& stop) {
  using Kind = StreamOutcome::Kind;
  const auto stub = v1::SolverService::NewStub(dialer.Dial(address, host));
  const auto context = dialer.NewContext();
  const std::stop_callback on_stop(stop, [&] { context->TryCancel(); });
  const std::unique_ptr<Wire> wire = stub->SolveBatches(context.get());
  const auto hang_up = [&] {
    context->TryCancel();
    for (v1::SolveBatchesResponse unread; wire->Read(&unread);) {
    }
  };

  v1::SolveBatchesResponse greeting;
  if (!wire->Read(&greeting)) return {Kind::kUnreachable, FromGrpc(wire->Finish())};
  const v1::WorkerHello& hello = greeting.hello();
  const absl::Status usable = CheckHello(hello);
  const auto worker = usable.ok() ? dispatcher.AddWorker({.id = hello.worker_id(),
                                                          .address = address,
                                                          .threads = hello.capacity(),
                                                          .remote = true,
                                                          .can_yield = hello.oracle().empty(),
                                                          .oracle = hello.oracle()})
                                  : nullptr;
  if (worker == nullptr) {
    hang_up();
    wire->Finish();
    return {usable.ok() ? Kind::kDuplicate : Kind::kUntrusted, usable};
  }
  ABSL_LOG(INFO) << "worker " << address << " joined with " << hello.capacity() << " threads"
                 << (hello.oracle().empty() ? "" : " for the oracle " + Printable(hello.oracle()));

  Conversation conversation(*wire, dispatcher, *worker, hello);
  std::jthread sender([&] { conversation.SendOrders(); });
  const absl::Status trust = conversation.ReceiveAnswers();
  if (!trust.ok()) hang_up();
  // Finish may not run beside a write, and the worker's items must wait for its status.
  dispatcher.StopOrders(*worker);
  sender.join();
  const absl::Status ended = FromGrpc(wire->Finish());
  const bool crashed =
      trust.ok() && !stop.stop_requested() && (conversation.failed() || !FellSilent(ended));
  // Workers that die together must all be noticed before their solves are tried on one another.
  if (crashed && !ended.ok()) absl::SleepFor(kSharedFateWindow);
  dispatcher.RemoveWorker(*worker, crashed ? absl::StrCat(address, ": ", ended.ToString()) : "");
  return trust.ok() ? StreamOutcome{Kind::kEnded, ended} : StreamOutcome{Kind::kUntrusted, trust};
}

}  // namespace solvent
