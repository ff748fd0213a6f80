#ifndef SOLVENT_TRAINER_REPORT_GRAPH_REPORT_H_
#define SOLVENT_TRAINER_REPORT_GRAPH_REPORT_H_

#include <string>

#include "trainer/graph_jobs/graph_job.h"

namespace solvent {

// The page of a job on values or sets.
std::string GraphReport(const std::string& job_id, const GraphWorkload& workload,
                        const TrainedGraphModel& trained);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_REPORT_GRAPH_REPORT_H_
