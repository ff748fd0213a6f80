#include "trainer/training/recipe.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "common/validation.h"
#include "trainer/models/feature_scaling.h"
#include "trainer/models/stored_model.h"
#include "trainer/training/job_loss.h"

namespace solvent {
namespace {

constexpr int kMostStaleness = 64;
// A step ends with its slowest solve. With solve times that differ twentyfold, the workers stay
// busy only if several samples are in flight for each.
constexpr int kSamplesInFlightPerWorker = 4;

struct RecipeDefaults {
  int batch_size;
  double learning_rate;
  double gnn_learning_rate;
};
constexpr RecipeDefaults kPaperDefaults{1, 0.001, 0.0005};
constexpr RecipeDefaults kLinearDefaults{32, 0.01, 0.005};

absl::Status CompleteChoices(Workload& workload) {
  v1::CostPrediction& job = *workload.spec.mutable_cost_prediction();
  if (!v1::Method_IsValid(job.method())) return BadInput("unknown method ", job.method());
  if (!v1::Recipe_IsValid(job.recipe())) return BadInput("unknown recipe ", job.recipe());
  if (job.recipe() != v1::RECIPE_PAPER) job.set_recipe(v1::RECIPE_LINEAR);
  if (job.method() == v1::METHOD_UNSPECIFIED) {
    job.set_method(workload.family.varies() ? v1::METHOD_EXPLICIT : v1::METHOD_SPO);
  }
  if (job.loss().empty()) job.set_loss(LossName(workload));
  return LossOf(workload).status();
}

absl::Status CompleteNetwork(const Dataset& data, v1::NetworkSpec& network) {
  if (!v1::Heads_IsValid(network.heads())) return BadInput("unknown heads ", network.heads());
  if (network.heads() == v1::HEADS_UNSPECIFIED) {
    network.set_heads(data.features_per_cost ? v1::HEADS_SHARED : v1::HEADS_PER_COST);
  }
  if (!network.has_embedding_size()) network.set_embedding_size(16);
  if (!network.has_gnn_layers()) network.set_gnn_layers(2);
  SOLVENT_RETURN_IF_ERROR(CheckRange("embedding_size", network.embedding_size(), 1, 1024));
  return CheckRange("gnn_layers", network.gnn_layers(), 1, 16);
}

absl::Status CompleteBatching(int recipe_batch, int train_samples, v1::TrainingSpec& training) {
  int in_flight = 0;
  if (training.has_expected_workers()) {
    SOLVENT_RETURN_IF_ERROR(
        CheckRange("expected_workers", training.expected_workers(), 1, 100'000));
    in_flight = std::min(kSamplesInFlightPerWorker * training.expected_workers(), train_samples);
  }
  SOLVENT_RETURN_IF_ERROR(CheckRange("staleness", training.staleness(), 0, kMostStaleness));
  if (!training.has_batch_size()) {
    // Staleness costs far less regret than a larger batch does, so it grows first.
    const int steps = (training.has_staleness() ? training.staleness() : kMostStaleness) + 1;
    training.set_batch_size(std::max(recipe_batch, (in_flight + steps - 1) / steps));
  }
  SOLVENT_RETURN_IF_ERROR(CheckRange("batch_size", training.batch_size(), 1, 1'000'000));
  if (!training.has_staleness()) {
    training.set_staleness(std::clamp((in_flight - 1) / training.batch_size(), 0, kMostStaleness));
  }
  return absl::OkStatus();
}

absl::Status CompleteTraining(const RecipeDefaults& defaults, int train_samples,
                              v1::TrainingSpec& training) {
  if (!training.has_epochs()) training.set_epochs(100);
  if (!training.has_learning_rate()) training.set_learning_rate(defaults.learning_rate);
  if (!training.has_gnn_learning_rate()) training.set_gnn_learning_rate(defaults.gnn_learning_rate);
  if (!training.has_solve_ratio()) training.set_solve_ratio(1);
  SOLVENT_RETURN_IF_ERROR(CheckRange("epochs", training.epochs(), 1, 100'000));
  SOLVENT_RETURN_IF_ERROR(CheckRange("learning_rate", training.learning_rate(), 1e-12, 10));
  SOLVENT_RETURN_IF_ERROR(CheckRange("gnn_learning_rate", training.gnn_learning_rate(), 1e-12, 10));
  SOLVENT_RETURN_IF_ERROR(CheckRange("solve_ratio", training.solve_ratio(), 0, 1));
  SOLVENT_RETURN_IF_ERROR(Within("solves", ValidateSolveOptions(training.solves())));
  return CompleteBatching(defaults.batch_size, train_samples, training);
}

absl::Status CompleteEvaluation(v1::EvaluationSpec& evaluation) {
  if (!evaluation.has_test_tasks()) evaluation.set_test_tasks(50);
  SOLVENT_RETURN_IF_ERROR(CheckRange("test_tasks", evaluation.test_tasks(), 1, 10'000));
  if (!evaluation.has_decisions()) *evaluation.mutable_decisions() = evaluation.solves();
  const auto check = [](std::string_view field, const v1::SolveOptions& options) {
    if (options.relax()) return BadInput(field, ".relax: regret is measured on real decisions");
    return Within(field, ValidateSolveOptions(options));
  };
  SOLVENT_RETURN_IF_ERROR(check("solves", evaluation.solves()));
  return check("decisions", evaluation.decisions());
}

v1::StoredModel Architecture(const Workload& workload) {
  const Dataset& data = workload.data;
  const v1::NetworkSpec& network = workload.job().network();
  v1::StoredModel model;
  model.set_format_version(kModelFormatVersion);
  model.mutable_feature_names()->Assign(data.feature_names.begin(), data.feature_names.end());
  model.mutable_cost_names()->Assign(data.cost_names.begin(), data.cost_names.end());
  model.set_features_per_cost(data.features_per_cost);
  model.set_shared_head(network.heads() == v1::HEADS_SHARED);
  if (workload.job().method() == v1::METHOD_EXPLICIT) {
    model.mutable_gnn()->set_embedding_size(network.embedding_size());
    model.mutable_gnn()->set_layers(network.gnn_layers());
  }
  return model;
}

// An estimate of what the steps in flight, the validation and the remembered optima hold.
double WorkingValues(const Workload& workload, const v1::StoredModel& model) {
  double variables = 0;
  double task_size = 0;
  for (const TaskFamily::Listed& listed : workload.family.listed) {
    const v1::Milp& milp = listed.task->milp();
    variables = std::max<double>(variables, VariableCount(milp));
    task_size = std::max(task_size, variables + RowCount(milp) + milp.matrix().values_size());
  }
  const bool generated = workload.family.generate != nullptr;
  const auto in_flight = static_cast<double>(SamplesInFlight(workload));
  const double steps = workload.training().staleness() + 1;
  const double held = 3 * in_flight + static_cast<double>(workload.data.validation.size());
  const double graphs =
      generated ? in_flight
                : std::min(in_flight, steps * static_cast<double>(workload.family.listed.size()));
  const double optima =
      generated && workload.samples_tasks() ? 0 : static_cast<double>(workload.data.train.size());
  return held * (generated ? task_size : variables) + optima * variables +
         graphs * task_size * 4 * model.gnn().embedding_size() * model.gnn().layers() +
         steps * static_cast<double>(ParameterCount(model));
}

absl::Status CheckSize(const ResourceLimits& limits, const Workload& workload) {
  const v1::StoredModel model = Architecture(workload);
  if (ParameterCount(model) > limits.max_parameters) {
    return BadInput("the network would have ", ParameterCount(model),
                    " parameters; the trainer's --max-parameters is ", limits.max_parameters);
  }
  const double values = WorkingValues(workload, model);
  if (values <= static_cast<double>(limits.max_data_values)) return absl::OkStatus();
  return BadInput("training would hold about ", values,
                  " numbers at once; the trainer's --max-data-values is ", limits.max_data_values,
                  ". Lower batch_size, staleness or the number of samples");
}

// Each cost's mean magnitude or, under a shared head, their common mean: separate scales would
// make one head mean different things for different costs.
std::vector<double> OutputScales(const Dataset& data, bool shared_head) {
  std::vector<double> scales(data.cost_count());
  for (const int sample : data.train) {
    for (int k = 0; k < scales.size(); ++k) {
      scales[k] += std::abs(data.Costs(sample)[k]) / static_cast<double>(data.train.size());
    }
  }
  const double common = std::accumulate(scales.begin(), scales.end(), 0.0) / data.cost_count();
  for (double& scale : scales) {
    if (shared_head || scale == 0) scale = common > 0 ? common : 1;
  }
  return scales;
}

}  // namespace

absl::Status ApplyRecipe(const ResourceLimits& limits, Workload& workload) {
  v1::CostPrediction& job = *workload.spec.mutable_cost_prediction();
  SOLVENT_RETURN_IF_ERROR(CompleteChoices(workload));
  SOLVENT_RETURN_IF_ERROR(
      Within("network", CompleteNetwork(workload.data, *job.mutable_network())));
  SOLVENT_RETURN_IF_ERROR(Within(
      "training",
      CompleteTraining(job.recipe() == v1::RECIPE_PAPER ? kPaperDefaults : kLinearDefaults,
                       static_cast<int>(workload.data.train.size()), *job.mutable_training())));
  SOLVENT_RETURN_IF_ERROR(Within("evaluation", CompleteEvaluation(*job.mutable_evaluation())));
  return CheckSize(limits, workload);
}

v1::StoredModel InitialModel(const Workload& workload) {
  const Dataset& data = workload.data;
  v1::StoredModel model = Architecture(workload);
  FeatureScaling scaling{std::vector<double>(data.feature_count(), 0),
                         std::vector<double>(data.feature_count(), 1)};
  std::vector<double> output_scales(data.cost_count(), 1);
  if (workload.job().recipe() != v1::RECIPE_PAPER) {
    scaling = FitFeatureScaling(data, 0, data.feature_rows());
    output_scales = OutputScales(data, model.shared_head());
  }
  model.mutable_feature_means()->Assign(scaling.means.begin(), scaling.means.end());
  model.mutable_feature_scales()->Assign(scaling.scales.begin(), scaling.scales.end());
  model.mutable_output_scales()->Assign(output_scales.begin(), output_scales.end());
  *model.mutable_base_task() = workload.family.base()->task();
  *model.mutable_spec() = workload.spec;
  InitializeParameters(workload.spec.seed(), model);
  return model;
}

double RateFactor(v1::Recipe recipe, std::int64_t step, std::int64_t steps) {
  if (recipe == v1::RECIPE_PAPER) return 1;
  return (1 + std::cos(std::numbers::pi * static_cast<double>(step) / static_cast<double>(steps))) /
         2;
}

std::int64_t SamplesInFlight(const Workload& workload) {
  return std::min<std::int64_t>(workload.training().batch_size(), std::ssize(workload.data.train)) *
         (workload.training().staleness() + 1);
}

}  // namespace solvent
