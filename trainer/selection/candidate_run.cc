#include "trainer/selection/candidate_run.h"

#include <numeric>
#include <utility>

#include "absl/time/clock.h"
#include "common/status_macros.h"
#include "trainer/models/policies/policy.h"
#include "trainer/training/cost_learner.h"

namespace solvent {

CandidateRun::CandidateRun(const Trainee& trainee, int index, const JobContext& group,
                           SharedProgress& progress)
    : trainee_(trainee),
      index_(index),
      progress_(progress),
      context_{.observer = *this,
               .device = group.device,
               .stop = group.stop,
               .directory = group.directory.empty()
                                ? Path()
                                : group.directory / kCandidatesFolder / absl::StrCat(index),
               .checkpoint_interval = group.checkpoint_interval,
               .deadline = group.deadline},
      lane_(progress.solves.lane(),
            absl::StrCat("candidate ", index + 1, " of ", group.directory.filename().string()),
            group.stop),
      solves_(lane_, progress.solves.caches()) {}

absl::Status CandidateRun::TrainThrough(int epoch) {
  const absl::Time start = absl::Now();
  if (loop_ == nullptr) {
    if (!context_.directory.empty()) SOLVENT_RETURN_IF_ERROR(MakeDirectories(context_.directory));
    const auto& [problem, training, trained] = trainee_;
    SOLVENT_ASSIGN_OR_RETURN(
        loop_,
        TrainingLoop::Start(MakeCostLearner(problem, training, trained.model, solves_, context_),
                            training.loop, PartsOf(trained.model).network->parameters(), context_));
  } else {
    previous_score_ = score_;
  }
  SOLVENT_RETURN_IF_ERROR(loop_->TrainThrough(epoch));
  seconds_ += absl::ToDoubleSeconds(absl::Now() - start);
  score_ = loop_->BestScore(epoch);
  if (!loop_->GoesOnAfter(epoch)) Conclude();
  return absl::OkStatus();
}

void CandidateRun::Conclude() {
  if (std::exchange(concluded_, true)) return;
  candidate().outcome = loop_->Conclude(*MutableNetworkOf(candidate().model).mutable_parameters());
  loop_.reset();
  lane_.DropWork();
  OnStep(progress_.steps_each, progress_.steps_each);
  const absl::MutexLock lock(progress_.mutex);
  AddCounts(solves_.counts(), progress_.solves.counts());
  v1::Timing& effort = progress_.effort;
  effort.set_training_seconds(effort.training_seconds() + seconds_);
  effort.set_network_seconds(effort.network_seconds() + candidate().outcome.network_seconds);
  effort.set_waiting_seconds(effort.waiting_seconds() + lane_.waiting_seconds());
}

void CandidateRun::Lead() {
  if (std::exchange(leads_, true) || loop_ == nullptr) return;
  for (const v1::EpochReport& report : loop_->epochs()) OnEpoch(report);
}

void CandidateRun::OnStep(std::int64_t steps_done, std::int64_t steps) {
  const absl::MutexLock lock(progress_.mutex);
  std::vector<std::int64_t>& all = progress_.steps_done;
  // The run that finishes the best candidate has more samples, and so may have more steps.
  all[index_] =
      steps > progress_.steps_each ? steps_done * progress_.steps_each / steps : steps_done;
  progress_.observer.OnStep(std::accumulate(all.begin(), all.end(), std::int64_t{0}),
                            progress_.steps_each * std::ssize(all));
}

void CandidateRun::OnEpoch(const v1::EpochReport& report) {
  const absl::MutexLock lock(progress_.mutex);
  if (leads_) progress_.observer.OnEpoch(report);
}

void CandidateRun::OnCheckpoint() {
  const absl::MutexLock lock(progress_.mutex);
  progress_.observer.OnCheckpoint();
}

void CandidateRun::OnWarning(const v1::Diagnostic& warning) {
  const absl::MutexLock lock(progress_.mutex);
  progress_.observer.OnWarning(warning);
}

}  // namespace solvent
