// The dispatcher's choices: which items form a batch, who gets it, and when it is copied.
#include <algorithm>
#include <utility>

#include "trainer/pool/dispatcher.h"

namespace solvent {
namespace {

// A batch should take longer than its round trip, yet not hold a worker that urgent work may want.
constexpr double kShortestRemoteBatchSeconds = 2e-3;
constexpr double kShortestLocalBatchSeconds = 3e-4;
constexpr double kLongestBatchSeconds = 20e-3;
constexpr std::int64_t kLargestBatchBytes = 1 << 20;
// A thread with a batch this short gets its next one early, to hide the round trip. Longer ones
// would sit on a busy worker while another fell idle.
constexpr double kShortBatchSeconds = 30e-3;

constexpr double kStragglerFactor = 3;
constexpr double kUnmeasuredSolveSeconds = 20;
constexpr absl::Duration kYoungestStraggler = absl::Milliseconds(100);
// A hard solve looks like a slow worker, so copies get only this share of a busy pool.
constexpr int kThreadsPerCopy = 16;

// A worker with a batch this old may never be empty, so a suspect does not wait for it.
constexpr absl::Duration kLongestReservation = absl::Seconds(60);

bool TakesWork(const Dispatcher::Worker& worker) {
  return worker.listening && !worker.status.draining &&
         (worker.open.empty() || !worker.open.front()->alone);
}

double Load(const Dispatcher::Worker& worker) {
  return static_cast<double>(worker.open.size()) / worker.status.info.threads;
}

bool HasCredit(const Dispatcher::Worker& worker) {
  const auto is_short = [](const std::shared_ptr<Batch>& batch) {
    return batch->expected_seconds > 0 && batch->expected_seconds < kShortBatchSeconds;
  };
  return Load(worker) < 1 || (worker.status.info.remote && Load(worker) < 2 &&
                              std::ranges::all_of(worker.open, is_short));
}

double ExpectedSeconds(const Slot& slot) {
  return slot.ticket->lane->solve_seconds * slot.entry().item.objectives.size();
}

// The larger of the request and the answer is below this.
std::int64_t ApproximateBytes(const WorkItem& item) {
  return item.task->approximate_bytes() +
         (16LL * item.task->milp().objective_size() + 64) * item.objectives.size();
}

}  // namespace

void Dispatcher::Dispatch() {
  const Worker* reserved = DispatchSuspects();
  DispatchCopies(reserved);
  while (true) {
    Lane* next = nullptr;
    for (Lane& lane : lanes_) {
      if (HasWork(lane) && (next == nullptr || lane.charge < next->charge)) next = &lane;
    }
    Worker* worker = next == nullptr ? nullptr : LeastLoaded(reserved);
    if (worker == nullptr) return;
    Assign(*worker, TakeSlots(*next, worker->status.info.remote));
  }
}

Dispatcher::Worker* Dispatcher::DispatchSuspects() {
  for (; !suspects_.empty(); suspects_.pop_front()) {
    if (suspects_.front().settled()) continue;
    Worker* emptiest = nullptr;
    for (const auto& worker : workers_) {
      if (TakesWork(*worker) &&
          (emptiest == nullptr || worker->open.size() < emptiest->open.size())) {
        emptiest = worker.get();
      }
    }
    if (emptiest == nullptr) return nullptr;
    const bool alone = emptiest->open.empty();
    if (!alone && (absl::Now() - emptiest->open.front()->sent < kLongestReservation ||
                   !HasCredit(*emptiest))) {
      return emptiest;
    }
    Assign(*emptiest, {suspects_.front()}).alone = alone;
  }
  return nullptr;
}

void Dispatcher::DispatchCopies(const Worker* reserved) {
  for (; !stragglers_.empty(); stragglers_.pop_front()) {
    const Straggler& straggler = stragglers_.front();
    std::vector<Slot> slots = straggler.batch->slots;
    std::erase_if(slots, [](const Slot& slot) { return slot.settled(); });
    if (slots.empty() || straggler.worker->removed) continue;
    Worker* worker = LeastLoaded(reserved, straggler.worker.get());
    if (worker == nullptr) return;
    Assign(*worker, std::move(slots)).is_copy = true;
  }
}

Dispatcher::Worker* Dispatcher::LeastLoaded(const Worker* except, const Worker* also_except) {
  Worker* best = nullptr;
  for (const auto& worker : workers_) {
    if (worker.get() == except || worker.get() == also_except) continue;
    if (best != nullptr && Load(*worker) >= Load(*best)) continue;
    if (!TakesWork(*worker) || !HasCredit(*worker)) continue;
    best = worker.get();
    if (best->open.empty()) break;
  }
  return best;
}

// An even share of what waits, so that batches shrink as the queue does and workers end together.
// Each costs a message, so they shrink only to half a share of their ticket, and work that is done
// ahead, whose end nobody waits for, keeps a whole one.
std::vector<Slot> Dispatcher::TakeSlots(Lane& lane, bool remote) {
  const bool urgent = !lane.queues[0].empty();
  std::deque<Slot>& queue = lane.queues[urgent ? 0 : 1];
  const size_t fewest_shared = queue.front().ticket->entries.size() / (urgent ? 2 : 1);
  const double fair_seconds = ExpectedSeconds(queue.front()) *
                              static_cast<double>(std::max(queue.size(), fewest_shared)) /
                              capacity_;
  const double wanted_seconds =
      std::clamp(fair_seconds, remote ? kShortestRemoteBatchSeconds : kShortestLocalBatchSeconds,
                 kLongestBatchSeconds);
  std::vector<Slot> slots;
  double seconds = 0;
  std::int64_t bytes = 0;
  for (; !queue.empty(); queue.pop_front()) {
    if (queue.front().settled()) continue;
    bytes += ApproximateBytes(queue.front().entry().item);
    const bool full = seconds == 0 || seconds >= wanted_seconds || bytes > kLargestBatchBytes;
    if (!slots.empty() && full) break;
    seconds += ExpectedSeconds(queue.front());
    slots.push_back(std::move(queue.front()));
  }
  return slots;
}

Batch& Dispatcher::Assign(Worker& worker, std::vector<Slot> slots) {
  auto batch = std::make_shared<Batch>();
  batch->id = ++last_batch_id_;
  batch->sent = absl::Now();
  batch->slots = std::move(slots);
  for (const Slot& slot : batch->slots) {
    ++slot.entry().copies;
    batch->expected_seconds += ExpectedSeconds(slot);
  }
  worker.open.push_back(batch);
  worker.orders.push_back({batch});
  worker.orders_changed.Signal();
  return *batch;
}

void Dispatcher::FindStragglers(const Ticket& ticket) {
  if (!ticket.status.ok()) return;
  int copies = static_cast<int>(stragglers_.size());
  int idle_threads = 0;
  std::vector<Straggler> late;
  const absl::Time now = absl::Now();
  for (const auto& worker : workers_) {
    if (!worker->status.info.remote) continue;
    if (TakesWork(*worker)) {
      idle_threads +=
          std::max(0, worker->status.info.threads - static_cast<int>(worker->open.size()));
    }
    for (const auto& batch : worker->open) {
      copies += batch->is_copy && !batch->cancelled ? 1 : 0;
      if (batch->is_copy || batch->copied || batch->alone) continue;
      const bool awaited = std::ranges::any_of(batch->slots, [&](const Slot& slot) {
        return slot.ticket.get() == &ticket && !slot.settled();
      });
      const double expected = ticket.lane->solve_seconds == 0
                                  ? kUnmeasuredSolveSeconds
                                  : std::max(batch->expected_seconds, ticket.lane->solve_seconds);
      if (awaited && now - batch->sent >
                         std::max(kYoungestStraggler, absl::Seconds(kStragglerFactor * expected))) {
        late.push_back({batch, worker});
      }
    }
  }
  const int allowed = capacity_ / kThreadsPerCopy + (idle_threads > 0 ? 1 : 0);
  for (Straggler& straggler : late) {
    if (copies++ >= allowed) break;
    straggler.batch->copied = true;
    stragglers_.push_back(std::move(straggler));
  }
  Dispatch();
}

}  // namespace solvent
