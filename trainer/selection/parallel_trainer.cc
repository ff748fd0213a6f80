#include "trainer/selection/parallel_trainer.h"

#include <algorithm>
#include <deque>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "common/parallel.h"
#include "common/process.h"
#include "common/status_macros.h"

namespace solvent {
namespace {

// Concludes the runs that a comparison after `epoch` drops or stops. Those that have not lost stay
// in `field`, best first.
void ThinOut(const Race& race, int epoch, std::vector<CandidateRun*>& field) {
  std::ranges::stable_sort(field, {}, [](const CandidateRun* run) { return run->score(); });
  for (const size_t kept = race.Survivors(field.size()); field.size() > kept; field.pop_back()) {
    field.back()->Conclude();
    field.back()->candidate().summary.set_dropped_after_epoch(epoch);
  }
  for (CandidateRun* run : field) {
    const std::optional<ValidationScore>& before = run->previous_score();
    if ((before && race.Stops(*before, run->score())) || race.CannotBeKept(epoch, run->score()))
      run->Conclude();
  }
}

}  // namespace

ParallelTrainer::ParallelTrainer(int candidates, std::int64_t steps_each, JobSolves& solves,
                                 const JobContext& context)
    : context_(context),
      progress_{context.observer, solves, steps_each, std::vector<std::int64_t>(candidates)} {}

absl::Status ParallelTrainer::Train(std::span<const Trainee> group, const Rules& rules) {
  if (group.empty()) return absl::OkStatus();
  std::stop_source stop;
  const std::stop_callback pass_on(context_.stop, [&] { stop.request_stop(); });
  JobContext context = context_;
  context.stop = stop.get_token();
  context.deadline = rules.deadline;
  std::deque<CandidateRun> runs;
  // The runs that have not lost. Some of them may have ended by themselves.
  std::vector<CandidateRun*> field;
  field.reserve(group.size());
  for (const Trainee& trainee : group)
    field.push_back(&runs.emplace_back(trainee, started_++, context, progress_));

  const CostTraining& training = group.front().training;
  const int epochs = training.loop.epochs;
  // Without validation samples there is nothing to compare, and patience 0 asks for every epoch.
  const bool races = rules.race && !training.validation.empty() && training.loop.patience > 0;
  Race race = rules.race.value_or(Race());
  bool awaits_start = rules.score_start != nullptr;
  for (int done = 0, next = races ? race.first_epoch : epochs; done < epochs; next *= 2) {
    const bool is_settled = !races || (!awaits_start && race.IsSettled(field.size()));
    next = is_settled ? epochs : std::min(next, epochs);
    std::vector<CandidateRun*> running;
    std::ranges::remove_copy_if(field, std::back_inserter(running), &CandidateRun::concluded);
    if (running.empty()) break;
    const double epochs_ahead = static_cast<double>(running.size()) * (next - done);
    context_.observer.OnStage(
        {.name = races && !rules.stage.empty() ? absl::StrCat(rules.stage, ", to epoch ", next)
                                               : rules.stage,
         .solves = epochs_ahead * training.SolvesInEpoch(),
         .steps = epochs_ahead * static_cast<double>(progress_.steps_each) / epochs,
         .deadline = rules.deadline});
    if (rules.report_epochs) running.front()->Lead();
    SOLVENT_RETURN_IF_ERROR(TrainThrough(next, running, stop, rules.deadline));
    done = next;
    if (done == epochs || std::ranges::all_of(running, &CandidateRun::concluded)) break;
    if (done >= kFirstHopelessEpoch && std::exchange(awaits_start, false)) {
      SOLVENT_ASSIGN_OR_RETURN(race.start, rules.score_start());
    }
    ThinOut(race, done, field);
  }
  return absl::OkStatus();
}

absl::Status ParallelTrainer::TrainThrough(int epoch, std::span<CandidateRun* const> runs,
                                           std::stop_source& stop, absl::Time deadline) {
  // A candidate waits for solves as well as computing, so there is room for as many as either could
  // serve. Under a deadline all start at once, so that each gets its share of the time.
  const int room = deadline == absl::InfiniteFuture()
                       ? std::max(AvailableCpus(), progress_.solves.lane().pool_threads())
                       : INT32_MAX;
  return ForEachInParallel(runs.size(), room, [&](size_t i) {
    // A failure, be it a status or LibTorch's exception, stops the others.
    absl::Cleanup stop_the_others = [&] { stop.request_stop(); };
    SOLVENT_RETURN_IF_ERROR(runs[i]->TrainThrough(epoch));
    std::move(stop_the_others).Cancel();
    return absl::OkStatus();
  });
}

ExpectedWork WorkOfTraining(const CostTraining& training, int candidates,
                            const std::optional<Race>& race) {
  const int epochs = training.loop.epochs;
  double all_epochs = candidates * epochs;
  if (race) {
    const int last = race->needs_gains ? std::min(epochs, kUsualRaceEpochs) : epochs;
    const int first = std::min(race->first_epoch, epochs);
    all_epochs = candidates * first + std::min(candidates, race->finalists) * (last - first);
  }
  const TaskSource& tasks = *training.tasks;
  const size_t tasks_of_sample = tasks.own_tasks().empty() ? tasks.listed().size() : 1;
  size_t optima = training.validation.size();
  if (training.SolvesPerSample() > 0 && !tasks.draws())
    optima += training.train.size() * std::min<size_t>(epochs, tasks_of_sample);
  // Where solves are expensive enough for a race, the candidates share their optima.
  return {.training_solves = all_epochs * training.SolvesInEpoch() +
                             static_cast<double>((race ? 1 : candidates) * optima),
          .steps = all_epochs * static_cast<double>(training.StepsPerEpoch())};
}

}  // namespace solvent
