// The dispatcher's choices: which items form a batch, who gets it, and when it is copied.
#include <algorithm>
#include <tuple>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "trainer/pool/dispatcher.h"

namespace solvent {
namespace {

// A batch should take longer than its round trip, yet not hold a worker that urgent work may want.
constexpr double kShortestRemoteBatchSeconds = 2e-3;
constexpr double kShortestLocalBatchSeconds = 3e-4;
constexpr double kLongestBatchSeconds = 20e-3;
// A batch that yields holds up only other jobs.
constexpr double kLongestYieldingBatchSeconds = 60e-3;
// The trainer pays for each message, so in a large pool a batch may be as long as keeps the whole
// pool to this many a second. Some thread then still falls idle that often, to take urgent work.
constexpr double kBatchesASecond = 2500;
constexpr std::int64_t kLargestBatchBytes = 1 << 20;
// A thread with a batch this short gets its next one early, to hide the round trip. Longer ones
// would sit on a busy worker while another fell idle.
constexpr double kShortBatchSeconds = 30e-3;
// For a distant worker, a batch is also short if it lasts less than this many round trips.
constexpr double kRoundTripsInShortBatch = 20;
// A batch yields only between items, so urgent work may wait for one of them.
constexpr double kLongestYieldingItemSeconds = 2e-3;
// A smaller lag may be chance, and smaller batches for it would only cost messages.
constexpr double kSlowPace = 1.3;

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

bool Yields(const Dispatcher::Worker& worker, Dispatcher::Claim claim) {
  return claim.may_yield && worker.status.info.can_yield;
}

// Batches for each thread. A lane's yielding batches and its others are counted apart, so that a
// thread can hold both kinds.
double Load(const Dispatcher::Worker& worker, Dispatcher::Claim claim) {
  const auto count = std::ranges::count_if(worker.open, [&](const std::shared_ptr<Batch>& batch) {
    return batch->yields == Yields(worker, claim) ||
           (claim.lane_id != 0 && batch->lane_id != claim.lane_id);
  });
  return static_cast<double>(count) / worker.status.info.threads;
}

// `threads` has those of all workers, by oracle.
bool HasCredit(const Dispatcher::Worker& worker, double load, const auto& threads) {
  // Python makes the round trip long, and an oracle's only worker has no peer that could fall idle.
  const std::string& oracle = worker.status.info.oracle;
  if (!oracle.empty() && threads.contains(oracle) &&
      threads.at(oracle) == worker.status.info.threads)
    return load < 2;
  const double short_seconds =
      std::max(kShortBatchSeconds, kRoundTripsInShortBatch * worker.round_trip_seconds.value_or(0));
  const auto is_short = [&](const std::shared_ptr<Batch>& batch) {
    return batch->expected_seconds > 0 && batch->expected_seconds < short_seconds;
  };
  return load < 1 ||
         (worker.status.info.remote && load < 2 && std::ranges::all_of(worker.open, is_short));
}

double Slowness(const Dispatcher::Worker& worker) {
  return worker.status.info.remote && worker.pace > kSlowPace ? worker.pace : 1;
}

Dispatcher::Rank RankOf(const Dispatcher::Worker& worker, Dispatcher::Claim claim) {
  return {Load(worker, claim), Slowness(worker), worker.open.size(), worker.number};
}

double ExpectedSeconds(const Slot& slot) {
  return slot.ticket->lane->solve_seconds * slot.entry().item.objectives.size();
}

const Slot& NextSlotOf(const Lane& lane) {
  return lane.queues[lane.queues[0].empty() ? 1 : 0].front();
}

Dispatcher::Claim NextClaimOf(const Lane& lane) {
  const double seconds = lane.queues[0].empty() ? ExpectedSeconds(lane.queues[1].front()) : 0;
  return {.lane_id = lane.id,
          .may_yield = seconds > 0 && seconds < kLongestYieldingItemSeconds,
          .oracle = NextSlotOf(lane).oracle()};
}

// How many even shares of its ticket a batch holds at the least, since each costs a message. Urgent
// ones shrink so that workers end together, unless a worker that ends early has other work to do.
double FewestShares(const Lane& lane, const Dispatcher::Worker& worker, bool yields) {
  if (lane.queues[0].empty()) return yields ? 2 : 1;
  const bool has_filler =
      std::ranges::any_of(worker.open, [&](const std::shared_ptr<Batch>& batch) {
        return batch->yields && batch->lane_id == lane.id;
      });
  return has_filler ? 1 : 0.5;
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
  // The oracles whose workers are all busy. The empty name stands for the engines.
  absl::InlinedVector<std::string_view, 2> full;
  while (true) {
    Lane* next = nullptr;
    for (Lane& lane : lanes_) {
      if (HasWork(lane) && std::ranges::count(full, NextSlotOf(lane).oracle()) == 0 &&
          (next == nullptr ||
           std::pair(lane.is_spare, lane.charge) < std::pair(next->is_spare, next->charge)))
        next = &lane;
    }
    if (next == nullptr) return;
    const Claim claim = NextClaimOf(*next);
    Worker* worker = LeastLoaded(claim, reserved);
    if (worker == nullptr) {
      if (threads_.size() == 1 && threads_.contains(claim.oracle)) return;
      full.push_back(claim.oracle);
      continue;
    }
    const bool yields = Yields(*worker, claim);
    Assign(*worker, TakeSlots(*next, *worker, yields), yields);
  }
}

Dispatcher::Worker* Dispatcher::DispatchSuspects() {
  std::erase_if(suspects_, [](const Slot& slot) { return slot.settled(); });
  for (auto suspect = suspects_.begin(); suspect != suspects_.end();) {
    Worker* emptiest = nullptr;
    for (const auto& worker : workers_) {
      if (TakesWork(*worker) && worker->status.info.oracle == suspect->oracle() &&
          (emptiest == nullptr || worker->open.size() < emptiest->open.size())) {
        emptiest = worker.get();
      }
    }
    if (emptiest == nullptr) {
      ++suspect;
      continue;
    }
    const bool alone = emptiest->open.empty();
    if (!alone && (absl::Now() - emptiest->open.front()->sent < kLongestReservation ||
                   !HasCredit(*emptiest, Load(*emptiest, {}), threads_))) {
      return emptiest;
    }
    Assign(*emptiest, {*suspect}).alone = alone;
    suspect = suspects_.erase(suspect);
  }
  return nullptr;
}

void Dispatcher::DispatchCopies(const Worker* reserved) {
  for (Straggler& straggler : std::exchange(stragglers_, {})) {
    std::vector<Slot> slots = straggler.batch->slots;
    std::erase_if(slots, [](const Slot& slot) { return slot.settled(); });
    if (slots.empty() || straggler.worker->removed) continue;
    if (Worker* worker =
            LeastLoaded({.oracle = slots.front().oracle()}, reserved, straggler.worker.get())) {
      Assign(*worker, std::move(slots)).is_copy = true;
    } else {
      stragglers_.push_back(std::move(straggler));
    }
  }
}

void Dispatcher::Rerank(Worker& worker) {
  with_room_.erase(worker.rank);
  worker.rank = RankOf(worker, {});
  if (!worker.removed && HasCredit(worker, Load(worker, {}), threads_))
    with_room_.emplace(worker.rank, &worker);
}

Dispatcher::Worker* Dispatcher::LeastLoaded(Claim claim, const Worker* except,
                                            const Worker* also_except) {
  Worker* best = nullptr;
  Rank lowest;
  const auto consider = [&](Worker& worker) {
    if (&worker == except || &worker == also_except || worker.status.info.oracle != claim.oracle)
      return;
    const Rank rank = RankOf(worker, claim);
    if (best != nullptr && rank >= lowest) return;
    if (!TakesWork(worker) || !HasCredit(worker, std::get<0>(rank), threads_)) return;
    best = &worker;
    lowest = rank;
  };
  if (claim.may_yield) {
    for (const auto& worker : workers_) {
      consider(*worker);
      if (best != nullptr && best->open.empty() && Slowness(*best) == 1) break;
    }
    return best;
  }
  // A claim's lane can only add to a worker's load, so no later worker can be better.
  for (const auto& [rank, worker] : with_room_) {
    if (best != nullptr && rank >= lowest) break;
    consider(*worker);
  }
  return best;
}

// An even share of what waits, so that batches shrink as the queue does.
std::vector<Slot> Dispatcher::TakeSlots(Lane& lane, const Worker& worker, bool yields) {
  std::deque<Slot>& queue = lane.queues[lane.queues[0].empty() ? 1 : 0];
  const int threads = ThreadsFor(worker.status.info.oracle);
  const double shared_items =
      std::max(static_cast<double>(queue.size()),
               FewestShares(lane, worker, yields) *
                   static_cast<double>(queue.front().ticket->entries.size()));
  const double wanted_seconds = std::clamp(
      ExpectedSeconds(queue.front()) * shared_items / threads,
      worker.status.info.remote ? kShortestRemoteBatchSeconds : kShortestLocalBatchSeconds,
      std::max(yields ? kLongestYieldingBatchSeconds : kLongestBatchSeconds,
               threads / kBatchesASecond));
  std::vector<Slot> slots;
  double seconds = 0;
  std::int64_t bytes = 0;
  for (; !queue.empty(); queue.pop_front()) {
    if (queue.front().settled()) continue;
    bytes += ApproximateBytes(queue.front().entry().item);
    const bool full = seconds == 0 || seconds >= wanted_seconds || bytes > kLargestBatchBytes;
    if (!slots.empty() && (full || queue.front().oracle() != worker.status.info.oracle)) break;
    seconds += ExpectedSeconds(queue.front()) * Slowness(worker);
    slots.push_back(std::move(queue.front()));
  }
  return slots;
}

Batch& Dispatcher::Assign(Worker& worker, std::vector<Slot> slots, bool yields) {
  auto batch = std::make_shared<Batch>();
  batch->id = ++last_batch_id_;
  batch->sent = absl::Now();
  batch->lane_id = slots.front().ticket->lane->id;
  batch->yields = yields;
  batch->slots = std::move(slots);
  for (const Slot& slot : batch->slots) {
    ++slot.entry().copies;
    batch->expected_seconds += ExpectedSeconds(slot);
  }
  for (const auto& open : worker.open) {
    if (!yields && open->yields && open->lane_id == batch->lane_id)
      open->yielded_seconds += batch->expected_seconds / worker.status.info.threads;
  }
  worker.open.push_back(batch);
  Rerank(worker);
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
    if (!worker->status.info.remote || worker->status.info.oracle != ticket.lane->oracle) continue;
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
                                  : std::max(batch->expected_seconds + batch->yielded_seconds,
                                             ticket.lane->solve_seconds);
      if (awaited && now - batch->sent >
                         std::max(kYoungestStraggler, absl::Seconds(kStragglerFactor * expected))) {
        late.push_back({batch, worker});
      }
    }
  }
  const int allowed =
      ThreadsFor(ticket.lane->oracle) / kThreadsPerCopy + (idle_threads > 0 ? 1 : 0);
  for (Straggler& straggler : late) {
    if (copies++ >= allowed) break;
    straggler.batch->copied = true;
    stragglers_.push_back(std::move(straggler));
  }
  Dispatch();
}

}  // namespace solvent
