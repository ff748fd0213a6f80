// From files and flags to requests.
#ifndef SOLVENT_CLI_REQUESTS_H_
#define SOLVENT_CLI_REQUESTS_H_

#include <string>

#include "absl/status/statusor.h"
#include "cli/commands.h"
#include "solvent/v1/trainer_service.pb.h"

namespace solvent {

// The job file, in Protobuf text format or JSON, with the flags laid over it. Its files are still
// paths, which in the job file are relative to that file.
absl::StatusOr<v1::JobSpec> SpecFromFlags(const TrainFlags& flags);

// For a model file, or a SolveRequest that was saved as .txtpb or .json.
absl::StatusOr<v1::SolveRequest> SolveRequestFromFlags(const std::string& file,
                                                       const SolveFlags& flags);

// These too still hold paths.
absl::StatusOr<v1::ModelSource> ModelFromFlags(const CommonOptions& options,
                                               const DecisionFlags& flags);
absl::StatusOr<v1::NewSamples> SamplesFromFlags(const DecisionFlags& flags);

v1::SolveOverrides OverridesFromFlags(const SolveFlags& flags);

}  // namespace solvent

#endif  // SOLVENT_CLI_REQUESTS_H_
