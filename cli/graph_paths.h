// Graph files, as the command line names them.
#ifndef SOLVENT_CLI_GRAPH_PATHS_H_
#define SOLVENT_CLI_GRAPH_PATHS_H_

#include <string>

#include "absl/status/status.h"
#include "cli/commands.h"
#include "solvent/v1/job_spec.pb.h"

namespace solvent {

// Whether --data names graphs or model files, and not a table.
bool NamesGraphs(const std::string& path);

// Adds the files that a path stands for. A folder stands for its TU data set or, if it has none,
// for its model files and JSON graphs. A file of a TU data set stands for the whole data set, and
// any other file for itself.
absl::Status AddGraphFiles(const std::string& path,
                           google::protobuf::RepeatedPtrField<v1::FileSource>& files);

// Applies the flags to a job on values or sets. --data and --model replace its files.
absl::Status ApplyToGraphJob(const TrainFlags& flags, v1::JobSpec& spec);

}  // namespace solvent

#endif  // SOLVENT_CLI_GRAPH_PATHS_H_
