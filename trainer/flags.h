// The flags of a trainer, whether it is solvent-trainer or runs inside `solvent`.
#ifndef SOLVENT_TRAINER_FLAGS_H_
#define SOLVENT_TRAINER_FLAGS_H_

#include <cstdint>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "common/flags.h"
#include "trainer/jobs/trainer_options.h"

namespace solvent {

inline void AddPoolFlags(CLI::App& app, TrainerOptions& options) {
  app.add_option("--workers", options.workers,
                 "Solve on these workers, not on local threads; a name may stand for many")
      ->type_name("HOST:PORT,...")
      ->delimiter(',')
      ->allow_extra_args(false);
  app.add_option("--threads", options.threads, "Local solver threads; by default, one for each CPU")
      ->check(CLI::Range(1, 4096));
  app.add_option("--device", options.device, "Where the networks run")
      ->check(CLI::IsMember({"auto", "cpu", "cuda"}))
      ->capture_default_str();
  AddClientFlags(app, "--worker-", "the workers", options.worker_security);
}

// Each is also read from the environment, which is all that reaches Python's private trainer.
inline void AddLimitFlags(CLI::App& app, ResourceLimits& limits) {
  const auto add = [&](const std::string& name, std::int64_t& value, const std::string& help) {
    app.add_option(name, value, help)
        ->check(CLI::Range(std::int64_t{1}, std::int64_t{1} << 40).description(""))
        ->envname(absl::StrCat(
            "SOLVENT", absl::AsciiStrToUpper(absl::StrReplaceAll(name.substr(1), {{"-", "_"}}))))
        ->capture_default_str()
        ->group("Limits");
  };
  add("--max-upload-mb", limits.max_upload_mb, "The largest file");
  add("--max-expanded-mb", limits.max_expanded_mb,
      "The memory that a file may expand to, or 48 times its size if that is more");
  add("--max-model-file-mb", limits.max_model_file_mb, "The largest LP or MPS file");
  add("--max-nonzeros", limits.max_nonzeros, "The most nonzeros in a task");
  add("--max-parameters", limits.max_parameters, "The most parameters in a network");
  add("--max-data-values", limits.max_data_values,
      "The most numbers in a data set, or in training at once");
  add("--max-queued-jobs", limits.max_queued_jobs, "The most jobs that are queued or running");
}

}  // namespace solvent

#endif  // SOLVENT_TRAINER_FLAGS_H_
