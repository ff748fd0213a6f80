#include "trainer/kinds/cost/plan.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/time/clock.h"
#include "common/cost_map.h"
#include "trainer/kinds/cost/job_size.h"
#include "trainer/models/initial_model.h"
#include "trainer/models/stored_model.h"
#include "trainer/samples/uncertainty.h"
#include "trainer/solving/solve_strategy.h"
#include "trainer/solving/true_optima.h"

namespace solvent {
namespace {

constexpr int kTimedSolves = 8;
// No solve is timed for longer, and none starts once they have taken this long together.
constexpr double kTimingSeconds = 10;
constexpr double kSecondsInHour = 3600;

v1::TaskSummary Summary(const TaskSource& tasks) {
  const v1::Milp& milp = tasks.base()->milp();
  const auto& starts = tasks.base()->task().cost_map().multipliers().row_starts();
  v1::TaskSummary task;
  task.set_name(tasks.listed().front().name);
  task.set_sense(MinimizingSign(milp) < 0 ? v1::SENSE_MAXIMIZE : v1::SENSE_MINIMIZE);
  task.set_variables(VariableCount(milp));
  task.set_integer_variables(static_cast<int>(std::ranges::count(milp.integer(), true)));
  for (int j = 0; j < VariableCount(milp); ++j) {
    if (starts[j] < starts[j + 1]) task.set_priced_variables(task.priced_variables() + 1);
  }
  task.set_constraints(RowCount(milp));
  for (int i = 0; i < RowCount(milp); ++i) {
    if (milp.row_lower(i) == milp.row_upper(i)) task.set_equalities(task.equalities() + 1);
  }
  task.set_nonzeros(milp.matrix().values_size());
  task.set_quadratic_terms(milp.quadratic().values_size());
  task.set_oracle(tasks.base()->oracle());
  task.set_varies(tasks.varies());
  return task;
}

v1::DataSummary Summary(const Dataset& data) {
  v1::DataSummary summary;
  summary.set_training_samples(static_cast<int>(data.train.size()));
  summary.set_validation_samples(static_cast<int>(data.validation.size()));
  summary.set_test_samples(static_cast<int>(data.test.size()));
  summary.mutable_feature_names()->Assign(data.feature_names.begin(), data.feature_names.end());
  summary.mutable_cost_names()->Assign(data.cost_names.begin(), data.cost_names.end());
  return summary;
}

// A table of decisions has no costs, so some are made up.
Program ProgramToTime(const ProblemData& problem, const Case& where) {
  if (!problem.data.holds_decisions) return TrueProgram(problem, where);
  std::vector<double> costs(problem.data.cost_count());
  KeyedRandom random(0, Purpose::kLoss, 0, where.sample);
  std::ranges::generate(costs, [&] { return random.Uniform(0.5, 1.5); });
  return {where.task, ObjectiveFor(where.task->task(), costs)};
}

// The solves go one at a time, so that they do not slow each other.
absl::Status TimeSolves(const CostJob& job, PoolLane& lane, Abandoned abandoned,
                        v1::JobPlan& plan) {
  v1::SolveOptions options = job.settings.training.solves;
  const bool own_limit =
      options.time_limit_seconds() > 0 && options.time_limit_seconds() <= kTimingSeconds;
  if (!own_limit) options.set_time_limit_seconds(kTimingSeconds);
  SOLVENT_ASSIGN_OR_RETURN(const std::vector<Case> cases,
                           SpreadCases(job.problem, job.settings.training.seed, kTimedSolves));
  double seconds = 0;
  for (const Case& one : cases) {
    const Program program = ProgramToTime(job.problem, one);
    WorkItem item{program.task, options};
    AddObjective(program.objective, {}, item);
    const std::shared_ptr<Ticket> ticket = lane.Submit({std::move(item)}, Urgency::kNow);
    SOLVENT_RETURN_IF_ERROR(AwaitAnswers(lane, *ticket, abandoned));
    const v1::ItemResult& answer = ticket->entries[0].result;
    const v1::SolveResult& result = answer.results(0);
    if (!job.problem.data.holds_decisions)
      SOLVENT_RETURN_IF_ERROR(CheckHasOptimum(job.problem, one, result));
    v1::TimedSolve& timed = *plan.add_timed_solves();
    timed.set_sample(job.problem.data.Describe(one.sample));
    timed.set_status(result.status());
    timed.set_seconds(answer.seconds());
    timed.set_nodes(result.nodes());
    if (result.limit() == v1::LIMIT_TIME && !own_limit)
      plan.mutable_estimate()->set_lower_bound(true);
    seconds += answer.seconds();
    if (seconds >= kTimingSeconds) break;
  }
  plan.mutable_estimate()->set_seconds_a_solve(seconds / plan.timed_solves_size());
  return absl::OkStatus();
}

// Times the job's largest network. It takes the quickest of three passes, since the first also
// wakes LibTorch.
absl::StatusOr<double> TimeStep(const CostJob& job, Device device) {
  const CostTraining& training = job.settings.training;
  SOLVENT_ASSIGN_OR_RETURN(const std::vector<Case> cases,
                           SpreadCases(job.problem, training.seed, training.loop.batch_size));
  const v1::StoredModel stored =
      InitialModel(job.settings.TrainedModels(job.problem).back(), job.problem);
  const std::unique_ptr<DifferentiableModel> model = MakeDifferentiableModel(stored, device);
  const DeviceVector weights(FlattenParameters(PartsOf(stored).network->parameters()), device);
  absl::Duration quickest = absl::InfiniteDuration();
  for (int i = 0; i < 3; ++i) {
    const absl::Time start = absl::Now();
    const DifferentiableModel::Pass pass = model->Forward(weights, job.problem.data, cases);
    pass.backward(pass.predictions.costs).ToHost();
    quickest = std::min(quickest, absl::Now() - start);
  }
  return absl::ToDoubleSeconds(quickest);
}

}  // namespace

absl::StatusOr<v1::JobPlan> PlanCostJob(const CostJob& job, PoolLane& lane, Device device,
                                        Abandoned abandoned) {
  v1::JobPlan plan;
  *plan.mutable_task() = Summary(*job.problem.tasks);
  *plan.mutable_data() = Summary(job.problem.data);
  SOLVENT_RETURN_IF_ERROR(TimeSolves(job, lane, abandoned, plan));
  SOLVENT_ASSIGN_OR_RETURN(const double seconds_a_step, TimeStep(job, device));

  // The timed solves are as training is told to make them, but the job may choose cheaper ones.
  SOLVENT_ASSIGN_OR_RETURN(
      const Probe probe, ProbeSolves(job.problem, job.settings.ForProbe(), lane,
                                     absl::Now() + absl::Seconds(kTimingSeconds), [&](double) {
                                       return abandoned() ? absl::CancelledError("the client left")
                                                          : absl::OkStatus();
                                     }));
  const ExpectedWork work = ExpectedWorkOf(job.problem, job.settings, probe.strategy);
  v1::WorkEstimate& estimate = *plan.mutable_estimate();
  const double exact_solves = work.choice_solves + work.test_solves;
  const double other_solves = work.training_solves + work.screening_solves;
  estimate.set_solves(other_solves + exact_solves);
  estimate.set_steps(work.steps);
  estimate.set_seconds_a_step(seconds_a_step);
  estimate.set_worker_threads(lane.pool_threads());
  const double timed = estimate.seconds_a_solve();
  const bool relaxes = probe.strategy.relaxed_work() > 0 &&
                       (probe.strategy.relaxed() || job.settings.training.solves.relax());
  const double solving = (other_solves * (relaxes ? probe.training_seconds : timed) +
                          exact_solves * (relaxes ? std::max(timed, probe.exact_seconds) : timed)) /
                         kSecondsInHour;
  const double stepping = estimate.steps() * seconds_a_step / kSecondsInHour;
  const auto busy_threads = static_cast<double>(std::clamp<std::int64_t>(
      estimate.worker_threads(), 1, job.settings.training.SamplesInFlight()));
  estimate.set_cpu_hours(solving + stepping);
  estimate.set_elapsed_hours(solving / busy_threads + stepping);
  return plan;
}

}  // namespace solvent
