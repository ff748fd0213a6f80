#ifndef SOLVENT_TRAINER_JOBS_SINGLE_SOLVE_H_
#define SOLVENT_TRAINER_JOBS_SINGLE_SOLVE_H_

#include "absl/functional/function_ref.h"
#include "solvent/v1/trainer_service.pb.h"
#include "trainer/jobs/job_runner.h"

namespace solvent {

// The Solve RPC. The solve stops soon after `abandoned` turns true.
absl::StatusOr<v1::SolveResponse> SolveOne(Workshop& workshop, const v1::SolveRequest& request,
                                           absl::FunctionRef<bool()> abandoned);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_JOBS_SINGLE_SOLVE_H_
