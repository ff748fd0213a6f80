#include "trainer/pool/local_workers.h"

#include <stop_token>
#include <utility>

#include "absl/strings/str_cat.h"
#include "solver_worker/item_solver.h"

namespace solvent {

std::jthread StartLocalWorker(Dispatcher& dispatcher, int index) {
  auto worker = dispatcher.AddWorker({.id = absl::StrCat("local-", index), .address = "local"});
  return std::jthread([&dispatcher, worker](const std::stop_token& stop) {
    const std::stop_callback on_stop(stop, [&] { dispatcher.RemoveWorker(*worker); });
    ItemSolver solver;
    while (const auto order = dispatcher.NextOrder(*worker)) {
      // The solver has already seen the batch's flag.
      if (order->cancel) continue;
      v1::BatchResult result;
      for (const Slot& slot : order->batch->slots) {
        const WorkItem& item = slot.entry().item;
        *result.add_items() = solver.Solve({item.task, &item.task->milp()}, item.options,
                                           item.objectives, order->batch->cancelled);
      }
      dispatcher.Deliver(*worker, *order->batch, std::move(result));
    }
  });
}

}  // namespace solvent
