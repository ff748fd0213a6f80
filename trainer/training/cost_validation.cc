#include "trainer/training/cost_validation.h"

#include "common/status_macros.h"
#include "trainer/evaluation/tail_measure.h"

namespace solvent {

CostValidation::CostValidation(const ProblemData& problem, const CostTraining& training,
                               const DifferentiableModel& model, JobSolves& solves)
    : problem_(problem),
      training_(training),
      model_(model),
      scorer_(problem, training.validation_solves, solves, /*remember=*/true) {}

absl::Status CostValidation::Start(int epoch, const DeviceVector& weights) {
  if (cases_.empty()) {
    SOLVENT_ASSIGN_OR_RETURN(cases_, ValidationCases(*problem_.tasks, training_.validation,
                                                     training_.seed, /*round=*/0));
  }
  const Outlook outlook = training_.OutlookOf(problem_.data, cases_,
                                              model_.PredictWith(weights, problem_.data, cases_));
  SOLVENT_RETURN_IF_ERROR(CheckFinite(outlook));
  std::vector<WarmStarts::Start> starts;
  starts.reserve(cases_.size());
  for (const Case& one : cases_) starts.push_back(starts_.Find(one.sample, epoch));
  batch_ = scorer_.Start(cases_, {&outlook, 1}, Urgency::kAhead, starts);
  return absl::OkStatus();
}

absl::Status CostValidation::Finish(v1::EpochReport& report) {
  if (!batch_) return absl::OkStatus();
  SOLVENT_ASSIGN_OR_RETURN(std::vector<CaseRegret> regrets, scorer_.Collect(*batch_));
  TailMeasure::Of(problem_).Rescore(regrets);
  MeanRegret all;
  for (const CaseRegret& regret : regrets) all.Add(regret);
  report.set_validation_failed_decisions(static_cast<int>(all.failures()));
  scorer_.supervision().Report(all, report);
  for (size_t i = 0; i < cases_.size(); ++i) {
    const v1::SolveResult& decision = batch_->plans.SolveOf(i);
    // A program over weighted scenarios has another shape in each epoch.
    if (decision.basis().empty() || training_.scenarios != nullptr) continue;
    starts_.Add(cases_[i].sample, report.epoch(), decision,
                HasIntegers(cases_[i].task->milp(), training_.validation_solves.decisions));
  }
  batch_.reset();
  return absl::OkStatus();
}

ValidationScore CostValidation::ScoreOf(const v1::EpochReport& report) {
  ValidationScore score{.failures = report.validation_failed_decisions()};
  if (report.has_validation_decision_error()) score.regret = report.validation_decision_error();
  if (report.has_validation_absolute_regret()) score.regret = report.validation_absolute_regret();
  return score;
}

}  // namespace solvent
