#ifndef SOLVENT_TRAINER_DATA_TASK_VARIATION_H_
#define SOLVENT_TRAINER_DATA_TASK_VARIATION_H_

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "solvent/v1/history.pb.h"
#include "trainer/problems/task_family.h"

namespace solvent {

// Checks a variation, and lets the family draw tasks from it.
absl::Status AddVariation(const v1::TaskVariation& variation, TaskFamily& family,
                          std::vector<std::string>& notes);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_DATA_TASK_VARIATION_H_
