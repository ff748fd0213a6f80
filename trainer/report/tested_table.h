#ifndef SOLVENT_TRAINER_REPORT_TESTED_TABLE_H_
#define SOLVENT_TRAINER_REPORT_TESTED_TABLE_H_

#include <string>

#include "solvent/v1/report.pb.h"

namespace solvent {

// Returns a CSV file with a row for each test sample: its ids, its outcome, the state that it
// received, and its decision after any recourse.
std::string TestedTable(const v1::JobReport& report);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_REPORT_TESTED_TABLE_H_
