#include "trainer/pool/solver_pool.h"

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/cord.h"
#include "absl/strings/str_join.h"
#include "common/status_macros.h"
#include "solver_worker/shared_preparations.h"
#include "trainer/pool/local_workers.h"
#include "trainer/pool/remote_workers.h"

namespace solvent {

SolverPool::SolverPool(const PoolOptions& options, Metrics& metrics)
    : names_(options.workers), dispatcher_(metrics) {}

SolverPool::~SolverPool() = default;

absl::StatusOr<std::unique_ptr<SolverPool>> SolverPool::Create(const PoolOptions& options,
                                                               Metrics& metrics) {
  std::unique_ptr<SolverPool> pool(new SolverPool(options, metrics));
  SOLVENT_ASSIGN_OR_RETURN(Dialer plain, Dialer::Create({}, options.max_message_mb));
  pool->private_workers_ = std::make_unique<RemoteWorkers>(std::vector<HostAndPort>(),
                                                           std::move(plain), pool->dispatcher_);
  if (options.workers.empty()) {
    const auto shared = std::make_shared<SharedPreparations>();
    for (int i = 0; i < options.local_threads; ++i) {
      pool->local_workers_.push_back(StartLocalWorker(pool->dispatcher_, i, shared));
    }
    return pool;
  }
  std::vector<HostAndPort> names;
  for (const std::string& worker : options.workers) {
    SOLVENT_ASSIGN_OR_RETURN(names.emplace_back(),
                             Within("--workers", ParseAddress(absl::StripAsciiWhitespace(worker))));
  }
  SOLVENT_ASSIGN_OR_RETURN(Dialer dialer, Dialer::Create(options.security, options.max_message_mb));
  pool->remote_workers_ =
      std::make_unique<RemoteWorkers>(std::move(names), std::move(dialer), pool->dispatcher_);
  return pool;
}

void SolverPool::AddPrivateWorker(const std::string& address) { private_workers_->Add(address); }

absl::Status SolverPool::AwaitWorker(const std::string& oracle, absl::Duration timeout) {
  // A private worker is added only once it listens.
  if (names_.empty()) timeout = std::min(timeout, absl::Seconds(3));
  if (dispatcher_.AwaitCapacity(timeout, oracle)) return absl::OkStatus();
  const std::string cause = remote_workers_ == nullptr ? "" : remote_workers_->LastError();
  std::string text = "no worker in reach";
  if (!names_.empty()) {
    absl::StrAppend(&text, " at ", absl::StrJoin(names_, ", "), " after ",
                    absl::FormatDuration(timeout), cause.empty() ? "" : " (" + cause + ")");
  }
  if (!oracle.empty()) {
    text = absl::StrCat(
        "the task is solved by the oracle '", oracle, "', and there is ", text,
        " that runs it. In Python with a private trainer, give the solvent.Oracle as the task; "
        "otherwise start solvent.serve with it, and add its address to the trainer's --workers");
  }
  absl::Status refusal = absl::UnavailableError(text);
  refusal.SetPayload(kErrorCodeKey, absl::Cord(kNoWorkerCode));
  return refusal;
}

PoolLane::PoolLane(SolverPool& pool, std::string name, const std::stop_token& stop)
    : PoolLane(pool, nullptr, std::move(name), stop) {}

PoolLane::PoolLane(const PoolLane& beside, std::string name, const std::stop_token& stop)
    : PoolLane(beside.pool_, &beside.lane_, std::move(name), stop) {}

PoolLane::PoolLane(SolverPool& pool, Lane* parent, std::string name, const std::stop_token& stop)
    : pool_(pool),
      dispatcher_(pool.dispatcher()),
      lane_(dispatcher_.OpenLane(std::move(name), parent)) {
  on_stop_.emplace(stop, [this] { dispatcher_.CancelLane(lane_); });
}

PoolLane::~PoolLane() {
  on_stop_.reset();
  dispatcher_.CloseLane(lane_);
}

absl::Status PoolLane::AwaitWorker(const std::string& oracle) {
  set_oracle(oracle);
  return pool_.AwaitWorker(oracle);
}

absl::Status PoolLane::Wait(Ticket& ticket, absl::Time deadline) {
  return WaitForAny(std::array{&ticket}, deadline);
}

absl::Status PoolLane::WaitForAny(std::span<Ticket* const> tickets, absl::Time deadline) {
  const absl::Time start = absl::Now();
  absl::Status status = dispatcher_.WaitForAny(tickets, std::min(deadline, deadline_));
  waited_ += absl::Now() - start;
  return status;
}

}  // namespace solvent
