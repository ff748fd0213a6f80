#ifndef SOLVENT_CLI_OUT_FILE_H_
#define SOLVENT_CLI_OUT_FILE_H_

#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "cli/commands.h"
#include "cli/decision_output.h"

namespace solvent {

// The forms in which `predict` can give its answers.
struct AnswerWriters {
  absl::FunctionRef<void(TextSink)> json;
  absl::FunctionRef<void(TextSink)> csv;
  absl::FunctionRef<void(TextSink)> plain;
};

// Refuses, before the work, flags under which the answers could not be written.
absl::Status CheckAnswerFlags(const CommonOptions& options, const DecisionFlags& flags);

// Writes the answers to the file that --out names, if any, and to standard output.
absl::Status WriteAnswers(const CommonOptions& options, const DecisionFlags& flags,
                          const AnswerWriters& writers);

}  // namespace solvent

#endif  // SOLVENT_CLI_OUT_FILE_H_
