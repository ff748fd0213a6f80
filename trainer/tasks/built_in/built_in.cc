#include "trainer/tasks/built_in/families.h"

namespace solvent {

absl::StatusOr<TaskFamily> MakeBuiltIn(v1::CostPrediction& job, const FamilyOptions& options) {
  switch (job.problem_case()) {
    case v1::CostPrediction::kKnapsack:
      return Within("knapsack", MakeKnapsack(*job.mutable_knapsack(), options));
    case v1::CostPrediction::kFacilityLocation:
      return Within("facility_location",
                    MakeFacilityLocation(*job.mutable_facility_location(), options));
    case v1::CostPrediction::kLattice:
      return Within("lattice", MakeLattice(*job.mutable_lattice(), options));
    case v1::CostPrediction::kGrid:
      return Within("grid", MakeGrid(*job.mutable_grid(), options));
    case v1::CostPrediction::kLotSizing:
      return Within("lot_sizing", MakeLotSizing(*job.mutable_lot_sizing(), options));
    case v1::CostPrediction::kMultiKnapsack:
      return Within("multi_knapsack", MakeMultiKnapsack(*job.mutable_multi_knapsack(), options));
    case v1::CostPrediction::kMatching:
      return Within("matching", MakeMatching(*job.mutable_matching(), options));
    case v1::CostPrediction::kTour:
      return Within("tour", MakeTour(*job.mutable_tour(), options));
    default:
      return BadInput(
          "the job names no problem: give model files, or a built-in family such as knapsack");
  }
}

}  // namespace solvent
