#ifndef SOLVENT_TRAINER_REPORT_JOB_REPORT_H_
#define SOLVENT_TRAINER_REPORT_JOB_REPORT_H_

#include <string>

#include "solvent/v1/job.pb.h"
#include "solvent/v1/report.pb.h"

namespace solvent {

// Returns the report of a finished job of any kind, as one HTML page that needs no other file and
// runs no script.
std::string ReportPage(const std::string& job_id, const v1::JobSpec& spec,
                       const v1::JobResult& result, const v1::JobReport& report);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_REPORT_JOB_REPORT_H_
