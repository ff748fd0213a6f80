// Decisions as people, programs and spreadsheets read them.
#ifndef SOLVENT_CLI_DECISION_OUTPUT_H_
#define SOLVENT_CLI_DECISION_OUTPUT_H_

#include <string_view>

#include "absl/functional/function_ref.h"
#include "solvent/v1/trainer_service.pb.h"

namespace solvent {

// Takes the text a piece at a time, since it can be far larger than the decisions.
using TextSink = absl::FunctionRef<void(std::string_view)>;

// In each of these functions, `all` is every message of a Predict call, merged into one.
void WriteDecisionsAsJson(const v1::PredictResponse& all, TextSink write);
// Writes a row for each sample and variable, and then one for each cost that has no variable's
// name.
void WriteDecisionsAsCsv(const v1::PredictResponse& all, TextSink write);
// Writes, for people to read, the variables that are not zero.
void DescribeDecisions(const v1::PredictResponse& all, TextSink write);

}  // namespace solvent

#endif  // SOLVENT_CLI_DECISION_OUTPUT_H_
