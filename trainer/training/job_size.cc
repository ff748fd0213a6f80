#include "trainer/training/job_size.h"

#include <algorithm>
#include <cmath>

#include "trainer/models/least_squares.h"
#include "trainer/models/stored_model.h"
#include "trainer/training/candidate_plans.h"
#include "trainer/training/initial_model.h"
#include "trainer/training/job_loss.h"
#include "trainer/training/solve_strategy.h"

namespace solvent {
namespace {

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
  const double activations = in_flight * workload.data.feature_rows() * 4 * model.hidden_units();
  return activations + held * (generated ? task_size : variables) + optima * variables +
         graphs * task_size * 4 * model.gnn().embedding_size() * model.gnn().layers() +
         steps * static_cast<double>(ParameterCount(model));
}

absl::Status CheckOneNetwork(const ResourceLimits& limits, const Workload& workload,
                             double at_once) {
  const v1::StoredModel model = Architecture(workload);
  if (ParameterCount(model) > limits.max_parameters) {
    return BadInput("the network would have ", ParameterCount(model),
                    " parameters; the trainer's --max-parameters is ", limits.max_parameters);
  }
  const double values = at_once * WorkingValues(workload, model);
  if (values <= static_cast<double>(limits.max_data_values)) return absl::OkStatus();
  return BadInput("training would hold about ", values,
                  " numbers at once; the trainer's --max-data-values is ", limits.max_data_values,
                  ". Lower batch_size, staleness or the number of samples");
}

}  // namespace

absl::Status CheckSize(const ResourceLimits& limits, const Workload& workload) {
  if (workload.job().recipe() != v1::RECIPE_AUTO) return CheckOneNetwork(limits, workload, 1);
  const double at_once = std::max(1, FineTuningCount(workload));
  for (const Plan& plan : StartingPlans(workload)) {
    SOLVENT_RETURN_IF_ERROR(CheckOneNetwork(
        limits, FineTuningWorkload(workload, plan.network, FineTuningRates(workload).front()),
        at_once));
  }
  return absl::OkStatus();
}

std::int64_t SamplesInFlight(const Workload& workload) {
  return std::min<std::int64_t>(workload.training().batch_size(), std::ssize(workload.data.train)) *
         (workload.training().staleness() + 1);
}

double SolvesInEpoch(const Workload& workload) {
  if (workload.solver_free) return 0;
  const double per_sample = SolvesPerSample(workload);
  const bool new_optima =
      per_sample > 0 && workload.family.generate != nullptr && workload.samples_tasks();
  return static_cast<double>(workload.data.train.size()) * (per_sample + (new_optima ? 1 : 0)) +
         static_cast<double>(workload.data.validation.size());
}

ExpectedWork ExpectedWorkOf(const Workload& workload, const v1::SolveStrategy& strategy) {
  const TaskFamily& family = workload.family;
  const Dataset& data = workload.data;
  const auto train = static_cast<double>(data.train.size());
  const double epochs = workload.training().epochs();
  ExpectedWork work;
  double loops = 1;
  double regressions = 0;
  // On a test case: the optimum, the model, and the baselines.
  double test_solves =
      3 + (AllTrainingCostsArePositive(data) ? 1 : 0) + (data.forecasts.empty() ? 0 : 1);
  const std::optional<Race> race = RaceOf(strategy);
  if (workload.job().recipe() == v1::RECIPE_AUTO) {
    const std::vector<Plan> plans = StartingPlans(workload);
    loops = FineTuningCount(workload);
    regressions =
        static_cast<double>(std::ranges::count(plans, Plan::Fit::kRegression, &Plan::fit));
    if (loops > 0) test_solves += 1;
    const double cases = static_cast<double>(data.validation.size()) * SelectionRounds(workload);
    (strategy.relaxed() ? work.training_solves : work.choice_solves) =
        cases * (1 + static_cast<double>(plans.size()));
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
  const auto listed = static_cast<double>(family.listed.size());
  const bool fixed_optima =
      SolvesPerSample(workload) > 0 && (family.generate == nullptr || !workload.samples_tasks());
  const double optima =
      fixed_optima ? train * std::min(epochs, family.own.empty() ? listed : 1) : 0;
  work.training_solves +=
      loop_epochs * SolvesInEpoch(workload) +
      (race ? 1 : loops) * (optima + static_cast<double>(data.validation.size()));
  double test_tasks =
      family.generate != nullptr ? 1 + workload.job().evaluation().test_tasks() : listed;
  if (!family.own.empty()) test_tasks = 2;
  work.test_solves = test_solves * test_tasks * static_cast<double>(data.test.size());
  work.steps =
      (loop_epochs + regressions * epochs) * std::ceil(train / workload.training().batch_size());
  return work;
}

}  // namespace solvent
