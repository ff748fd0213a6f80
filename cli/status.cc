#include <iostream>
#include <vector>

#include "absl/strings/str_format.h"
#include "cli/client.h"
#include "cli/output.h"
#include "common/status_macros.h"

namespace solvent {

absl::Status StatusCommand(const CommonOptions& options) {
  if (options.trainer.empty()) return BadInput("name a trainer with --trainer or SOLVENT_TRAINER");
  SOLVENT_ASSIGN_OR_RETURN(const std::unique_ptr<Client> client,
                           Client::Connect(options, /*run_jobs=*/false));
  SOLVENT_ASSIGN_OR_RETURN(const v1::GetStatusResponse status,
                           client->Call(&Client::Stub::GetStatus, v1::GetStatusRequest()));
  const std::vector<v1::Job> jobs(status.active_jobs().begin(), status.active_jobs().end());
  if (options.json) {
    Json json = ToJson(status);
    for (int i = 0; i < jobs.size(); ++i) json["active_jobs"][i] = JobToJson(jobs[i]);
    std::cout << JsonText(json);
    return absl::OkStatus();
  }
  absl::PrintF("trainer %s, version %s, device %s; %d items wait for a worker\n\n", options.trainer,
               status.version(), status.device(), status.queued_items());
  if (status.workers().empty()) {
    absl::PrintF("no worker in reach\n");
  } else {
    absl::PrintF("%-24s %8s %8s %12s\n", "WORKER", "THREADS", "BATCHES", "SOLVES");
  }
  for (const v1::WorkerStatus& worker : status.workers()) {
    absl::PrintF("%-24s %8d %8d %12d%s%s\n", worker.address(), worker.threads(),
                 worker.open_batches(), worker.solves(),
                 worker.oracle().empty() ? "" : "  oracle " + Printable(worker.oracle()),
                 worker.draining() ? "  draining" : "");
  }
  absl::PrintF("\n%s", jobs.empty() ? "no job is queued or running\n" : JobTable(jobs));
  return absl::OkStatus();
}

}  // namespace solvent
