#include "trainer/kinds/cost/defaults.h"

#include <algorithm>
#include <functional>

#include "common/status_macros.h"
#include "common/validation.h"
#include "trainer/evaluation/supervision.h"
#include "trainer/evaluation/true_costs.h"
#include "trainer/kinds/cost/job_size.h"
#include "trainer/models/forecasters/fit.h"
#include "trainer/models/stored_model.h"
#include "trainer/samples/uncertainty.h"

namespace solvent {
namespace {

constexpr int kAutoPatience = 10;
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

absl::Status CheckSuitsAll(const LossDefinition& loss, const v1::CostPrediction& job,
                           const ProblemData& problem) {
  for (const auto& [name, task] : problem.tasks->listed())
    SOLVENT_RETURN_IF_ERROR(
        Within(name, CheckLossSuits(loss, task->task(), job.training().solves().relax())));
  return absl::OkStatus();
}

absl::Status CompleteChoices(const ProblemData& problem, v1::CostPrediction& job) {
  if (!v1::Method_IsValid(job.method())) return BadInput("unknown method ", job.method());
  if (!v1::Recipe_IsValid(job.recipe())) return BadInput("unknown recipe ", job.recipe());
  if (job.recipe() == v1::RECIPE_UNSPECIFIED) job.set_recipe(v1::RECIPE_AUTO);
  if (!problem.carried.empty() && (job.recipe() != v1::RECIPE_AUTO ||
                                   job.method() != v1::METHOD_UNSPECIFIED || !job.loss().empty())) {
    return BadInput(
        "`carry` takes no `recipe`, `method` or `loss`: those train on each sample alone");
  }
  if (job.recipe() != v1::RECIPE_AUTO) {
    const v1::Method for_many =
        problem.tasks->base()->oracle().empty() ? v1::METHOD_EXPLICIT : v1::METHOD_IMPLICIT;
    if (job.method() == v1::METHOD_UNSPECIFIED)
      job.set_method(problem.tasks->varies() ? for_many : v1::METHOD_SPO);
    if (job.loss().empty()) job.set_loss(LossNameOf(job, problem));
  }
  // A draw here is a scenario of the plan, and takes a solve of its recourse.
  if (HasUncertainEntries(problem) && LossNameOf(job, problem) == kRecourseLoss &&
      !job.loss_options().has_draws())
    job.mutable_loss_options()->set_draws(2);
  SOLVENT_ASSIGN_OR_RETURN(const std::unique_ptr<Loss> loss,
                           MakeLoss(LossNameOf(job, problem), job.loss_options()));
  // With uncertain entries, the loss's name stands for training by duals.
  if (!HasUncertainEntries(problem))
    SOLVENT_RETURN_IF_ERROR(CheckSuitsAll(loss->definition(), job, problem));
  return SupervisionOf(problem)->CheckTraining(loss->definition(),
                                               *problem.TrainingTasks(SamplesTasks(job.method())));
}

absl::Status CompleteAveraging(const Dataset& data, const v1::StoredModel* earlier,
                               v1::CostPrediction& job) {
  if (data.holds_decisions && earlier != nullptr && PartsOf(*earlier).mixture != nullptr)
    return BadInput("a table of decisions has no costs to fit the forecasters of initial_model to");
  if (FitsForecasters(job, earlier) && !data.holds_decisions) {
    if (!job.training().has_average()) job.mutable_training()->set_average(true);
  } else if (job.training().average()) {
    return BadInput("`average` needs the auto recipe and true costs");
  }
  return absl::OkStatus();
}

absl::Status CheckNetwork(const Dataset& data, const v1::NetworkSpec& network) {
  if (!v1::Heads_IsValid(network.heads())) return BadInput("unknown heads ", network.heads());
  if (!v1::Link_IsValid(network.link())) return BadInput("unknown link ", network.link());
  if (!v1::Conditioning_IsValid(network.conditioning()))
    return BadInput("unknown conditioning ", network.conditioning());
  if (!v1::GraphFeatures_IsValid(network.graph_features()))
    return BadInput("unknown graph_features ", network.graph_features());
  if (network.link() == v1::LINK_LOG && !data.holds_decisions && !AllTrainingCostsArePositive(data))
    return BadInput("link is LINK_LOG, but some training costs are not positive");
  SOLVENT_RETURN_IF_ERROR(CheckLayerChoice(network.gnn_layer(), network.aggregation()));
  SOLVENT_RETURN_IF_ERROR(CheckRange("hidden_units", network.hidden_units(), 0, kMostHiddenUnits));
  SOLVENT_RETURN_IF_ERROR(CheckRange("embedding_size", network.embedding_size(), 1, 1024));
  return CheckRange("gnn_layers", network.gnn_layers(), 1, 16);
}

absl::Status AdoptNetwork(const v1::StoredModel& model, v1::NetworkSpec& network) {
  const v1::NetworkSpec adopted = NetworkOf(model);
  v1::NetworkSpec wanted = adopted;
  wanted.MergeFrom(network);
  network.MergeFrom(adopted);
  if (wanted.SerializeAsString() == network.SerializeAsString()) return absl::OkStatus();
  return BadInput("it contradicts initial_model, whose network the job takes; leave it out");
}

absl::Status CompleteNetwork(const Dataset& data, const v1::StoredModel* earlier,
                             v1::CostPrediction& job) {
  v1::NetworkSpec& network = *job.mutable_network();
  if (earlier != nullptr && PartsOf(*earlier).network != nullptr)
    SOLVENT_RETURN_IF_ERROR(AdoptNetwork(*earlier, network));
  const bool is_auto = job.recipe() == v1::RECIPE_AUTO;
  v1::NetworkSpec defaults;
  defaults.set_embedding_size(16);
  defaults.set_gnn_layers(2);
  defaults.set_gnn_layer(v1::GNN_LAYER_PAPER);
  defaults.set_aggregation(v1::AGGREGATION_MEAN);
  defaults.set_conditioning(is_auto ? v1::CONDITIONING_FILM : v1::CONDITIONING_ADD);
  defaults.set_graph_features(is_auto ? v1::GRAPH_FEATURES_INVARIANT : v1::GRAPH_FEATURES_PAPER);
  if (!is_auto) {
    defaults.set_hidden_units(0);
    defaults.set_link(v1::LINK_IDENTITY);
    // One linear head cannot serve both prices and demands, whose units differ.
    const bool is_alike = std::ranges::adjacent_find(data.bound_columns, std::not_equal_to()) ==
                          data.bound_columns.end();
    defaults.set_heads(data.features_per_cost && is_alike ? v1::HEADS_SHARED : v1::HEADS_PER_COST);
  }
  const bool corrects = is_auto && !data.holds_decisions;
  if (corrects) {
    defaults.set_hidden_units(0);
    defaults.set_link(v1::LINK_IDENTITY);
  }
  if (job.evaluation().has_larger_knapsack() || (!corrects && !data.absent.empty())) {
    // Only a shared head can price variables that it was not trained on.
    defaults.set_heads(v1::HEADS_SHARED);
  }
  defaults.MergeFrom(network);
  network = defaults;
  return CheckNetwork(data, network);
}

absl::Status CompleteBatching(v1::Recipe recipe, int recipe_batch, int train_samples,
                              v1::TrainingSpec& training) {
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
  // The auto recipe leaves it open, until the job has seen how much work its solves take.
  const bool left_open = recipe == v1::RECIPE_AUTO && !training.has_expected_workers();
  if (!training.has_staleness() && !left_open) {
    training.set_staleness(std::clamp((in_flight - 1) / training.batch_size(), 0, kMostStaleness));
  }
  return absl::OkStatus();
}

// Scenarios start nearly right, so what a few epochs do not gain is not there.
void CompleteTuning(const ProblemData& problem, v1::CostPrediction& job) {
  constexpr int kEpochs = 8;
  if (job.recipe() == v1::RECIPE_AUTO && job.method() == v1::METHOD_UNSPECIFIED &&
      job.loss().empty() && !job.training().has_epochs() && HasUncertainEntries(problem))
    job.mutable_training()->set_epochs(kEpochs);
}

absl::Status CompleteTraining(v1::Recipe recipe, int train_samples, v1::TrainingSpec& training) {
  const RecipeDefaults& defaults = recipe == v1::RECIPE_PAPER ? kPaperDefaults : kLinearDefaults;
  if (!training.has_epochs()) training.set_epochs(100);
  if (!training.has_patience())
    training.set_patience(recipe == v1::RECIPE_AUTO ? kAutoPatience : 0);
  if (!training.has_learning_rate() && recipe != v1::RECIPE_AUTO)
    training.set_learning_rate(defaults.learning_rate);
  if (!training.has_gnn_learning_rate()) training.set_gnn_learning_rate(defaults.gnn_learning_rate);
  if (!training.has_solve_ratio()) training.set_solve_ratio(1);
  SOLVENT_RETURN_IF_ERROR(CheckRange("epochs", training.epochs(), 1, 100'000));
  SOLVENT_RETURN_IF_ERROR(CheckRange("patience", training.patience(), 0, 100'000));
  SOLVENT_RETURN_IF_ERROR(CheckRange("max_seconds", training.max_seconds(), 0, 1e9));
  if (training.has_learning_rate())
    SOLVENT_RETURN_IF_ERROR(CheckRange("learning_rate", training.learning_rate(), 1e-12, 10));
  SOLVENT_RETURN_IF_ERROR(CheckRange("gnn_learning_rate", training.gnn_learning_rate(), 1e-12, 10));
  SOLVENT_RETURN_IF_ERROR(CheckRange("solve_ratio", training.solve_ratio(), 0, 1));
  SOLVENT_RETURN_IF_ERROR(Within("solves", ValidateSolveOptions(training.solves())));
  return CompleteBatching(recipe, defaults.batch_size, train_samples, training);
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

}  // namespace

bool FitsForecasters(const v1::CostPrediction& job, const v1::StoredModel* earlier) {
  return job.recipe() == v1::RECIPE_AUTO ||
         (earlier != nullptr && PartsOf(*earlier).mixture != nullptr);
}

std::string_view LossNameOf(const v1::CostPrediction& job, const ProblemData& problem) {
  if (!job.loss().empty()) return job.loss();
  // A correction starts near the truth, where the regret's own gradient is a better guide than a
  // bound's.
  if (job.recipe() == v1::RECIPE_AUTO && job.method() == v1::METHOD_UNSPECIFIED &&
      SupervisionOf(problem)->default_loss() == kSpoPlusLoss && !HasUncertainEntries(problem) &&
      CheckSuitsAll((*MakeLoss(kExactRegretLoss))->definition(), job, problem).ok())
    return kExactRegretLoss;
  return job.method() == v1::METHOD_MSE ? kMseLoss : SupervisionOf(problem)->default_loss();
}

absl::Status ApplyDefaults(const ProblemData& problem, const v1::StoredModel* earlier,
                           v1::CostPrediction& job) {
  SOLVENT_RETURN_IF_ERROR(CompleteChoices(problem, job));
  SOLVENT_RETURN_IF_ERROR(CompleteAveraging(problem.data, earlier, job));
  SOLVENT_RETURN_IF_ERROR(Within("network", CompleteNetwork(problem.data, earlier, job)));
  CompleteTuning(problem, job);
  SOLVENT_RETURN_IF_ERROR(
      Within("training", CompleteTraining(job.recipe(), static_cast<int>(problem.data.train.size()),
                                          *job.mutable_training())));
  return Within("evaluation", CompleteEvaluation(*job.mutable_evaluation()));
}

}  // namespace solvent
