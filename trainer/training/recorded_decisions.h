// Training data that holds the decisions that were made, in place of costs.
#ifndef SOLVENT_TRAINER_TRAINING_RECORDED_DECISIONS_H_
#define SOLVENT_TRAINER_TRAINING_RECORDED_DECISIONS_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "trainer/training/workload.h"

namespace solvent {

// Refuses decisions that belong to no one task or leave a variable open, and data in which most
// break their task's constraints.
absl::Status CheckRecordedDecisions(const Workload& workload);

// A sample's decision as a point of its task. Empty if it breaks a constraint by more than a
// table's rounding would.
std::vector<double> RecordedDecision(const Workload& workload, int sample);

// Says how many training decisions do so, and why the first does. Nothing if none does.
std::optional<std::string> InfeasibleDecisionsNote(const Workload& workload);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TRAINING_RECORDED_DECISIONS_H_
