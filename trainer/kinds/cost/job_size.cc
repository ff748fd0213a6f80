#include "trainer/kinds/cost/job_size.h"

#include <algorithm>
#include <utility>

#include "trainer/kinds/cost/test_plan.h"
#include "trainer/models/forecasters/fit.h"
#include "trainer/models/stored_model.h"
#include "trainer/selection/parallel_trainer.h"
#include "trainer/selection/recipe.h"

namespace solvent {
namespace {

// Estimates how many numbers the steps in flight, the validation and the remembered optima hold.
double WorkingValues(const ProblemData& problem, const CostTraining& training,
                     const v1::Network& model) {
  const Dataset& data = problem.data;
  const std::vector<NamedTask>& listed = problem.tasks->listed();
  double variables = 0;
  double task_size = 0;
  for (const auto& [name, task] : listed) {
    const v1::Milp& milp = task->milp();
    variables = std::max<double>(variables, VariableCount(milp));
    task_size = std::max(task_size, variables + RowCount(milp) + milp.matrix().values_size());
  }
  const bool drawn = problem.tasks->draws();
  const auto in_flight = static_cast<double>(training.SamplesInFlight());
  const double steps = training.loop.staleness + 1;
  const double held = 3 * in_flight + static_cast<double>(data.validation.size());
  const double graphs =
      drawn ? in_flight : std::min(in_flight, steps * static_cast<double>(listed.size()));
  // Long optima are held without their zeros, and only as far as a fixed memory goes.
  const bool holds_optima =
      !training.tasks->draws() && !problem.tasks->base()->has_many_variables();
  const double optima = holds_optima ? static_cast<double>(data.train.size()) : 0;
  const double activations = in_flight * data.feature_rows() * 4 * model.hidden_units();
  return activations + held * (drawn ? task_size : variables) + optima * variables +
         graphs * task_size * 4 * model.gnn().embedding_size() * model.gnn().layers() +
         steps * static_cast<double>(ParameterCount(ParameterShapes(model)));
}

}  // namespace

absl::Status CheckJobSize(const ProblemData& problem, const CostSettings& settings,
                          const ResourceLimits& limits) {
  const std::vector<ModelSettings> models = settings.TrainedModels(problem);
  const auto at_once = static_cast<double>(models.size());
  for (const ModelSettings& trained : models) {
    const v1::Network model = Architecture(trained, problem.data);
    SOLVENT_RETURN_IF_ERROR(
        CheckParameterCount(ParameterCount(ParameterShapes(model)), limits.max_parameters));
    const double values = at_once * WorkingValues(problem, settings.training, model);
    if (values <= static_cast<double>(limits.max_data_values)) continue;
    return BadInput("training would hold about ", values,
                    " numbers at once; the trainer's --max-data-values is ", limits.max_data_values,
                    ". Lower batch_size, staleness or the number of samples");
  }
  return absl::OkStatus();
}

int StalenessFor(const ProblemData& problem, const CostSettings& settings,
                 const v1::SolveStrategy& strategy) {
  // A trainer can feed about 3,000 workers for each second that a solve takes, and keeps them busy
  // with four solves in flight for each. A unit of work is about a microsecond.
  constexpr double kSolvesInFlightPerWork = 4 * 3000 * 1e-6;
  // The steps in flight may add this many numbers to what the job was admitted with.
  constexpr double kMostAddedValues = 3e7;
  CostTraining training = settings.training;
  if (!strategy.dear() || training.SolvesPerSample() == 0) return 0;
  const auto work = static_cast<double>(TrainingWork(strategy));
  // With more than half of the samples in flight, most would be solved again before their last
  // solve could serve as a warm start, and a candidate that is dropped would waste an epoch.
  const double samples = std::min(kSolvesInFlightPerWork * work / training.SolvesPerSample(),
                                  static_cast<double>(training.train.size()) / 2);
  const v1::Network model = Architecture(settings.TrainedModels(problem).back(), problem.data);
  const double admitted = WorkingValues(problem, training, model);
  int& staleness = training.loop.staleness;
  staleness =
      std::clamp(static_cast<int>(samples / training.loop.batch_size) - 1, 0, kMostStaleness);
  while (WorkingValues(problem, training, model) > admitted + kMostAddedValues) --staleness;
  return staleness;
}

ExpectedWork ExpectedWorkOf(const ProblemData& problem, const CostSettings& settings,
                            const v1::SolveStrategy& strategy) {
  const Dataset& data = problem.data;
  ExpectedWork work = settings.search ? RecipeWork(problem, *settings.search, strategy)
                                      : WorkOfTraining(settings.training);
  work.choice_solves += kProbedCases;
  // A test case has a solve for its optimum, one for each tested candidate and one for each
  // baseline.
  const bool has_contest = settings.search && !settings.search->regression_alone;
  const double test_solves = (data.holds_decisions ? 3 : 6) + (has_contest ? 1 : 0) +
                             (AllTrainingCostsArePositive(data) ? 1 : 0) +
                             (data.forecasts.empty() ? 0 : 1);
  const double cases = TestCaseCount(problem, settings);
  work.test_solves = test_solves * cases;
  if (TestSettings(problem, settings, strategy).screening)
    work.screening_solves =
        std::exchange(work.test_solves, (data.forecasts.empty() ? 3 : 4) * cases);
  return work;
}

}  // namespace solvent
