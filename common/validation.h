// The rules that the protos state. Each error is InvalidArgument, and names the field, the index
// and the value.
#ifndef SOLVENT_COMMON_VALIDATION_H_
#define SOLVENT_COMMON_VALIDATION_H_

#include <string_view>

#include "absl/status/status.h"
#include "solvent/v1/solve.pb.h"
#include "solvent/v1/task.pb.h"

namespace solvent {

absl::Status ValidateMilp(const v1::Milp& milp);
absl::Status ValidateTask(const v1::Task& task);
absl::Status ValidateSolveOptions(const v1::SolveOptions& options);
// Refuses options that an oracle cannot follow.
absl::Status CheckOptionsSuit(const v1::Milp& milp, const v1::SolveOptions& options);
absl::Status ValidateObjective(const v1::Objective& objective, int variable_count);

// Whether a number is valid as any bound, cost or matrix entry.
bool IsValidAnywhere(double number);

// Refuses NaN too.
absl::Status CheckRange(std::string_view field, double value, double low, double high);

}  // namespace solvent

#endif  // SOLVENT_COMMON_VALIDATION_H_
