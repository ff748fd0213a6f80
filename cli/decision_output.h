// Decisions as people, programs and spreadsheets read them.
#ifndef SOLVENT_CLI_DECISION_OUTPUT_H_
#define SOLVENT_CLI_DECISION_OUTPUT_H_

#include <string_view>

#include "absl/functional/function_ref.h"
#include "solvent/v1/trainer_service.pb.h"

namespace solvent {

// Takes the text a piece at a time, since it can be far larger than the decisions.
using TextSink = absl::FunctionRef<void(std::string_view)>;

// `all` is every message of a Predict call, merged.
void WriteDecisionsAsJson(const v1::PredictResponse& all, TextSink write);
// A row for each sample and variable, then one for each cost that is not a variable's own.
void WriteDecisionsAsCsv(const v1::PredictResponse& all, TextSink write);
// The variables that are not zero.
void DescribeDecisions(const v1::PredictResponse& all, TextSink write);

}  // namespace solvent

#endif  // SOLVENT_CLI_DECISION_OUTPUT_H_
