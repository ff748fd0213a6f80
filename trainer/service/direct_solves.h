// Solves that a client asks for itself. They stop soon after it has gone.
#ifndef SOLVENT_TRAINER_SERVICE_DIRECT_SOLVES_H_
#define SOLVENT_TRAINER_SERVICE_DIRECT_SOLVES_H_

#include "solvent/v1/trainer_service.pb.h"
#include "trainer/jobs/trainer_resources.h"
#include "trainer/solving/client_cancellation.h"

namespace solvent {

absl::StatusOr<v1::SolveResponse> SolveOne(TrainerResources& resources,
                                           const v1::SolveRequest& request, Abandoned abandoned);

absl::StatusOr<v1::SolveManyResponse> SolveAll(TrainerResources& resources,
                                               const v1::SolveManyRequest& request,
                                               Abandoned abandoned);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SERVICE_DIRECT_SOLVES_H_
