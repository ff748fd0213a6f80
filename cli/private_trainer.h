// `solvent private-trainer`, which the Python client runs when it is given no trainer.
//
// Once it listens, the command prints a line with two paths in hexadecimal, since a path may hold
// any byte. The first is a folder that only this user may enter, with a Unix socket named `socket`
// in it. The second, followed by a job's id, is where that job's model will be kept. Each line of
// standard input is the id of a job whose model the parent has saved itself, or `worker NAME` for a
// socket in that folder on which a worker listens. The command ends when its standard input closes
// or its parent ends.
//
// Jobs are kept as `solvent train` keeps its own. An unfinished one stays in the local folder of
// `key`, stopped, until it is submitted again. A finished one leaves only its model.
#ifndef SOLVENT_CLI_PRIVATE_TRAINER_H_
#define SOLVENT_CLI_PRIVATE_TRAINER_H_

#include <string>

#include "absl/status/status.h"
#include "cli/commands.h"

namespace solvent {

absl::Status PrivateTrainerCommand(CommonOptions options, const std::string& key);

}  // namespace solvent

#endif  // SOLVENT_CLI_PRIVATE_TRAINER_H_
