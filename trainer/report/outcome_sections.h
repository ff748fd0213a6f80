#ifndef SOLVENT_TRAINER_REPORT_OUTCOME_SECTIONS_H_
#define SOLVENT_TRAINER_REPORT_OUTCOME_SECTIONS_H_

#include <string>

#include "solvent/v1/report.pb.h"

namespace solvent {

// Returns the parts of a report that show the spread of the test samples' objectives, and how well
// the model foresaw it. Either may be missing.
std::string OutcomeSections(const v1::JobResult& result, const v1::JobReport& report);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_REPORT_OUTCOME_SECTIONS_H_
