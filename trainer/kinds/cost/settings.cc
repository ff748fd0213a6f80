#include "trainer/kinds/cost/settings.h"

#include "trainer/kinds/cost/defaults.h"
#include "trainer/models/policies/policy.h"
#include "trainer/samples/uncertainty.h"
#include "trainer/selection/held_out.h"

namespace solvent {
namespace {

// A GNN's step takes time and memory by the size of the program. On a task that never changes it
// has little to tell, and so is given up sooner.
bool GnnPays(const TaskSource& tasks) {
  const v1::Milp& milp = tasks.base()->milp();
  const int size = VariableCount(milp) + NonzeroCount(milp);
  return !milp.has_oracle() && size < (tasks.varies() ? 1'000'000 : 20'000);
}

// A correction is trained for the mean, and a guard takes the place of any tuning.
SearchSpace::Networks NetworksFor(const ProblemData& problem, bool must_correct) {
  using Networks = SearchSpace::Networks;
  if (!problem.aims.service.empty()) return Networks::kNone;
  if (HasUncertainEntries(problem) && !must_correct) return Networks::kTuneScenarios;
  return problem.aims.mind_risk() ? Networks::kNone : Networks::kCorrect;
}

}  // namespace

std::vector<ModelSettings> CostSettings::TrainedModels(const ProblemData& problem) const {
  if (!search) return {model};
  std::vector<ModelSettings> models;
  for (const NetworkPlan& plan : NetworksToTrain(problem.data, *search))
    models.push_back(plan.model);
  if (models.empty()) return {model};
  return models;
}

ProbeSettings CostSettings::ForProbe() const {
  return {.seed = training.seed,
          .exact = evaluation.solves.optima,
          .training = training.solves,
          .has_candidates = search && !search->regression_alone};
}

EvaluationSettings EvaluationSettingsOf(const v1::JobSpec& spec) {
  const v1::EvaluationSpec& evaluation = spec.cost_prediction().evaluation();
  return {spec.seed(), evaluation.test_tasks(), {evaluation.solves(), evaluation.decisions()}};
}

CostSettings SettingsOf(const v1::JobSpec& spec, const ProblemData& problem,
                        const v1::StoredModel* earlier) {
  const v1::CostPrediction& job = spec.cost_prediction();
  const v1::TrainingSpec& training = job.training();
  const std::string_view loss = LossNameOf(job, problem);
  // Only the auto recipe leaves the method open.
  const bool any_method = job.method() == v1::METHOD_UNSPECIFIED;
  const bool as_in_paper = job.recipe() == v1::RECIPE_PAPER;
  CostSettings settings{.evaluation = EvaluationSettingsOf(spec),
                        .max_seconds = training.max_seconds(),
                        .tests_every_baseline = job.has_backtest()};
  settings.model = {
      .network = job.network(),
      .sees_task = any_method ? GnnPays(*problem.tasks) : job.method() == v1::METHOD_EXPLICIT,
      .rescales = !as_in_paper,
      .seed = spec.seed()};
  settings.training = {.train = problem.data.Scorable(problem.data.train),
                       .validation = problem.data.Scorable(problem.data.validation),
                       .seed = spec.seed(),
                       .loop = {.epochs = training.epochs(),
                                .batch_size = training.batch_size(),
                                .staleness = training.staleness(),
                                .patience = training.patience(),
                                .keep = training.patience() > 0 ? LoopSettings::Keep::kFirstBest
                                                                : LoopSettings::Keep::kLast,
                                .gnn_learning_rate = training.gnn_learning_rate(),
                                .learning_rate = training.learning_rate(),
                                .decays = !as_in_paper},
                       .tasks = problem.TrainingTasks(SamplesTasks(job.method())),
                       .loss = *MakeLoss(loss, job.loss_options()),
                       .solves = training.solves(),
                       .solve_ratio = training.solve_ratio(),
                       .validation_solves = settings.evaluation.solves};
  if (!FitsForecasters(job, earlier)) return settings;
  const bool must_be_tuned = !any_method || !job.loss().empty();
  // A network that could not be judged would never be kept, so a new one takes its place.
  const bool goes_on =
      earlier != nullptr && PartsOf(*earlier).network != nullptr && !problem.aims.mind_risk() &&
      (must_be_tuned || problem.data.holds_decisions || CanJudge(*earlier, problem.data));
  settings.search = SearchSpace{
      .model = settings.model,
      .training = settings.training,
      .earlier = goes_on ? earlier : nullptr,
      .averages = !training.has_average() || training.average(),
      .logarithms_alone = job.network().link() == v1::LINK_LOG && earlier == nullptr,
      .regression_alone = !problem.carried.empty() ||
                          (loss == kMseLoss && (any_method || job.method() == v1::METHOD_MSE)),
      .must_be_tuned = must_be_tuned,
      .networks = NetworksFor(problem, must_be_tuned || goes_on),
      .timed = training.max_seconds() > 0};
  return settings;
}

}  // namespace solvent
