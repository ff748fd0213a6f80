#include "trainer/pool/local_workers.h"

#include <memory>
#include <stop_token>
#include <utility>

#include "absl/log/absl_log.h"
#include "absl/strings/str_cat.h"
#include "common/exceptions.h"
#include "solver_worker/item_solver.h"

namespace solvent {
namespace {

// An exception fails the item's solves, and so their job, but not the trainer and its other jobs.
v1::ItemResult SolveOrFail(ItemSolver& solver, const WorkItem& item,
                           const std::atomic<bool>& cancelled) {
  try {
    return solver.Solve({item.task, &item.task->milp()}, item.options, item.objectives, cancelled);
  } catch (const std::exception& error) {
    solver.Forget();
    v1::SolveResult failure;
    failure.set_status(v1::SOLVE_STATUS_FAILED);
    failure.set_detail(StatusOfException(error).message());
    ABSL_LOG(ERROR) << "a solve failed: " << failure.detail();
    v1::ItemResult result;
    for (int i = 0; i < item.objectives.size(); ++i) *result.add_results() = failure;
    return result;
  }
}

}  // namespace

std::jthread StartLocalWorker(Dispatcher& dispatcher, int index,
                              std::shared_ptr<SharedPreparations> shared) {
  // A local worker has one batch at a time, so two threads never share its solver at once.
  const auto solver = std::make_shared<ItemSolver>();
  solver->ShareWithOthers(std::move(shared));
  const auto solve = [solver](const Batch& batch) {
    v1::BatchResult result;
    for (const Slot& slot : batch.slots)
      *result.add_items() = SolveOrFail(*solver, slot.entry().item, batch.cancelled);
    return result;
  };
  auto worker = dispatcher.AddWorker(
      {.id = absl::StrCat("local-", index), .address = "local", .solve_here = solve});
  return std::jthread([&dispatcher, worker, solve](const std::stop_token& stop) {
    const std::stop_callback on_stop(stop, [&] { dispatcher.RemoveWorker(*worker); });
    while (const auto order = dispatcher.NextOrder(*worker)) {
      // The solver has already seen the batch's flag.
      if (!order->cancel) dispatcher.Deliver(*worker, *order->batch, solve(*order->batch));
    }
  });
}

}  // namespace solvent
