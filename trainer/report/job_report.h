#ifndef SOLVENT_TRAINER_REPORT_JOB_REPORT_H_
#define SOLVENT_TRAINER_REPORT_JOB_REPORT_H_

#include <string>

#include "trainer/training/cost_prediction.h"

namespace solvent {

// One HTML page that needs no other file, and runs no script.
std::string JobReport(const std::string& job_id, const Workload& workload,
                      const TrainedModel& trained);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_REPORT_JOB_REPORT_H_
