// Makes the trainer's requests from files and flags.
#ifndef SOLVENT_CLI_REQUESTS_H_
#define SOLVENT_CLI_REQUESTS_H_

#include <string>

#include "absl/status/statusor.h"
#include "cli/commands.h"
#include "solvent/v1/trainer_service.pb.h"

namespace solvent {

// Reads the job file, in Protobuf text format or JSON, and lets the flags override it. The spec
// still names its files by path, so the caller must upload them. A path in the job file is relative
// to that file.
absl::StatusOr<v1::JobSpec> SpecFromFlags(const TrainFlags& flags);

// Makes the request for a model file, or for a SolveRequest that was saved as .txtpb or .json.
absl::StatusOr<v1::SolveRequest> SolveRequestFromFlags(const std::string& file,
                                                       const SolveFlags& flags);

// The results of these two also name their files by path.
absl::StatusOr<v1::ModelSource> ModelFromFlags(const CommonOptions& options,
                                               const DecisionFlags& flags);
absl::StatusOr<v1::NewSamples> SamplesFromFlags(const DecisionFlags& flags);

v1::SolveOverrides OverridesFromFlags(const SolveFlags& flags);

}  // namespace solvent

#endif  // SOLVENT_CLI_REQUESTS_H_
