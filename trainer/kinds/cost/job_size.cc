#include "trainer/kinds/cost/job_size.h"

#include <algorithm>
#include <cmath>

#include "trainer/models/least_squares.h"
#include "trainer/models/stored_model.h"
#include "trainer/selection/averaging/point_forecast.h"
#include "trainer/selection/candidate_scoring.h"
#include "trainer/selection/race.h"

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
  const double optima = training.tasks->draws() ? 0 : static_cast<double>(data.train.size());
  const double activations = in_flight * data.feature_rows() * 4 * model.hidden_units();
  return activations + held * (drawn ? task_size : variables) + optima * variables +
         graphs * task_size * 4 * model.gnn().embedding_size() * model.gnn().layers() +
         steps * static_cast<double>(ParameterCount(ParameterShapes(model)));
}

}  // namespace

absl::Status CheckJobSize(const ProblemData& problem, const CostSettings& settings,
                          const ResourceLimits& limits) {
  const double at_once =
      settings.search ? std::max(1, FineTuningCount(problem, *settings.search)) : 1;
  for (const ModelSettings& trained : settings.TrainedModels(problem)) {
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
  constexpr double kMostAddedValues = 1e8;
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
  const TaskSource& tasks = *problem.tasks;
  const Dataset& data = problem.data;
  CostTraining training = settings.training;
  const bool averages = settings.search && settings.search->averages;
  const size_t held_out = averages ? MakeTimeFolds(data).held_out().size() : 0;
  if (averages) {
    training.validation.resize(ValidatedSamples(held_out, strategy));
    training.train.resize(std::max<size_t>(1, held_out - training.validation.size()));
  }
  const auto train = static_cast<double>(training.train.size());
  const auto validation = static_cast<double>(training.validation.size());
  const double epochs = training.loop.epochs;
  ExpectedWork work;
  double loops = 1;
  double regressions = 0;
  // A test case has a solve for its optimum, one for the model, and one for each baseline.
  double test_solves = (data.holds_decisions ? 3 : 6) +
                       (AllTrainingCostsArePositive(data) ? 1 : 0) +
                       (data.forecasts.empty() ? 0 : 1);
  const std::optional<Race> race = RaceOf(strategy);
  if (settings.search) {
    loops = FineTuningCount(problem, *settings.search);
    if (loops > 0) test_solves += 1;
  }
  if (averages) {
    work.training_solves = WeighingSolves(data, held_out, strategy);
    if (loops > 0) {
      // The best correction is judged, and then goes on for a third of its epochs.
      work.training_solves +=
          3 * validation +
          (train + validation) * (1 + std::ceil((race ? std::min(epochs, 8.0) : epochs) / 3) *
                                          training.SolvesPerSample());
      if (strategy.relaxed())
        work.choice_solves =
            3 * static_cast<double>(AffordableSamples(training.validation.size(), strategy.work()));
    }
  } else if (settings.search) {
    const std::vector<CandidateSpec> starts = StartingCandidates(problem, *settings.search);
    regressions = static_cast<double>(
        std::ranges::count(starts, CandidateSpec::Fit::kRegression, &CandidateSpec::fit));
    const double cases = validation * SelectionRounds(tasks);
    (strategy.relaxed() ? work.training_solves : work.choice_solves) =
        cases * (1 + static_cast<double>(starts.size()));
    work.choice_solves += cases * (race ? 2 + race->finalists : 1 + loops);
  }
  work.choice_solves += kProbedCases;
  double loop_epochs = loops * epochs;
  if (race) {
    // A candidate that has to gain with each doubling seldom gets past this epoch.
    const double last = race->needs_gains ? std::min(epochs, 8.0) : epochs;
    const double first = std::min<double>(race->first_epoch, epochs);
    loop_epochs = loops * first + std::min<double>(loops, race->finalists) * (last - first);
  }
  const bool has_own = !tasks.own_tasks().empty();
  const double tasks_of_sample = has_own ? 1 : static_cast<double>(tasks.listed().size());
  const bool fixed_optima = training.SolvesPerSample() > 0 && !training.tasks->draws();
  const double optima = fixed_optima ? train * std::min(epochs, tasks_of_sample) : 0;
  work.training_solves +=
      loop_epochs * training.SolvesInEpoch() + (race ? 1 : loops) * (optima + validation);
  const double test_tasks = 1 + (has_own ? 1 : tasks.TestTaskCount(settings.evaluation.test_tasks));
  work.test_solves = test_solves * test_tasks * static_cast<double>(data.test.size());
  work.steps = (loop_epochs + regressions * epochs) * static_cast<double>(training.StepsPerEpoch());
  return work;
}

}  // namespace solvent
