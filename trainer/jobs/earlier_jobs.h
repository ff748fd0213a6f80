#ifndef SOLVENT_TRAINER_JOBS_EARLIER_JOBS_H_
#define SOLVENT_TRAINER_JOBS_EARLIER_JOBS_H_

#include "solvent/v1/job.pb.h"

namespace solvent {

// Brings a job that an earlier release stored into today's form. Any other is left as it is.
void MigrateJob(v1::Job& job);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_JOBS_EARLIER_JOBS_H_
