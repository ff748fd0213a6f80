#include "trainer/pool/dispatcher.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <ranges>
#include <utility>

#include "absl/log/absl_log.h"
#include "absl/strings/str_cat.h"

namespace solvent {
namespace {

constexpr absl::Duration kStragglerCheckInterval = absl::Milliseconds(50);
constexpr int kCrashesToBlame = 3;
constexpr double kLongestBorrowedSeconds = 5e-3;
constexpr double kQuickestPromotedSeconds = 20e-3;

bool IsAnswered(const v1::ItemResult& item) {
  return !item.unknown_milp() && std::ranges::none_of(item.results(), [](const auto& result) {
    return result.limit() == v1::LIMIT_CANCELLED;
  });
}

// A broken function takes long to fail, so its first failure ends the ticket.
absl::Status FaultOfOracle(const Slot& slot, const v1::ItemResult& item) {
  if (slot.oracle().empty()) return absl::OkStatus();
  const auto failed =
      std::ranges::find(item.results(), v1::SOLVE_STATUS_FAILED, &v1::SolveResult::status);
  if (failed == item.results().end()) return absl::OkStatus();
  return Blame(slot.entry().item, absl::FailedPreconditionError(failed->detail()));
}

void Accept(const Slot& slot, v1::ItemResult result) {
  Lane& lane = *slot.ticket->lane;
  const double each = result.seconds() / std::max(result.results_size(), 1);
  lane.solve_seconds += lane.solve_seconds == 0 ? each : (each - lane.solve_seconds) / 32;
  for (Lane* own = &lane; own != nullptr; own = own->parent) own->total_seconds += result.seconds();
  slot.entry().result = std::move(result);
  slot.entry().done = true;
  if (--slot.ticket->remaining == 0) lane.ticket_ended.SignalAll();
}

void NotePace(Dispatcher::Worker& worker, const Batch& batch, const v1::BatchResult& result) {
  if (batch.cancelled) return;
  double seconds = 0;
  for (const v1::ItemResult& item : result.items()) seconds += item.seconds();
  const double overhead = absl::ToDoubleSeconds(absl::Now() - batch.sent) - seconds;
  worker.round_trip_seconds = std::min(overhead, worker.round_trip_seconds.value_or(overhead));
  if (batch.expected_seconds == 0) return;
  // One very hard solve must not mark its worker for long.
  worker.pace += (std::min(seconds / batch.expected_seconds, 4 * worker.pace) - worker.pace) / 8;
}

void Fail(Ticket& ticket, const absl::Status& status) {
  if (!ticket.status.ok() || ticket.remaining == 0) return;
  ticket.status = status;
  ticket.lane->ticket_ended.SignalAll();
}

// Moves a ticket's queued items to the front of its lane, since its caller now waits for them.
// Otherwise a validation would wait for all the later steps in flight, which it may show to be
// needless. Quick solves are left where they are, since they travel in fewer messages there.
void Promote(const Ticket& ticket) {
  if (ticket.lane->solve_seconds < kQuickestPromotedSeconds) return;
  auto& [now, ahead] = ticket.lane->queues;
  const auto is_awaited = [&](const Slot& slot) { return slot.ticket.get() == &ticket; };
  std::ranges::copy_if(ahead | std::views::reverse, std::front_inserter(now), is_awaited);
  std::erase_if(ahead, is_awaited);
}

absl::Status Cancelled() { return absl::CancelledError("cancelled"); }

}  // namespace

Lane& Dispatcher::OpenLane(std::string name, Lane* parent) {
  const absl::MutexLock lock(mutex_);
  Lane& lane = lanes_.emplace_back();
  lane.id = ++last_lane_id_;
  lane.name = std::move(name);
  lane.parent = parent;
  if (parent != nullptr) lane.oracle = parent->oracle;
  return lane;
}

void Dispatcher::SetSpare(Lane& lane, bool is_spare) {
  const absl::MutexLock lock(mutex_);
  lane.is_spare = is_spare;
  lane.charge = lane.parent->charge;
}

void Dispatcher::SetOracle(Lane& lane, const std::string& oracle) {
  const absl::MutexLock lock(mutex_);
  lane.oracle = oracle;
}

void Dispatcher::CancelLane(Lane& lane) {
  {
    const absl::MutexLock lock(mutex_);
    lane.cancelled = true;
  }
  DropWork(lane);
}

void Dispatcher::DropWork(Lane& lane) {
  const absl::MutexLock lock(mutex_);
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
  if (!ticket->entries.empty()) lane.oracle = ticket->entries.front().item.task->oracle();
  // A lane that was idle does not get to make up for it.
  if (!HasWork(lane)) {
    double lowest = -1;
    for (Lane& other : lanes_) {
      if (!other.is_spare && HasWork(other) && (lowest < 0 || other.charge < lowest))
        lowest = other.charge;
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
  return WaitForAny(std::array{&ticket}, deadline);
}

absl::Status Dispatcher::WaitForAny(std::span<Ticket* const> tickets, absl::Time deadline) {
  const absl::MutexLock lock(mutex_);
  const auto is_open = [](const Ticket* one) { return one->remaining > 0 && one->status.ok(); };
  for (Ticket* ticket : tickets) {
    if (is_open(ticket)) Promote(*ticket);
  }
  while (std::ranges::all_of(tickets, is_open)) {
    if (absl::Now() >= deadline) return absl::DeadlineExceededError("the solves are not done");
    // A batch cannot be left at a deadline.
    if (deadline == absl::InfiniteFuture() &&
        std::ranges::any_of(tickets, [&](Ticket* one) { return SolveForLocalWorker(*one); }))
      continue;
    tickets.front()->lane->ticket_ended.WaitWithTimeout(&mutex_, kStragglerCheckInterval);
    for (Ticket* ticket : tickets) {
      if (ticket->remaining > 0) FindStragglers(*ticket);
    }
  }
  return (*std::ranges::find_if_not(tickets, is_open))->status;
}

// The waiting thread takes the place of a local worker that has not yet begun a short batch of its
// ticket. The objectives and answers then stay in one core's cache, and nobody has to wake it.
bool Dispatcher::SolveForLocalWorker(const Ticket& ticket) {
  const auto found = std::ranges::find_if(workers_, [&](const std::shared_ptr<Worker>& worker) {
    if (!worker->status.info.solve_here || worker->orders.size() != 1) return false;
    const auto& [batch, cancel] = worker->orders.front();
    return !cancel && batch->slots.front().ticket.get() == &ticket && batch->expected_seconds > 0 &&
           batch->expected_seconds < kLongestBorrowedSeconds;
  });
  if (found == workers_.end()) return false;
  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): the list may change once unlocked.
  const std::shared_ptr<Worker> worker = *found;
  const std::shared_ptr<Batch> batch = std::move(worker->orders.front().batch);
  worker->orders.clear();
  mutex_.unlock();
  Deliver(*worker, *batch, worker->status.info.solve_here(*batch));
  mutex_.lock();
  return true;
}

double Dispatcher::MeanSolveSeconds(const Lane& lane) {
  const absl::MutexLock lock(mutex_);
  return lane.solve_seconds;
}

std::int64_t Dispatcher::SolvesDone(const Lane& lane) {
  const absl::MutexLock lock(mutex_);
  return lane.solves;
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
  threads_[info.oracle] += info.threads;
  worker->status.info = std::move(info);
  worker->number = ++last_worker_number_;
  workers_.push_back(worker);
  Rerank(*worker);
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
  NotePace(worker, batch, result);
  bool may_be_unwanted = false;
  for (int i = 0; i < batch.slots.size(); ++i) {
    const Slot& slot = batch.slots[i];
    may_be_unwanted |= --slot.entry().copies > 0;
    if (slot.settled()) continue;
    if (const absl::Status fault = FaultOfOracle(slot, result.items(i)); !fault.ok()) {
      Fail(*slot.ticket, fault);
      may_be_unwanted = true;
    } else if (IsAnswered(result.items(i))) {
      worker.status.solves += result.items(i).results_size();
      for (Lane* lane = slot.ticket->lane; lane != nullptr;
           lane = lane->is_spare ? nullptr : lane->parent)
        lane->solves += result.items(i).results_size();
      slot.ticket->lane->charge += result.items(i).seconds();
      Accept(slot, std::move(*result.mutable_items(i)));
    } else {
      Requeue(slot);
    }
  }
  std::erase_if(worker.open, [&](const auto& open) { return open.get() == &batch; });
  Rerank(worker);
  if (worker.status.draining) worker.orders_changed.Signal();
  if (may_be_unwanted) CancelUnwantedBatches();
  Dispatch();
}

void Dispatcher::Drain(Worker& worker) {
  const absl::MutexLock lock(mutex_);
  StopCounting(worker);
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
  StopCounting(worker);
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
  with_room_.erase(worker.rank);
  std::erase_if(workers_, [&](const auto& other) { return other.get() == &worker; });
  Dispatch();
}

int Dispatcher::capacity() {
  const absl::MutexLock lock(mutex_);
  int all = 0;
  for (const int threads : std::views::values(threads_)) all += threads;
  return all;
}

int Dispatcher::CapacityFor(const Lane& lane) {
  const absl::MutexLock lock(mutex_);
  return ThreadsFor(lane.oracle);
}

bool Dispatcher::AwaitCapacity(absl::Duration timeout, const std::string& oracle) {
  const absl::MutexLock lock(mutex_);
  const auto any = [&]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) { return ThreadsFor(oracle) > 0; };
  return mutex_.AwaitWithTimeout(absl::Condition(&any), timeout);
}

bool Dispatcher::LacksWorkers(std::string_view lane_name) {
  const absl::MutexLock lock(mutex_);
  const auto lane = std::ranges::find(lanes_, lane_name, &Lane::name);
  return lane == lanes_.end() ? threads_.empty() : ThreadsFor(lane->oracle) == 0;
}

int Dispatcher::ThreadsFor(std::string_view oracle) const {
  const auto found = threads_.find(oracle);
  return found == threads_.end() ? 0 : found->second;
}

void Dispatcher::StopCounting(Worker& worker) {
  const WorkerInfo& info = worker.status.info;
  if (std::exchange(worker.status.draining, true)) return;
  threads_[info.oracle] -= info.threads;
  if (threads_[info.oracle] == 0) threads_.erase(info.oracle);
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
