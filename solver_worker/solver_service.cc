#include "solver_worker/solver_service.h"

#include <algorithm>
#include <cstdint>
#include <list>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/log/absl_log.h"
#include "common/cost_map.h"
#include "common/exceptions.h"
#include "common/milp_changes.h"
#include "common/recent_programs.h"
#include "common/rpc.h"
#include "common/sha256.h"
#include "common/solver_version.h"
#include "common/validation.h"

namespace solvent {
namespace {

constexpr std::int64_t kProgramCacheBytes = 8 << 20;
constexpr size_t kFirstArenaBlockBytes = 16 << 10;
constexpr int kLongestHash = 64;
// A client that ignores its credit is left unread, rather than queued without end.
constexpr int kOpenBatchesPerThread = 8;

// Returns the item's objectives with the coefficients that its costs give, or none if it has no
// costs. One whose costs do not fit the map gets no coefficients, and so is invalid.
Objectives FromCosts(const v1::Task& task, const v1::SolveItem& item) {
  if (item.costs().empty()) return {};
  Objectives objectives = item.objectives();
  for (int i = 0; i < objectives.size(); ++i) {
    objectives[i].clear_coefficients();
    if (i >= item.costs_size() || !task.has_cost_map() ||
        item.costs(i).values_size() != task.cost_map().cost_count())
      continue;
    const std::vector<double> coefficients = ObjectiveFor(task, View(item.costs(i).values()));
    objectives[i].mutable_coefficients()->Assign(coefficients.begin(), coefficients.end());
  }
  return objectives;
}

}  // namespace

struct SolverService::Batch {
  // The stream waits for its batches, so it must hear of one that an exception drops too.
  ~Batch();

  Stream& stream;
  // Holds the request, whose many small parts then cost one allocation and one release.
  std::unique_ptr<google::protobuf::Arena> arena;
  v1::SolveBatch& request;
  // One for each item; null where it comes as changes, or the stream does not hold it.
  std::vector<std::shared_ptr<const v1::Task>> programs;
  std::atomic<bool> cancelled = false;
};

// One trainer's connection, and the batches that it is still owed.
class SolverService::Stream {
 public:
  explicit Stream(Wire& wire) : wire_(&wire) {}

  void Write(const v1::SolveBatchesResponse& response) {
    const absl::MutexLock lock(write_mutex_);
    if (wire_ != nullptr) wire_->Write(response);
  }

  void Close() {
    const absl::MutexLock lock(write_mutex_);
    wire_ = nullptr;
  }

  // Called by the reading thread alone, so that the cache follows the order of the wire.
  std::shared_ptr<const v1::Task> ProgramOf(const v1::SolveItem& item) {
    if (item.has_changes()) return nullptr;
    if (!item.has_milp()) {
      const auto* held = programs_.Find(item.milp_hash());
      return held == nullptr ? nullptr : *held;
    }
    auto task = std::make_shared<v1::Task>();
    *task->mutable_milp() = item.milp();
    if (item.has_cost_map()) {
      *task->mutable_cost_map() = item.cost_map();
      if (!ValidateTask(*task).ok()) task->clear_cost_map();
    }
    if (!item.milp_hash().empty() && item.milp_hash().size() <= kLongestHash) {
      programs_.Add(item.milp_hash(), static_cast<std::int64_t>(item.milp().ByteSizeLong()), task);
    }
    return task;
  }

  void Open(Batch& batch) {
    const absl::MutexLock lock(mutex_);
    open_.push_back(&batch);
  }

  void Release(Batch& batch) {
    const absl::MutexLock lock(mutex_);
    open_.remove(&batch);
  }

  template <typename Predicate>
  void CancelIf(Predicate matches) {
    const absl::MutexLock lock(mutex_);
    for (Batch* batch : open_) {
      if (matches(batch->request.id())) batch->cancelled = true;
    }
  }

