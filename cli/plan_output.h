#ifndef SOLVENT_CLI_PLAN_OUTPUT_H_
#define SOLVENT_CLI_PLAN_OUTPUT_H_

#include <string>

#include "solvent/v1/decisions.pb.h"

namespace solvent {

// What `solvent train --dry-run` prints.
std::string DescribePlan(const v1::JobPlan& plan);

}  // namespace solvent

#endif  // SOLVENT_CLI_PLAN_OUTPUT_H_
