#ifndef SOLVENT_TRAINER_POOL_DISPATCHER_H_
#define SOLVENT_TRAINER_POOL_DISPATCHER_H_

#include <cstdint>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "absl/status/status.h"
#include "absl/synchronization/mutex.h"
#include "common/metrics.h"
#include "trainer/pool/solve_batch.h"

namespace solvent {

struct WorkerInfo {
  std::string id;
  std::string address;
  int threads = 1;
  bool remote = false;
  // Whether it can put a batch aside for a more urgent one, which a local thread cannot.
  bool can_yield = false;
  // Set for a worker in this process: solves one of its batches on the calling thread.
  std::function<v1::BatchResult(const Batch&)> solve_here;
  // The user's solver that it runs, whose items alone it takes. It is empty for the engines.
  std::string oracle;
};

struct PoolSnapshot {
  struct Worker {
    WorkerInfo info;
    int open_batches = 0;
    std::int64_t solves = 0;
    bool draining = false;
  };
  std::vector<Worker> workers;
  std::int64_t queued_items = 0;
};

// Decides which worker solves what. It knows no transport: a worker is whoever takes orders and
// delivers results. Since solves are pure, nothing decided here can change an answer. Thread-safe.
class Dispatcher {
 public:
  // A batch for a worker to start, or to stop.
  struct Order {
    std::shared_ptr<Batch> batch;
    bool cancel = false;
  };

  // A worker's load, its slowness, its count of open batches and its number. The lowest is chosen.
  using Rank = std::tuple<double, double, size_t, std::uint64_t>;

  // The dispatcher's record of one worker. Only the dispatcher may touch its fields.
  struct Worker {
    // Workers are numbered in the order in which they came.
    std::uint64_t number = 0;
    PoolSnapshot::Worker status;
    std::vector<std::shared_ptr<Batch>> open;
    std::deque<Order> orders;
    absl::CondVar orders_changed;
    // A moving mean of the ratio of its batches' times to their expected times. A slow worker's is
    // above 1.
    double pace = 1;
    // The least time that a batch has taken beyond its solves, which is the network's round trip.
    std::optional<double> round_trip_seconds;
    // Its key among the workers with room, if it is one of them.
    Rank rank;
    bool listening = true;
    bool removed = false;
  };

  // Describes the batch that a worker is being chosen for. The default is a batch that does not
  // yield, from no lane in particular.
  struct Claim {
    std::uint64_t lane_id = 0;
    bool may_yield = false;
    std::string_view oracle;
  };

  explicit Dispatcher(Metrics& metrics) : metrics_(metrics) {}

  // Jobs call the methods from here to SolvesDone. A lane's `parent` must outlive it.
  Lane& OpenLane(std::string name, Lane* parent = nullptr);
  // For a lane with a parent. One that ceases to be spare goes on level with that.
  void SetSpare(Lane& lane, bool is_spare);
  void SetOracle(Lane& lane, const std::string& oracle);
  // Fails the lane's open tickets and stops their solves. The lane may submit more afterwards.
  void DropWork(Lane& lane);
  // Fails the lane's tickets, now and later, and stops their solves.
  void CancelLane(Lane& lane);
  void CloseLane(Lane& lane);
  std::shared_ptr<Ticket> Submit(Lane& lane, std::vector<WorkItem> items, Urgency urgency);
  bool HasEnded(const Ticket& ticket);
  absl::Status Wait(Ticket& ticket, absl::Time deadline = absl::InfiniteFuture());
  // Takes at least one ticket, all of one lane. Returns the status of the first that has ended.
  absl::Status WaitForAny(std::span<Ticket* const> tickets, absl::Time deadline);
  double MeanSolveSeconds(const Lane& lane);
  double TotalSolveSeconds(const Lane& lane);
  std::int64_t SolvesDone(const Lane& lane);

  // The workers' transports call the methods from here to RemoveWorker. AddWorker returns null if
  // the worker is already here, under another address.
  std::shared_ptr<Worker> AddWorker(WorkerInfo info);
  // Waits for the worker's next order. Returns nothing once the worker is removed, or has drained.
  std::optional<Order> NextOrder(Worker& worker);
  std::shared_ptr<Batch> FindOpenBatch(Worker& worker, std::uint64_t id);
  // `result` has an item for each of the open batch's slots.
  void Deliver(Worker& worker, Batch& batch, v1::BatchResult result);
  // Gives the worker no more batches, and lets it finish those that it has.
  void Drain(Worker& worker);
  // Makes NextOrder return nothing from now on. RemoveWorker must follow.
  void StopOrders(Worker& worker);
  // Gives the worker's unanswered items to the others. If the worker crashed, so that one of those
  // items may be the cause, `crash` says how. Otherwise it is empty.
  void RemoveWorker(Worker& worker, std::string_view crash = "");

  // These count the threads that take work: all of them, and those that can take a lane's.
  int capacity();
  int CapacityFor(const Lane& lane);
  bool AwaitCapacity(absl::Duration timeout, const std::string& oracle = "");
  // Whether no worker is here for the latest work of the lane of this name.
  bool LacksWorkers(std::string_view lane_name);
  PoolSnapshot Snapshot();

 private:
  // The methods from here to FindStragglers are in placement.cc.
  void Dispatch() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // A suspect is an item that a worker held when it crashed, and it runs alone on an empty worker.
  // If one has to wait, this returns the worker that is to be left to run empty for it.
  Worker* DispatchSuspects() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void DispatchCopies(const Worker* reserved) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // Follows a change in a worker's batches or pace.
  void Rerank(Worker& worker) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  Worker* LeastLoaded(Claim claim, const Worker* except, const Worker* also_except = nullptr)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  std::vector<Slot> TakeSlots(Lane& lane, const Worker& worker, bool yields)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  Batch& Assign(Worker& worker, std::vector<Slot> slots, bool yields = false)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void FindStragglers(const Ticket& ticket) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  int ThreadsFor(std::string_view oracle) const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // Takes its threads out of the count, unless it has been draining already.
  void StopCounting(Worker& worker) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  bool SolveForLocalWorker(const Ticket& ticket) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void CancelUnwantedBatches() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Requeue(const Slot& slot) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  struct Straggler {
    std::shared_ptr<Batch> batch;
    std::shared_ptr<Worker> worker;
  };

  Metrics& metrics_;
  absl::Mutex mutex_;
  std::list<Lane> lanes_ ABSL_GUARDED_BY(mutex_);
  std::vector<std::shared_ptr<Worker>> workers_ ABSL_GUARDED_BY(mutex_);
  // The workers that may have room for a batch that does not yield, the least loaded first, so that
  // choosing among them does not take longer as the pool grows.
  std::map<Rank, Worker*> with_room_ ABSL_GUARDED_BY(mutex_);
  std::deque<Slot> suspects_ ABSL_GUARDED_BY(mutex_);
  std::vector<Straggler> stragglers_ ABSL_GUARDED_BY(mutex_);
  // By oracle.
  std::map<std::string, int, std::less<>> threads_ ABSL_GUARDED_BY(mutex_);
  std::uint64_t last_worker_number_ ABSL_GUARDED_BY(mutex_) = 0;
  std::uint64_t last_lane_id_ ABSL_GUARDED_BY(mutex_) = 0;
  std::uint64_t last_batch_id_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_POOL_DISPATCHER_H_
