#include "trainer/training/inputs.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "trainer/data/names.h"
#include "trainer/data/synthetic.h"
#include "trainer/data/table_dataset.h"
#include "trainer/problems/problems.h"
#include "trainer/problems/user_tasks.h"

namespace solvent {
namespace {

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
                                                   const v1::FileSource& file, Inputs& inputs) {
  SOLVENT_ASSIGN_OR_RETURN(const std::string bytes, files.ReadTable(file));
  SOLVENT_ASSIGN_OR_RETURN(
      inputs.data, ReadTableDataset(file.name(), bytes, possible_costs, limits.max_data_values));
  const Dataset& data = inputs.data;
  inputs.notes.push_back(absl::StrCat(file.name(), ": ", data.features_per_cost ? "long" : "wide",
                                      " table of ", data.train.size(), " training, ",
                                      data.validation.size(), " validation and ", data.test.size(),
                                      " test samples, with ", data.cost_count(),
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
                             const v1::CostPrediction& job, Inputs& inputs) {
  if (job.data_case() == v1::CostPrediction::DATA_NOT_SET) {
    return BadInput("model files need data: give --data, or `table` in the job file");
  }
  SOLVENT_ASSIGN_OR_RETURN(std::vector<NamedProgram> programs,
                           ReadPrograms(job.models(), files, limits));
  std::vector<std::string> costs = AllVariableNames(programs);
  if (job.has_table()) {
    SOLVENT_ASSIGN_OR_RETURN(const auto missing,
                             LoadTable(costs, files, limits, job.table(), inputs));
    if (!missing.empty()) {
      inputs.notes.push_back(absl::StrCat(
          "these variables have no cost in the data, and keep the model's coefficient: ",
          ListSome(missing)));
    }
    costs = inputs.data.cost_names;
  }
  inputs.family = FamilyOfPrograms(std::move(programs), std::move(costs));
  return absl::OkStatus();
}

absl::Status LoadBuiltInProblem(const FileReader& files, const ResourceLimits& limits,
                                v1::JobSpec& spec, Inputs& inputs) {
  const v1::CostPrediction& job = spec.cost_prediction();
  SOLVENT_ASSIGN_OR_RETURN(inputs.family, MakeBuiltIn(*spec.mutable_cost_prediction(),
                                                      {spec.seed(), limits.max_nonzeros}));
  // A distribution that yields no feasible task is refused now, not in the first step.
  SOLVENT_RETURN_IF_ERROR(inputs.family.Draw({spec.seed(), Purpose::kTestTask}).status());
  if (!job.has_table()) return absl::OkStatus();
  SOLVENT_ASSIGN_OR_RETURN(const auto missing,
                           LoadTable(inputs.family.cost_names, files, limits, job.table(), inputs));
  if (missing.empty()) return absl::OkStatus();
  return BadInput(job.table().name(), ": the table lacks the costs ", ListSome(missing));
}

}  // namespace

absl::StatusOr<Inputs> LoadInputs(v1::JobSpec& spec, const FileReader& files,
                                  const ResourceLimits& limits) {
  v1::CostPrediction& job = *spec.mutable_cost_prediction();
  Inputs inputs;
  SOLVENT_RETURN_IF_ERROR(job.has_models() ? LoadUserProblem(files, limits, job, inputs)
                                           : LoadBuiltInProblem(files, limits, spec, inputs));
  if (!job.has_table()) {
    SOLVENT_ASSIGN_OR_RETURN(
        inputs.data, Within("synthetic", MakeSyntheticData(*job.mutable_synthetic(), inputs.family,
                                                           spec.seed(), limits.max_data_values)));
  }
  return inputs;
}

}  // namespace solvent
