#ifndef SOLVENT_SOLVER_WORKER_SOLVER_SERVICE_H_
#define SOLVENT_SOLVER_WORKER_SOLVER_SERVICE_H_

#include <atomic>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/synchronization/mutex.h"
#include "common/metrics.h"
#include "solvent/v1/solver_service.grpc.pb.h"
#include "solver_worker/item_solver.h"

namespace solvent {

// Solves the batches of all its streams on a fixed set of threads, in order of arrival, except
// where a batch yields.
class SolverService final : public v1::SolverService::Service {
 public:
  using Wire = grpc::ServerReaderWriter<v1::SolveBatchesResponse, v1::SolveBatchesRequest>;
  using SolverFactory = std::function<std::unique_ptr<ItemSolver>()>;

  SolverService(int threads, Metrics& metrics,
                const SolverFactory& make_solver = std::make_unique<ItemSolver>);
  // Stop the server first.
  ~SolverService() override;

  grpc::Status SolveBatches(grpc::ServerContext* context, Wire* wire) override;

  // Tells every trainer to send no more, and waits up to `grace` for them to hang up.
  void Drain(absl::Duration grace);

  int queued_batches();
  double busy_share() const { return static_cast<double>(busy_threads_) / capacity_; }

 private:
  class Stream;
  struct Batch;

  void ReadRequests(Wire& wire, Stream& stream, const grpc::ServerContext& context);
  void Enqueue(std::shared_ptr<Batch> batch);
  void Work(ItemSolver& solver);
  v1::BatchResult Answer(const Batch& batch, ItemSolver& solver);
  // Takes from the queue a batch that `running` yields to, if there is one.
  std::shared_ptr<Batch> TakeOvertaker(const Batch& running);
  static void Reply(Batch& batch, v1::BatchResult answer);

  const int capacity_;
  const std::string worker_id_;
  Metrics& metrics_;
  std::atomic<int> busy_threads_ = 0;
  absl::Mutex mutex_;
  absl::CondVar queue_changed_;
  std::deque<std::shared_ptr<Batch>> queue_ ABSL_GUARDED_BY(mutex_);
  absl::flat_hash_set<std::shared_ptr<Stream>> streams_ ABSL_GUARDED_BY(mutex_);
  bool draining_ ABSL_GUARDED_BY(mutex_) = false;
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  std::vector<std::jthread> threads_;
};

}  // namespace solvent

#endif  // SOLVENT_SOLVER_WORKER_SOLVER_SERVICE_H_
