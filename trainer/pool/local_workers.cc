#include "trainer/pool/local_workers.h"

#include <memory>
#include <stop_token>
#include <utility>

#include "absl/strings/str_cat.h"
#include "solver_worker/item_solver.h"

namespace solvent {

std::jthread StartLocalWorker(Dispatcher& dispatcher, int index) {
  // A local worker has one batch at a time, so two threads never share its solver at once.
  const auto solve = [solver = std::make_shared<ItemSolver>()](const Batch& batch) {
    v1::BatchResult result;
    for (const Slot& slot : batch.slots) {
      const WorkItem& item = slot.entry().item;
      *result.add_items() = solver->Solve({item.task, &item.task->milp()}, item.options,
                                          item.objectives, batch.cancelled);
    }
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
