#ifndef SOLVENT_TRAINER_POOL_SOLVER_POOL_H_
#define SOLVENT_TRAINER_POOL_SOLVER_POOL_H_

#include <memory>
#include <span>
#include <stop_token>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "common/rpc_options.h"
#include "trainer/pool/dispatcher.h"

namespace solvent {

class RemoteWorkers;

// A status may have a payload of this name, which holds a code for programs to act on. The service
// sends that code in a trailer of the same name.
inline constexpr std::string_view kErrorCodeKey = "solvent-error-code";
// The code of a refusal for want of workers, which a client must tell from a trainer that is down.
inline constexpr std::string_view kNoWorkerCode = "no-worker";

struct PoolOptions {
  // Each is HOST:PORT, and a host may resolve to many workers. With none, the pool uses local
  // threads.
  std::vector<std::string> workers;
  int local_threads = 1;
  SecurityFiles security;
  int max_message_mb = kDefaultMaxMessageMb;
};

// Local threads or remote workers behind one interface.
class SolverPool {
 public:
  static absl::StatusOr<std::unique_ptr<SolverPool>> Create(const PoolOptions& options,
                                                            Metrics& metrics);
  ~SolverPool();

  // Returns Unavailable, with the addresses and kNoWorkerCode, if no worker for an oracle is in
  // reach in time. The empty name stands for Solvent's engines.
  absl::Status AwaitWorker(const std::string& oracle = "",
                           absl::Duration timeout = absl::Seconds(10));
  // Takes a worker on this machine into the pool, with no TLS or token, beside any local threads.
  void AddPrivateWorker(const std::string& address);

  Dispatcher& dispatcher() { return dispatcher_; }

 private:
  SolverPool(const PoolOptions& options, Metrics& metrics);

  const std::vector<std::string> names_;
  Dispatcher dispatcher_;
  std::vector<std::jthread> local_workers_;
  std::unique_ptr<RemoteWorkers> remote_workers_;
  std::unique_ptr<RemoteWorkers> private_workers_;
};

// One job's access to the pool. Its solves are cancelled when it ends, or is asked to stop.
class PoolLane {
 public:
  PoolLane(SolverPool& pool, std::string name, const std::stop_token& stop);
  // A further lane of the same job, for another thread. `beside` must outlive it.
  PoolLane(const PoolLane& beside, std::string name, const std::stop_token& stop);
  ~PoolLane();

  std::shared_ptr<Ticket> Submit(std::vector<WorkItem> items, Urgency urgency) {
    return dispatcher_.Submit(lane_, std::move(items), urgency);
  }
  bool HasEnded(const Ticket& ticket) { return dispatcher_.HasEnded(ticket); }
  // Waits for a ticket's solves. If no worker is left, it waits for one to come.
  absl::Status Wait(Ticket& ticket, absl::Time deadline = absl::InfiniteFuture());
  // Waits so for one of several.
  absl::Status WaitForAny(std::span<Ticket* const> tickets,
                          absl::Time deadline = absl::InfiniteFuture());
  // From then on, every wait for solves that are not done ends with DEADLINE_EXCEEDED.
  void set_deadline(absl::Time deadline) { deadline_ = deadline; }
  // A lane beside another may be spare: its solves then take only threads that no job has a use
  // for.
  void set_spare(bool is_spare) { dispatcher_.SetSpare(lane_, is_spare); }
  // Gives up all that was submitted, so that it does not hold up what comes next.
  void DropWork() { dispatcher_.DropWork(lane_); }

  // Says which oracle its work will need, before it has submitted any.
  void set_oracle(const std::string& oracle) { dispatcher_.SetOracle(lane_, oracle); }
  // Does that, and then waits as the pool does.
  absl::Status AwaitWorker(const std::string& oracle);
  // Those that can take its work.
  int pool_threads() { return dispatcher_.CapacityFor(lane_); }
  // This is zero until a solve has come back.
  double mean_solve_seconds() { return dispatcher_.MeanSolveSeconds(lane_); }
  // These two count the solves of the lanes beside this one too. Any thread may ask.
  double solving_seconds() { return dispatcher_.TotalSolveSeconds(lane_); }
  std::int64_t solves_done() { return dispatcher_.SolvesDone(lane_); }
  double waiting_seconds() const { return absl::ToDoubleSeconds(waited_); }

 private:
  PoolLane(SolverPool& pool, Lane* parent, std::string name, const std::stop_token& stop);

  SolverPool& pool_;
  Dispatcher& dispatcher_;
  Lane& lane_;
  absl::Duration waited_;
  absl::Time deadline_ = absl::InfiniteFuture();
  std::optional<std::stop_callback<std::function<void()>>> on_stop_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_POOL_SOLVER_POOL_H_
