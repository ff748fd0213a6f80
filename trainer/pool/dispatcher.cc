#include "trainer/pool/dispatcher.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "absl/log/absl_log.h"
#include "absl/strings/str_cat.h"

namespace solvent {
namespace {

// A batch should take longer than its round trip, yet not hold a worker that urgent work may want.
constexpr double kShortestRemoteBatchSeconds = 2e-3;
constexpr double kShortestLocalBatchSeconds = 3e-4;
constexpr double kLongestBatchSeconds = 10e-3;
constexpr std::int64_t kLargestBatchBytes = 1 << 20;
// A thread with a batch this short gets its next one early, to hide the round trip. Longer ones
// would sit on a busy worker while another fell idle.
constexpr double kShortBatchSeconds = 20e-3;

constexpr double kStragglerFactor = 3;
constexpr double kUnmeasuredSolveSeconds = 20;
constexpr absl::Duration kYoungestStraggler = absl::Milliseconds(100);
constexpr absl::Duration kStragglerCheckInterval = absl::Milliseconds(50);
// A hard solve looks like a slow worker, so copies get only this share of a busy pool.
constexpr int kThreadsPerCopy = 16;

constexpr int kCrashesToBlame = 3;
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

bool HasWork(Lane& lane) {
  for (std::deque<Slot>& queue : lane.queues) {
    while (!queue.empty() && queue.front().settled()) queue.pop_front();
  }
  return !lane.queues[0].empty() || !lane.queues[1].empty();
}

bool IsAnswered(const v1::ItemResult& item) {
  return !item.unknown_milp() && std::ranges::none_of(item.results(), [](const auto& result) {
    return result.limit() == v1::LIMIT_CANCELLED;
  });
}

void Accept(const Slot& slot, v1::ItemResult result) {
  Lane& lane = *slot.ticket->lane;
  const double each = result.seconds() / std::max(result.results_size(), 1);
  lane.solve_seconds += lane.solve_seconds == 0 ? each : (each - lane.solve_seconds) / 32;
  lane.total_seconds += result.seconds();
  slot.entry().result = std::move(result);
  slot.entry().done = true;
  if (--slot.ticket->remaining == 0) lane.ticket_ended.SignalAll();
}

void Fail(Ticket& ticket, const absl::Status& status) {
  if (!ticket.status.ok() || ticket.remaining == 0) return;
  ticket.status = status;
  ticket.lane->ticket_ended.SignalAll();
}

absl::Status Cancelled() { return absl::CancelledError("cancelled"); }

}  // namespace

Lane& Dispatcher::OpenLane(std::string name) {
  const absl::MutexLock lock(mutex_);
  Lane& lane = lanes_.emplace_back();
  lane.name = std::move(name);
  return lane;
}

void Dispatcher::CancelLane(Lane& lane) {
  const absl::MutexLock lock(mutex_);
  lane.cancelled = true;
  const auto fail = [&](const auto& slots) {
    for (const Slot& slot : slots) {
      if (!slot.settled() && slot.ticket->lane == &lane) Fail(*slot.ticket, Cancelled());
    }
  };
  for (const std::deque<Slot>& queue : lane.queues) fail(queue);
  fail(suspects_);
  for (const auto& worker : workers_) {
    for (const auto& batch : worker->open) fail(batch->slots);
  }
  lane.queues = {};
  CancelUnwantedBatches();
}

void Dispatcher::CloseLane(Lane& lane) {
  CancelLane(lane);
  const absl::MutexLock lock(mutex_);
  lanes_.remove_if([&](const Lane& other) { return &other == &lane; });
}

std::shared_ptr<Ticket> Dispatcher::Submit(Lane& lane, std::vector<WorkItem> items,
                                           Urgency urgency) {
  auto ticket = std::make_shared<Ticket>();
  ticket->lane = &lane;
  ticket->remaining = static_cast<int>(items.size());
  ticket->entries.resize(items.size());
  for (int i = 0; i < items.size(); ++i) ticket->entries[i].item = std::move(items[i]);

  const absl::MutexLock lock(mutex_);
  if (lane.cancelled) {
    ticket->status = Cancelled();
    return ticket;
  }
  // A lane that was idle does not get to make up for it.
  if (!HasWork(lane)) {
    double lowest = -1;
    for (Lane& other : lanes_) {
      if (HasWork(other) && (lowest < 0 || other.charge < lowest)) lowest = other.charge;
    }
    lane.charge = std::max(lane.charge, lowest);
  }
  for (int i = 0; i < ticket->remaining; ++i) {
    lane.queues[static_cast<int>(urgency)].push_back({ticket, i});
  }
  Dispatch();
  return ticket;
}

bool Dispatcher::HasEnded(const Ticket& ticket) {
  const absl::MutexLock lock(mutex_);
  return ticket.remaining == 0 || !ticket.status.ok();
}

absl::Status Dispatcher::Wait(Ticket& ticket, absl::Time deadline) {
  const absl::MutexLock lock(mutex_);
  while (ticket.remaining > 0 && ticket.status.ok()) {
    if (absl::Now() >= deadline) return absl::DeadlineExceededError("the solves are not done");
    ticket.lane->ticket_ended.WaitWithTimeout(&mutex_, kStragglerCheckInterval);
    if (ticket.remaining > 0) FindStragglers(ticket);
  }
  return ticket.status;
}

double Dispatcher::MeanSolveSeconds(const Lane& lane) {
  const absl::MutexLock lock(mutex_);
  return lane.solve_seconds;
}

double Dispatcher::TotalSolveSeconds(const Lane& lane) {
  const absl::MutexLock lock(mutex_);
  return lane.total_seconds;
}

std::shared_ptr<Dispatcher::Worker> Dispatcher::AddWorker(WorkerInfo info) {
  const absl::MutexLock lock(mutex_);
  if (std::ranges::any_of(workers_, [&](const auto& w) { return w->status.info.id == info.id; })) {
    return nullptr;
  }
  auto worker = std::make_shared<Worker>();
  capacity_ += info.threads;
  worker->status.info = std::move(info);
  workers_.push_back(worker);
  Dispatch();
  return worker;
}

std::optional<Dispatcher::Order> Dispatcher::NextOrder(Worker& worker) {
  const absl::MutexLock lock(mutex_);
  while (worker.listening && !(worker.status.draining && worker.open.empty())) {
    if (!worker.orders.empty()) {
      Order order = std::move(worker.orders.front());
      worker.orders.pop_front();
      return order;
    }
    worker.orders_changed.Wait(&mutex_);
  }
  return std::nullopt;
}

std::shared_ptr<Batch> Dispatcher::FindOpenBatch(Worker& worker, std::uint64_t id) {
  const absl::MutexLock lock(mutex_);
  const auto found = std::ranges::find(worker.open, id, &Batch::id);
  return found == worker.open.end() ? nullptr : *found;
}

void Dispatcher::Deliver(Worker& worker, Batch& batch, v1::BatchResult result) {
  for (const v1::ItemResult& item : result.items()) metrics_.RecordItem(item);
  const absl::MutexLock lock(mutex_);
  if (worker.removed) return;
  bool held_elsewhere = false;
  for (int i = 0; i < batch.slots.size(); ++i) {
    const Slot& slot = batch.slots[i];
    held_elsewhere |= --slot.entry().copies > 0;
    if (slot.settled()) continue;
    if (IsAnswered(result.items(i))) {
      worker.status.solves += result.items(i).results_size();
      slot.ticket->lane->charge += result.items(i).seconds();
      Accept(slot, std::move(*result.mutable_items(i)));
    } else {
      Requeue(slot);
    }
  }
  std::erase_if(worker.open, [&](const auto& open) { return open.get() == &batch; });
  if (worker.status.draining) worker.orders_changed.Signal();
  if (held_elsewhere) CancelUnwantedBatches();
  Dispatch();
}

void Dispatcher::Drain(Worker& worker) {
  const absl::MutexLock lock(mutex_);
  if (!std::exchange(worker.status.draining, true)) capacity_ -= worker.status.info.threads;
  worker.orders_changed.Signal();
}

void Dispatcher::StopOrders(Worker& worker) {
  const absl::MutexLock lock(mutex_);
  worker.listening = false;
  worker.orders_changed.Signal();
}

void Dispatcher::RemoveWorker(Worker& worker, std::string_view crash) {
  const absl::MutexLock lock(mutex_);
  if (std::exchange(worker.removed, true)) return;
  const bool crashed = !crash.empty() && !worker.status.draining;
  if (!std::exchange(worker.status.draining, true)) capacity_ -= worker.status.info.threads;
  for (const auto& batch : worker.open | std::views::reverse) {
    batch->cancelled = true;
    for (const Slot& slot : batch->slots | std::views::reverse) {
      Ticket::Entry& entry = slot.entry();
      --entry.copies;
      if (slot.settled()) continue;
      entry.suspect |= crashed;
      if (crashed && batch->alone && ++entry.crashes_alone == kCrashesToBlame) {
        ABSL_LOG(ERROR) << slot.ticket->lane->name << ": giving up a solve that crashes workers";
        Fail(*slot.ticket,
             Blame(entry.item, absl::InternalError(absl::StrCat(
                                   "one solve crashed ", kCrashesToBlame,
                                   " workers while running alone (last: ", crash, ")"))));
      } else {
        Requeue(slot);
      }
    }
  }
  worker.open.clear();
  worker.orders.clear();
  worker.listening = false;
  worker.orders_changed.Signal();
  std::erase_if(workers_, [&](const auto& other) { return other.get() == &worker; });
  Dispatch();
}

int Dispatcher::capacity() {
  const absl::MutexLock lock(mutex_);
  return capacity_;
}

bool Dispatcher::AwaitCapacity(absl::Duration timeout) {
  const absl::MutexLock lock(mutex_);
  const auto any = [this] { return capacity_ > 0; };
  return mutex_.AwaitWithTimeout(absl::Condition(&any), timeout);
}

PoolSnapshot Dispatcher::Snapshot() {
  const absl::MutexLock lock(mutex_);
  PoolSnapshot snapshot{.queued_items = std::ssize(suspects_)};
  for (const auto& worker : workers_) {
    snapshot.workers.push_back(worker->status);
    snapshot.workers.back().open_batches = static_cast<int>(worker->open.size());
  }
  for (const Lane& lane : lanes_) {
    for (const std::deque<Slot>& queue : lane.queues) snapshot.queued_items += std::ssize(queue);
  }
  return snapshot;
}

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
std::vector<Slot> Dispatcher::TakeSlots(Lane& lane, bool remote) {
  std::deque<Slot>& queue = lane.queues[lane.queues[0].empty() ? 1 : 0];
  const double fair_seconds =
      ExpectedSeconds(queue.front()) * static_cast<double>(queue.size()) / capacity_;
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

void Dispatcher::CancelUnwantedBatches() {
  for (const auto& worker : workers_) {
    for (const auto& batch : worker->open) {
      if (batch->cancelled || !std::ranges::all_of(batch->slots, &Slot::settled)) continue;
      batch->cancelled = true;
      worker->orders.push_back({batch, /*cancel=*/true});
      worker->orders_changed.Signal();
    }
  }
}

void Dispatcher::Requeue(const Slot& slot) {
  if (slot.entry().copies > 0) return;
  metrics_.RecordRetries(1);
  (slot.entry().suspect ? suspects_ : slot.ticket->lane->queues[0]).push_front(slot);
}

}  // namespace solvent
