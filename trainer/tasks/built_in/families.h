// The built-in problem families. Each function fills in its spec's defaults, checks it, and refuses
// a task past `max_nonzeros` before it builds one.
#ifndef SOLVENT_TRAINER_TASKS_BUILT_IN_FAMILIES_H_
#define SOLVENT_TRAINER_TASKS_BUILT_IN_FAMILIES_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "solvent/v1/job_spec.pb.h"
#include "trainer/tasks/built_in/task_family.h"

namespace solvent {

struct FamilyOptions {
  std::uint64_t seed = 0;
  std::int64_t max_nonzeros = INT32_MAX;
};

// Makes whichever of the families below the job names.
absl::StatusOr<TaskFamily> MakeBuiltIn(v1::CostPrediction& job, const FamilyOptions& options);

absl::StatusOr<TaskFamily> MakeKnapsack(v1::Knapsack& spec, const FamilyOptions& options);
absl::StatusOr<TaskFamily> MakeFacilityLocation(v1::FacilityLocation& spec,
                                                const FamilyOptions& options);
absl::StatusOr<TaskFamily> MakeLattice(v1::ShortestPath& spec, const FamilyOptions& options);
absl::StatusOr<TaskFamily> MakeGrid(v1::ShortestPath& spec, const FamilyOptions& options);
absl::StatusOr<TaskFamily> MakeLotSizing(v1::LotSizing& spec, const FamilyOptions& options);
absl::StatusOr<TaskFamily> MakeMultiKnapsack(v1::MultiKnapsack& spec, const FamilyOptions& options);
absl::StatusOr<TaskFamily> MakeMatching(v1::Matching& spec, const FamilyOptions& options);
absl::StatusOr<TaskFamily> MakeTour(v1::Tour& spec, const FamilyOptions& options);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TASKS_BUILT_IN_FAMILIES_H_