  // Gives up the stream's batches, and asks the trainer to hang up, which lets it hear the cause.
  // Another worker may have more memory, so this is not the result of a solve.
  void Fail(const std::exception& error) {
    const absl::Status cause = StatusOfException(error, "worker");
    ABSL_LOG(ERROR) << "giving up a trainer's batches: " << cause.message();
    CancelIf([](std::uint64_t) { return true; });
    {
      const absl::MutexLock lock(mutex_);
      status_.Update(cause);
    }
    v1::SolveBatchesResponse notice;
    notice.set_failed(true);
    Write(notice);
  }

  absl::Status status() {
    const absl::MutexLock lock(mutex_);
    return status_;
  }

  // Cancels everything if the client goes away meanwhile.
  void AwaitOpenAtMost(int count, const grpc::ServerContext& context) {
    const absl::MutexLock lock(mutex_);
    const auto few = [&] { return open_.size() <= count; };
    while (!mutex_.AwaitWithTimeout(absl::Condition(&few), absl::Milliseconds(20))) {
      if (!context.IsCancelled()) continue;
      for (Batch* batch : open_) batch->cancelled = true;
    }
  }

 private:
  absl::Mutex write_mutex_;
  Wire* wire_ ABSL_GUARDED_BY(write_mutex_);
  RecentPrograms<std::shared_ptr<const v1::Task>> programs_{kProgramCacheBytes};
  absl::Mutex mutex_;
  std::list<Batch*> open_ ABSL_GUARDED_BY(mutex_);
  absl::Status status_ ABSL_GUARDED_BY(mutex_);
};

SolverService::Batch::~Batch() { stream.Release(*this); }

SolverService::SolverService(int threads, Metrics& metrics, const SolverFactory& make_solver)
    : capacity_(threads), worker_id_(RandomHex(16)), metrics_(metrics) {
  const auto shared = std::make_shared<SharedPreparations>();
  for (int i = 0; i < threads; ++i) {
    std::unique_ptr<ItemSolver> solver = make_solver();
    solver->ShareWithOthers(shared);
    threads_.emplace_back([this, own = std::move(solver)] { Work(*own); });
  }
}

SolverService::~SolverService() {
  const absl::MutexLock lock(mutex_);
  stopping_ = true;
  queue_changed_.SignalAll();
}

grpc::Status SolverService::SolveBatches(grpc::ServerContext* context, Wire* wire) {
  const auto stream = std::make_shared<Stream>(*wire);
  v1::SolveBatchesResponse greeting;
  greeting.mutable_hello()->set_worker_id(worker_id_);
  greeting.mutable_hello()->set_capacity(capacity_);
  greeting.mutable_hello()->set_program_cache_bytes(kProgramCacheBytes);
  greeting.mutable_hello()->set_solver_version(kSolverVersion);
  {
    const absl::MutexLock lock(mutex_);
    if (draining_) return {grpc::UNAVAILABLE, "the worker is stopping"};
    // Under the lock, so that no notice of a drain can come before the greeting.
    stream->Write(greeting);
    streams_.insert(stream);
  }

  try {
    ReadRequests(*wire, *stream, *context);
  } catch (const std::exception& error) {
    stream->Fail(error);
  }
  stream->AwaitOpenAtMost(0, *context);
  stream->Close();
  const absl::MutexLock lock(mutex_);
  streams_.erase(stream);
  return ToGrpc(stream->status());
}

void SolverService::ReadRequests(Wire& wire, Stream& stream, const grpc::ServerContext& context) {
  while (true) {
    auto arena = std::make_unique<google::protobuf::Arena>(
        google::protobuf::ArenaOptions{.start_block_size = kFirstArenaBlockBytes});
    auto& request = *google::protobuf::Arena::Create<v1::SolveBatchesRequest>(arena.get());
    if (!wire.Read(&request) || !stream.status().ok()) return;
    if (request.has_batch()) {
      Enqueue(std::make_shared<Batch>(stream, std::move(arena), *request.mutable_batch()));
      stream.AwaitOpenAtMost(kOpenBatchesPerThread * capacity_, context);
    } else if (request.has_cancel_batch_id()) {
      stream.CancelIf([&](std::uint64_t id) { return id == request.cancel_batch_id(); });
    }
  }
}

void SolverService::Enqueue(std::shared_ptr<Batch> batch) {
  for (const v1::SolveItem& item : batch->request.items()) {
    batch->programs.push_back(batch->stream.ProgramOf(item));
  }
  batch->stream.Open(*batch);
  const absl::MutexLock lock(mutex_);
  queue_.push_back(std::move(batch));
  queue_changed_.Signal();
}

void SolverService::Work(ItemSolver& solver) {
  while (true) {
    std::shared_ptr<Batch> batch;
    {
      const absl::MutexLock lock(mutex_);
      while (queue_.empty() && !stopping_) queue_changed_.Wait(&mutex_);
      if (queue_.empty()) return;
      batch = std::move(queue_.front());
      queue_.pop_front();
      ++busy_threads_;
    }
    try {
      v1::BatchResult answer;
      {
        const absl::Cleanup idle = [this] { --busy_threads_; };
        answer = Answer(*batch, solver);
      }
      Reply(*batch, std::move(answer));
    } catch (const std::exception& error) {
      solver.Forget();
      batch->stream.Fail(error);
    }
  }
}

void SolverService::Reply(Batch& batch, v1::BatchResult answer) {
  v1::SolveBatchesResponse response;
  *response.mutable_result() = std::move(answer);
  batch.stream.Write(response);
}

std::shared_ptr<SolverService::Batch> SolverService::TakeOvertaker(const Batch& running) {
  if (!running.request.yields()) return nullptr;
  const absl::MutexLock lock(mutex_);
  if (busy_threads_ < capacity_) return nullptr;
  const auto found = std::ranges::find_if(queue_, [&](const std::shared_ptr<Batch>& waiting) {
    return &waiting->stream == &running.stream && !waiting->request.yields() &&
           waiting->request.job() == running.request.job();
  });
  if (found == queue_.end()) return nullptr;
  std::shared_ptr<Batch> overtaker = std::move(*found);
  queue_.erase(found);
  return overtaker;
}

v1::BatchResult SolverService::Answer(const Batch& batch, ItemSolver& solver) {
  v1::BatchResult answer;
  answer.set_id(batch.request.id());
  std::shared_ptr<const v1::Milp> program;
  // A run of changes edits one copy.
  std::shared_ptr<v1::Milp> copy;
  for (int i = 0; i < batch.request.items_size(); ++i) {
    while (const std::shared_ptr<Batch> overtaker = TakeOvertaker(batch))
      Reply(*overtaker, Answer(*overtaker, solver));
    const v1::SolveItem& item = batch.request.items(i);
    const v1::MilpChanges& changes = item.changes();
    const std::shared_ptr<const v1::Task>& task = batch.programs[i];
    if (!item.has_changes()) program = {task, task == nullptr ? nullptr : &task->milp()};
    if (program != nullptr && !(changes.positions().empty() && changes.values().empty())) {
      if (program != copy) copy = std::make_shared<v1::Milp>(*program);
      program = ApplyChanges(changes, *copy) ? copy : nullptr;
      solver.NoteChanges(View(changes.values()));
    }
    v1::ItemResult& result = *answer.add_items();
    if (program == nullptr) {
      result.set_unknown_milp(true);
      metrics_.RecordRetries(1);
      continue;
    }
    const Objectives mapped = task == nullptr ? Objectives() : FromCosts(*task, item);
    result = solver.Solve(program, item.options(), mapped.empty() ? item.objectives() : mapped,
                          batch.cancelled);
    metrics_.RecordItem(result);
  }
  return answer;
}

void SolverService::Drain(absl::Duration grace) {
  std::vector<std::shared_ptr<Stream>> streams;
  {
    const absl::MutexLock lock(mutex_);
    draining_ = true;
    streams.assign(streams_.begin(), streams_.end());
  }
  v1::SolveBatchesResponse notice;
  notice.set_draining(true);
  for (const auto& stream : streams) stream->Write(notice);
  const absl::MutexLock lock(mutex_);
  const auto all_gone = [this] { return streams_.empty(); };
  mutex_.AwaitWithTimeout(absl::Condition(&all_gone), grace);
}

int SolverService::queued_batches() {
  const absl::MutexLock lock(mutex_);
  return static_cast<int>(queue_.size());
}

}  // namespace solvent
