// `solvent retrain` and `solvent rollback`.
#include <iostream>
#include <utility>

#include "cli/commands.h"
#include "cli/folders.h"
#include "cli/model_folder.h"
#include "cli/output.h"
#include "cli/requests.h"
#include "common/process.h"
#include "common/status_macros.h"

namespace solvent {

absl::Status RetrainCommand(const CommonOptions& options, const DecisionFlags& flags,
                            std::optional<double> max_seconds) {
  if (!IsFolder(flags.trained)) {
    return BadInput(flags.trained.empty() ? "DIR is required" : flags.trained + " is no folder",
                    "; give the one that `solvent train --out` or `solvent jobs download` wrote");
  }
  SOLVENT_ASSIGN_OR_RETURN(const v1::ModelSource live, ModelFromFlags(options, flags));
  SOLVENT_ASSIGN_OR_RETURN(const v1::NewSamples samples, SamplesFromFlags(flags));
  v1::JobSpec spec;
  v1::CostPrediction& job = *spec.mutable_cost_prediction();
  job.set_retrain(true);
  *job.mutable_initial_model() = live.file();
  *job.mutable_table() = samples.table();
  *job.mutable_models()->mutable_files() = samples.models();
  if (samples.has_cost_map()) *job.mutable_models()->mutable_cost_map() = samples.cost_map();
  job.mutable_table_options()->set_skip_incomplete(samples.skip_incomplete());
  if (max_seconds) job.mutable_training()->set_max_seconds(*max_seconds);
  return RunSpec(options, std::move(spec), {.out = flags.trained});
}

absl::Status RollbackCommand(const CommonOptions& options, const std::string& folder) {
  SOLVENT_ASSIGN_OR_RETURN(const Rollback done, RollBack(folder));
  if (options.json) {
    std::cout << JsonText(
        {{"restored", done.restored.string()},
         {"set_aside", done.set_aside.empty() ? Json() : Json(done.set_aside.string())}});
    return absl::OkStatus();
  }
  std::cout << "the model of " << Printable(done.restored.string()) << " is live again";
  if (!done.set_aside.empty())
    std::cout << ", and the one that was is in " << Printable(done.set_aside.string());
  std::cout << '\n';
  return absl::OkStatus();
}

}  // namespace solvent
