// The units of work in the pool. Fields that change belong to the dispatcher, under its lock.
#ifndef SOLVENT_TRAINER_POOL_SOLVE_BATCH_H_
#define SOLVENT_TRAINER_POOL_SOLVE_BATCH_H_

#include <array>
#include <atomic>
#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/synchronization/mutex.h"
#include "common/shared_task.h"
#include "solvent/v1/solver_service.pb.h"

namespace solvent {

// One task with the objectives to solve over it.
struct WorkItem {
  TaskPtr task;
  v1::SolveOptions options;
  google::protobuf::RepeatedPtrField<v1::Objective> objectives;
  // The costs from which the task's map gives each objective. They travel in its place if there are
  // as many, and the task `travels_as_costs`.
  std::vector<v1::MappedCosts> costs;
};

enum class Urgency : std::uint8_t {
  // The caller is about to wait for it.
  kNow = 0,
  // The result is wanted later, so the work only fills time that urgent work leaves.
  kAhead = 1,
};

struct Lane;

// Items that were submitted together.
struct Ticket {
  struct Entry {
    WorkItem item;
    // The caller may read or take this once waiting for the ticket has succeeded.
    v1::ItemResult result;
    bool done = false;
    // How many workers are solving this item now. A late batch is copied to a second worker.
    int copies = 0;
    // Whether a worker died while it held this item. From then on the item runs alone on a worker.
    bool suspect = false;
    int crashes_alone = 0;
  };

  Lane* lane = nullptr;
  std::vector<Entry> entries;
  int remaining = 0;
  absl::Status status;
};

// One entry of a ticket, as it waits in a queue or travels in a batch.
struct Slot {
  std::shared_ptr<Ticket> ticket;
  int index = 0;

  Ticket::Entry& entry() const { return ticket->entries[index]; }
  const std::string& oracle() const { return entry().item.task->oracle(); }
  // Whether the item is done, or its ticket has failed. Its lane may no longer exist then.
  bool settled() const { return entry().done || !ticket->status.ok(); }
};

// One job's share of the pool.
struct Lane {
  // Ids count from 1.
  std::uint64_t id = 0;
  // The log calls the lane by this name.
  std::string name;
  // The oracle that its latest work needs. It is empty for the engines.
  std::string oracle;
  // There is a queue for each Urgency.
  std::array<std::deque<Slot>, 2> queues;
  // A moving mean of the time of one solve; zero until one is measured.
  double solve_seconds = 0;
  // Of the solves for this lane and for those whose parent it is, spare or not.
  double total_seconds = 0;
  // A job that works on several threads has a lane for each. This points to the job's first lane,
  // and is null in that one.
  Lane* parent = nullptr;
  // Objectives solved for this lane and for those whose parent it is.
  std::int64_t solves = 0;
  // The worker time that this lane has had. The lane with the lowest charge is served next. A lane
  // that was idle starts level with the busy ones.
  double charge = 0;
  // Whether it is served only when no other lane has work. Its parent's `solves` then omit its.
  bool is_spare = false;
  bool cancelled = false;
  absl::CondVar ticket_ended;
};

// Drops settled slots from the front of the lane's queues, and says whether anything is left.
bool HasWork(Lane& lane);

// Items of one lane that one worker thread solves in order.
struct Batch {
  std::uint64_t id = 0;
  std::uint64_t lane_id = 0;
  std::vector<Slot> slots;
  absl::Time sent;
  // This is zero if the lane has no measured solve yet.
  double expected_seconds = 0;
  // Whether the worker may put this batch aside, between two items, for the same lane's batches
  // that do not yield.
  bool yields = false;
  // How much of its thread's time those other batches are expected to take.
  double yielded_seconds = 0;
  // Whether it holds a suspect item, and must have its worker to itself.
  bool alone = false;
  // A late batch is `copied` to a second worker, and the batch that goes there `is_copy`.
  bool is_copy = false;
  bool copied = false;
  // A local thread reads this as it solves, without the dispatcher's lock.
  std::atomic<bool> cancelled = false;
};

// Names the payload of a failed status that holds the serialized SolveItem at fault.
inline constexpr std::string_view kFailedItemPayload = "solvent.v1.SolveItem";

// Attaches the item to the status under kFailedItemPayload.
absl::Status Blame(const WorkItem& item, absl::Status status);

// Gives an oracle's results their objectives, bounds and work. The oracle may be a heuristic, so an
// incumbent that is better takes the place of its point.
void CompleteOracleAnswer(const WorkItem& item, v1::ItemResult& answer);

// Checks that a worker's answer has the right shape, and holds only feasible points with their true
// objectives.
absl::Status CheckAnswer(const WorkItem& item, const v1::ItemResult& answer);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_POOL_SOLVE_BATCH_H_
