#include "trainer/training/cost_prediction.h"

#include <cmath>

#include "absl/time/clock.h"
#include "trainer/models/stored_model.h"
#include "trainer/training/evaluation.h"
#include "trainer/training/job_loss.h"
#include "trainer/training/recipe.h"
#include "trainer/training/training_loop.h"

namespace solvent {
namespace {

double SecondsSince(absl::Time start) { return absl::ToDoubleSeconds(absl::Now() - start); }

std::string Percent(double share) { return absl::StrCat(std::lround(100 * share), "%"); }

void Advise(const Workload& workload, v1::Timing& timing) {
  const double waiting = timing.waiting_seconds() / timing.training_seconds();
  const double busy =
      timing.solving_seconds() / (timing.training_seconds() * std::max(timing.worker_threads(), 1));
  const std::string facts =
      absl::StrCat("the trainer waited ", Percent(waiting), " of the time and the workers were ",
                   Percent(busy), " busy");
  const bool has_work_for_more = timing.worker_threads() < SamplesInFlight(workload);
  timing.set_more_workers_would_help(waiting >= 0.3 && busy >= 0.6 && has_work_for_more);
  if (timing.more_workers_would_help()) {
    timing.set_advice("More workers would help: " + facts + ".");
  } else if (waiting < 0.3) {
    timing.set_advice("More workers would not help: " + facts + ".");
  } else {
    timing.set_advice("More workers would not help: " + facts +
                      ". A larger batch or staleness would give them more to do at once.");
  }
}

}  // namespace

absl::StatusOr<TrainedModel> RunCostPrediction(const Workload& workload, PoolLane& lane,
                                               const JobContext& context) {
  const absl::Time start = absl::Now();
  JobSolves solves(lane);
  TrainedModel trained{.model = InitialModel(workload)};
  SOLVENT_ASSIGN_OR_RETURN(const TrainingOutcome outcome,
                           Train(workload, solves, context, trained.model));
  v1::Timing timing;
  timing.set_training_seconds(SecondsSince(start));
  timing.set_network_seconds(outcome.network_seconds);
  timing.set_waiting_seconds(lane.waiting_seconds());
  timing.set_solving_seconds(lane.solving_seconds());
  timing.set_worker_threads(lane.pool_threads());
  Advise(workload, timing);

  // The model is scored as a user will find it, from its stored bytes.
  SOLVENT_ASSIGN_OR_RETURN(trained.model, ParseStoredModel(trained.model.SerializeAsString()));
  SOLVENT_ASSIGN_OR_RETURN(trained.result, Evaluate(workload, trained.model, solves, context));
  timing.set_total_seconds(SecondsSince(start));
  *trained.result.mutable_timing() = timing;
  *trained.result.mutable_solves() = solves.counts();
  trained.result.set_weights_sha256(WeightsSha256(trained.model));
  trained.result.set_device(DeviceName(context.device));
  return trained;
}

std::optional<std::string> OversizedPoolNote(const Workload& workload, int pool_threads) {
  if (SolvesPerSample(workload) == 0 || pool_threads <= SamplesInFlight(workload))
    return std::nullopt;
  return absl::StrCat("the pool has ", pool_threads, " threads, but this job has only ",
                      SamplesInFlight(workload), " samples in flight; --expected-workers ",
                      pool_threads, " would choose a larger batch and staleness");
}

}  // namespace solvent
