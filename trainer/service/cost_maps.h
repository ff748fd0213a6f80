#ifndef SOLVENT_TRAINER_SERVICE_COST_MAPS_H_
#define SOLVENT_TRAINER_SERVICE_COST_MAPS_H_

#include "solvent/v1/trainer_service.pb.h"
#include "trainer/jobs/trainer_resources.h"

namespace solvent {

// Reads a client's cost map by the rules of a job's.
absl::StatusOr<v1::ReadCostMapResponse> CostMapOf(const TrainerResources& resources,
                                                  const v1::ReadCostMapRequest& request);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SERVICE_COST_MAPS_H_
