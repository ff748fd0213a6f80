#ifndef SOLVENT_TRAINER_REPORT_PLAN_TEXT_H_
#define SOLVENT_TRAINER_REPORT_PLAN_TEXT_H_

#include <string>

#include "solvent/v1/decisions.pb.h"

namespace solvent {

// What every client prints for a dry run. It names fields in backquotes, as diagnostics do.
std::string DescribePlan(const v1::JobPlan& plan);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_REPORT_PLAN_TEXT_H_
