#include "trainer/kinds/cost/advice.h"

#include <algorithm>
#include <cmath>

#include "trainer/kinds/cost/job_size.h"

namespace solvent {
namespace {

std::string WholePercent(double share) { return absl::StrCat(std::lround(100 * share), "%"); }

}  // namespace

Diagnostics NoteOversizedPool(const CostTraining& training, int pool_threads) {
  Diagnostics notes;
  const std::int64_t in_flight = training.SamplesInFlight();
  if (training.SolvesPerSample() == 0 || pool_threads <= in_flight) return notes;
  notes.Note("oversized-pool",
             absl::StrCat("the pool has ", pool_threads, " threads, but this job has only ",
                          in_flight, " samples in flight; `expected_workers` ", pool_threads,
                          " would choose a larger batch and staleness"),
             "expected_workers");
  return notes;
}

std::string Remedies(const ProblemData& problem, const CostSettings& settings) {
  const bool exact = HasIntegers(problem.tasks->base()->milp(), {}) &&
                     settings.evaluation.solves.optima.relative_gap() == 0;
  return absl::StrCat("more workers, ", exact ? "`relative_gap` 0.01, " : "",
                      settings.max_seconds == 0 ? "`max_seconds`, " : "",
                      "fewer `epochs` or fewer test samples would shorten it");
}

double EstimatedSeconds(const ProblemData& problem, const CostSettings& settings,
                        const Probe& probe, int pool_threads) {
  const ExpectedWork work = ExpectedWorkOf(problem, settings, probe.strategy);
  const double threads = std::max(pool_threads, 1);
  const auto in_flight = static_cast<double>(settings.training.SamplesInFlight());
  const double busy_threads = std::min(threads, in_flight * (1 + probe.strategy.staleness()));
  const double training = work.training_solves * probe.training_seconds / busy_threads +
                          work.choice_solves * probe.exact_seconds / threads;
  return (settings.max_seconds > 0 ? std::min(settings.max_seconds, training) : training) +
         (work.test_solves * probe.exact_seconds + work.screening_solves * probe.training_seconds) /
             threads;
}

v1::Timing TrainingTiming(const v1::Timing& effort, PoolLane& lane, double seconds) {
  // Candidates that run side by side share the elapsed time in proportion.
  const double share =
      seconds / std::max(seconds, effort.training_seconds() + lane.waiting_seconds());
  v1::Timing timing;
  timing.set_training_seconds(seconds);
  timing.set_network_seconds(share * effort.network_seconds());
  timing.set_waiting_seconds(share * (effort.waiting_seconds() + lane.waiting_seconds()));
  timing.set_solving_seconds(lane.solving_seconds());
  timing.set_worker_threads(lane.pool_threads());
  return timing;
}

void AdviseOnWorkers(const ProblemData& problem, std::int64_t samples_in_flight,
                     double test_waiting, double test_solving, v1::Timing& timing) {
  const double waiting = (timing.waiting_seconds() + test_waiting) / timing.total_seconds();
  const double busy = (timing.solving_seconds() + test_solving) /
                      (timing.total_seconds() * std::max(timing.worker_threads(), 1));
  const std::string facts =
      absl::StrCat("the trainer waited ", WholePercent(waiting),
                   " of the time and the workers were ", WholePercent(busy), " busy");
  const bool has_work_for_more =
      timing.worker_threads() < samples_in_flight || test_waiting > timing.waiting_seconds();
  timing.set_more_workers_would_help(waiting >= 0.3 && busy >= 0.6 && has_work_for_more);
  if (timing.more_workers_would_help()) {
    timing.set_advice("More workers would help: " + facts + ".");
  } else if (waiting < 0.3) {
    timing.set_advice("More workers would not help: " + facts + ".");
  } else if (!problem.carried.empty()) {
    timing.set_advice("More workers would not help: " + facts +
                      ". With carried state, each sample waits for the one before it.");
  } else {
    timing.set_advice("More workers would not help: " + facts +
                      ". A larger batch or staleness would give them more to do at once.");
  }
}

}  // namespace solvent
