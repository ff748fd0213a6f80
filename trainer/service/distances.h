#ifndef SOLVENT_TRAINER_SERVICE_DISTANCES_H_
#define SOLVENT_TRAINER_SERVICE_DISTANCES_H_

#include "solvent/v1/trainer_service.pb.h"
#include "trainer/jobs/trainer_resources.h"
#include "trainer/solving/client_cancellation.h"

namespace solvent {

// Refuses, before it starts, what the exact method would take more than about a minute for.
absl::StatusOr<v1::DistanceResponse> MeasureDistance(TrainerResources& resources,
                                                     const v1::DistanceRequest& request,
                                                     Abandoned abandoned);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SERVICE_DISTANCES_H_
