// What the subcommands do with a job once it exists.
#ifndef SOLVENT_CLI_FOLLOW_H_
#define SOLVENT_CLI_FOLLOW_H_

#include <string>

#include "cli/client.h"

namespace solvent {

void PrintJob(const CommonOptions& options, const v1::Job& job);

// Prints the notes on standard error.
void PrintNotes(const google::protobuf::RepeatedPtrField<std::string>& notes);

// Makes the folder of --out and tries writing there, so that hours of work are not lost at the end.
absl::Status CheckOutFolder(const Path& directory);

// Writes the job's files and result.json into a directory. Another model that is there moves, with
// its report and result, to the directory's earlier/1, earlier/2 and so on. It stays if the job was
// to train it again, and kept it.
absl::Status SaveJob(Client& client, const v1::Job& job, const Path& directory);

// Shows progress until the job ends, then saves it to `out`, if that is given, and prints it. A job
// that does not succeed is an error, and so is Ctrl-C, whose message says what became of the job.
// `local` is the trainer's state folder if the user named none. That folder is kept, so that the
// job can resume, until the model is saved elsewhere or the job has failed on bad input.
absl::Status FollowJob(const CommonOptions& options, Client& client, const std::string& id,
                       const std::string& out, LocalFolder* local = nullptr);

}  // namespace solvent

#endif  // SOLVENT_CLI_FOLLOW_H_
