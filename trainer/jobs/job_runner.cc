#include "trainer/jobs/job_runner.h"

#include <exception>

#include "common/allocator.h"
#include "common/exceptions.h"
#include "google/protobuf/text_format.h"
#include "solvent/v1/trainer_service.pb.h"
#include "trainer/kinds/job_kinds.h"
#include "trainer/report/job_report.h"
#include "trainer/report/tested_table.h"

namespace solvent {
namespace {

// A stored spec has every default filled in, so one that lacks these choices was accepted by the
// first release. It goes on as it began.
v1::JobSpec SpecAsAccepted(v1::JobSpec spec) {
  const v1::CostPrediction& job = spec.cost_prediction();
  if (job.has_models() && job.models().known_costs() == v1::KNOWN_COSTS_UNSPECIFIED)
    spec.mutable_cost_prediction()->mutable_models()->set_known_costs(v1::KNOWN_COSTS_REPLACE);
  if (job.recipe() == v1::RECIPE_AUTO && !job.training().has_average())
    spec.mutable_cost_prediction()->mutable_training()->set_average(false);
  return spec;
}

absl::StatusOr<v1::JobResult> TrainAndStore(TrainerResources& resources, const v1::Job& job,
                                            JobContext context) {
  SOLVENT_RETURN_IF_ERROR(MakeDirectories(context.directory));
  SOLVENT_ASSIGN_OR_RETURN(const std::unique_ptr<ResolvedJob> resolved,
                           ResolveJob(SpecAsAccepted(job.spec()), resources.uploads,
                                      resources.options.limits, LoadFor::kRunning));
  context.device = resources.devices.For(resolved->LargestPass());
  PoolLane lane(*resources.pool, LaneNameOf(job), context.stop);
  lane.set_oracle(resolved->Oracle());
  SOLVENT_ASSIGN_OR_RETURN(FinishedJob finished, resolved->Run(lane, context));
  finished.model.mutable_provenance()->set_weights_sha256(finished.result.weights_sha256());
  SOLVENT_RETURN_IF_ERROR(
      WriteFileAtomically(context.directory / kModelFileName, finished.model.SerializeAsString()));
  SOLVENT_RETURN_IF_ERROR(WriteFileAtomically(
      context.directory / kReportFileName,
      ReportPage(job.id(), resolved->spec(), finished.result, finished.report)));
  if (!finished.report.tested().empty()) {
    SOLVENT_RETURN_IF_ERROR(
        WriteFileAtomically(context.directory / kTestedFileName, TestedTable(finished.report)));
  }
  return finished.result;
}

// Writes one file for each objective, as the SolveRequest that `solvent solve` replays.
std::vector<std::string> SaveRequests(const v1::SolveItem& item, const Path& directory) {
  std::vector<std::string> names;
  for (const v1::Objective& objective : item.objectives()) {
    v1::SolveRequest request;
    *request.mutable_milp() = item.milp();
    *request.mutable_milp()->mutable_objective() = objective.coefficients();
    *request.mutable_incumbent() = objective.incumbent();
    request.set_basis(objective.basis());
    *request.mutable_options() = item.options();
    google::protobuf::TextFormat::Printer printer;
    printer.SetUseShortRepeatedPrimitives(true);
    std::string text;
    const std::string name = absl::StrCat("request-", names.size() + 1, ".txtpb");
    if (printer.PrintToString(request, &text) && WriteFileAtomically(directory / name, text).ok()) {
      names.push_back(name);
    }
  }
  return names;
}

}  // namespace

std::string LaneNameOf(const v1::Job& job) { return "job " + job.id(); }

JobOutcome RunJob(TrainerResources& resources, const v1::Job& job, JobObserver& observer,
                  const std::stop_token& stop) {
  const JobContext context{
      .observer = observer,
      .stop = stop,
      .stored_optima = resources.stored_optima.get(),
      .directory = resources.state->job(job.id()),
      .checkpoint_interval = absl::Seconds(resources.options.checkpoint_seconds)};
  JobOutcome outcome;
  try {
    outcome.result = TrainAndStore(resources, job, context);
  } catch (const std::exception& error) {
    outcome.result = StatusOfException(error);
  }
  ReleaseFreeMemory();

  const absl::Status status = outcome.result.status();
  if (status.ok()) outcome.files = {std::string(kModelFileName), std::string(kReportFileName)};
  if (std::error_code ignored;
      status.ok() && std::filesystem::exists(context.directory / kTestedFileName, ignored))
    outcome.files.emplace_back(kTestedFileName);
  v1::SolveItem item;
  if (const auto payload = status.GetPayload(kFailedItemPayload);
      payload && item.ParseFromString(*payload)) {
    outcome.files = SaveRequests(item, context.directory);
  }
  if (!status.ok() && !outcome.files.empty()) {
    outcome.result =
        absl::Status(status.code(), absl::StrCat(status.message(), "; `solvent jobs download ",
                                                 job.id(), "` fetches it, and `solvent solve ",
                                                 outcome.files.front(), "` replays it"));
  }
  return outcome;
}

}  // namespace solvent
