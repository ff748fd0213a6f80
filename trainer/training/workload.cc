#include "trainer/training/workload.h"

#include "trainer/training/recipe.h"

namespace solvent {

absl::StatusOr<Workload> LoadWorkload(v1::JobSpec spec, const FileReader& files,
                                      const ResourceLimits& limits) {
  constexpr int kLongestName = 200;
  if (!spec.has_cost_prediction()) return BadInput("the job has no kind: give cost_prediction");
  if (spec.name().size() > kLongestName)
    return BadInput("name is over ", kLongestName, " bytes long");
  SOLVENT_ASSIGN_OR_RETURN(Inputs inputs, LoadInputs(spec, files, limits));
  Workload workload(std::move(spec), std::move(inputs));
  SOLVENT_RETURN_IF_ERROR(ApplyRecipe(limits, workload));
  return workload;
}

}  // namespace solvent
