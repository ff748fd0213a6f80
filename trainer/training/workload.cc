#include "trainer/training/workload.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "trainer/data/names.h"
#include "trainer/data/synthetic.h"
#include "trainer/data/table_dataset.h"
#include "trainer/problems/problems.h"
#include "trainer/problems/user_tasks.h"
#include "trainer/training/recipe.h"

namespace solvent {
namespace {

constexpr int kLongestName = 200;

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
    default:
      return BadInput(
          "the job names no problem: give model files, or a built-in family such as knapsack");
  }
}

absl::StatusOr<std::vector<NamedProgram>> ReadPrograms(const v1::ModelFiles& models,
                                                       const FileReader& files,
                                                       const ResourceLimits& limits) {
  if (models.files().empty()) return BadInput("models.files is empty");
  std::vector<NamedProgram> programs;
  std::int64_t values = 0;
  for (const v1::FileSource& file : models.files()) {
    SOLVENT_ASSIGN_OR_RETURN(v1::Milp milp, files.ReadProgram(file));
    values += milp.matrix().values_size() + VariableCount(milp);
    if (values > limits.max_data_values) {
      return BadInput("the model files together pass the trainer's --max-data-values of ",
                      limits.max_data_values);
    }
    programs.push_back({file.name(), std::move(milp)});
  }
  return programs;
}

// Returns the possible costs that the table does not give.
absl::StatusOr<std::vector<std::string>> LoadTable(const std::vector<std::string>& possible_costs,
                                                   const FileReader& files,
                                                   const ResourceLimits& limits,
                                                   Workload& workload) {
  const v1::FileSource& file = workload.job().table();
  SOLVENT_ASSIGN_OR_RETURN(const std::string bytes, files.ReadTable(file));
  SOLVENT_ASSIGN_OR_RETURN(
      workload.data, ReadTableDataset(file.name(), bytes, possible_costs, limits.max_data_values));
  const Dataset& data = workload.data;
  workload.notes.push_back(absl::StrCat(file.name(), ": ", data.features_per_cost ? "long" : "wide",
                                        " table of ", data.train.size(), " training, ",
                                        data.validation.size(), " validation and ",
                                        data.test.size(), " test samples, with ", data.cost_count(),
                                        " costs and the features ", ListSome(data.feature_names)));
  std::vector<std::string> missing;
  auto given = data.cost_names.begin();
  for (const std::string& name : possible_costs) {
    if (given != data.cost_names.end() && *given == name) {
      ++given;
    } else {
      missing.push_back(name);
    }
  }
  return missing;
}

absl::Status LoadUserProblem(const FileReader& files, const ResourceLimits& limits,
                             Workload& workload) {
  const v1::CostPrediction& job = workload.job();
  if (job.data_case() == v1::CostPrediction::DATA_NOT_SET) {
    return BadInput("model files need data: give --data, or `table` in the job file");
  }
  SOLVENT_ASSIGN_OR_RETURN(std::vector<NamedProgram> programs,
                           ReadPrograms(job.models(), files, limits));
  std::vector<std::string> costs = AllVariableNames(programs);
  if (job.has_table()) {
    SOLVENT_ASSIGN_OR_RETURN(const auto missing, LoadTable(costs, files, limits, workload));
    if (!missing.empty()) {
      workload.notes.push_back(absl::StrCat(
          "these variables have no cost in the data, and keep the model's coefficient: ",
          ListSome(missing)));
    }
    costs = workload.data.cost_names;
  }
  workload.family = FamilyOfPrograms(std::move(programs), std::move(costs));
  return absl::OkStatus();
}

absl::Status LoadBuiltInProblem(const FileReader& files, const ResourceLimits& limits,
                                Workload& workload) {
  SOLVENT_ASSIGN_OR_RETURN(workload.family,
                           MakeBuiltIn(*workload.spec.mutable_cost_prediction(),
                                       {workload.spec.seed(), limits.max_nonzeros}));
  // A distribution that yields no feasible task is refused now, not in the first step.
  SOLVENT_RETURN_IF_ERROR(
      workload.family.Draw({workload.spec.seed(), Purpose::kTestTask}).status());
  if (!workload.job().has_table()) return absl::OkStatus();
  SOLVENT_ASSIGN_OR_RETURN(const auto missing,
                           LoadTable(workload.family.cost_names, files, limits, workload));
  if (missing.empty()) return absl::OkStatus();
  return BadInput(workload.job().table().name(), ": the table lacks the costs ", ListSome(missing));
}

}  // namespace

absl::StatusOr<Workload> LoadWorkload(v1::JobSpec spec, const FileReader& files,
                                      const ResourceLimits& limits) {
  if (!spec.has_cost_prediction()) return BadInput("the job has no kind: give cost_prediction");
  if (spec.name().size() > kLongestName)
    return BadInput("name is over ", kLongestName, " bytes long");
  Workload workload{.spec = std::move(spec)};
  v1::CostPrediction& job = *workload.spec.mutable_cost_prediction();
  SOLVENT_RETURN_IF_ERROR(job.has_models() ? LoadUserProblem(files, limits, workload)
                                           : LoadBuiltInProblem(files, limits, workload));
  if (!job.has_table()) {
    SOLVENT_ASSIGN_OR_RETURN(
        workload.data,
        Within("synthetic", MakeSyntheticData(*job.mutable_synthetic(), workload.family,
                                              workload.spec.seed(), limits.max_data_values)));
  }
  SOLVENT_RETURN_IF_ERROR(ApplyRecipe(limits, workload));
  return workload;
}

}  // namespace solvent
