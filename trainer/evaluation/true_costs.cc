#include "trainer/evaluation/true_costs.h"

#include "common/status_macros.h"
#include "trainer/samples/uncertainty.h"
#include "trainer/solving/true_optima.h"

namespace solvent {
namespace {

class TrueCosts : public Supervision {
 public:
  explicit TrueCosts(const ProblemData& problem) : problem_(problem) {}

  bool has_costs() const override { return true; }
  std::string_view default_loss() const override {
    return HasUncertainEntries(problem_) ? kRecourseLoss : kSpoPlusLoss;
  }

  absl::Status CheckTraining(const LossDefinition& loss,
                             const TaskSource& /*tasks*/) const override {
    if (!HasUncertainEntries(problem_) || loss.name == kMseLoss || loss.name == kRecourseLoss)
      return absl::OkStatus();
    return BadInput("the loss ", loss.name,
                    " works on costs alone; with `uncertain_columns`, choose ", kRecourseLoss,
                    " or ", kMseLoss);
  }

  std::unique_ptr<ReferenceSolutions> NewReferences(const v1::SolveOptions& options,
                                                    JobSolves& solves,
                                                    bool remember) const override {
    return std::make_unique<TrueOptima>(problem_, options, solves, remember);
  }

  Scorer ScorerFor(const Case& where, const v1::SolveResult& reference) const override {
    return [&milp = where.task->milp(), &reference,
            objective = TrueProgram(problem_, where).objective](Doubles decision) {
      return RegretOf(milp, objective, reference, decision);
    };
  }

  void Report(const MeanRegret& validation, v1::EpochReport& report) const override {
    ReportRegrets(validation, report);
  }
  void Report(const MeanRegret& validation, v1::Candidate& candidate) const override {
    ReportRegrets(validation, candidate);
  }

  v1::Regrets Summarize(const MeanRegret& base, const MeanRegret* general) const override {
    const MeanRegret& overall = general != nullptr ? *general : base;
    v1::Regrets regrets;
    regrets.set_failed_decisions(overall.failures());
    regrets.set_infeasible_decisions(overall.infeasible_failures());
    if (overall.decided() > 0) {
      regrets.set_mean_objective(overall.mean_objective());
      regrets.set_mean_optimum(overall.mean_optimum());
      regrets.set_absolute_regret(overall.absolute_mean());
    }
    if (const auto total = overall.total()) regrets.set_total_regret(*total);
    if (const auto level = overall.service_level()) regrets.set_service_level(*level);
    regrets.set_optima_near_zero(base.optima_near_zero() || overall.optima_near_zero());
    if (const auto mean = base.mean()) regrets.set_base_regret(*mean);
    if (const auto interval = base.interval()) *regrets.mutable_base_regret_interval() = *interval;
    if (general == nullptr) return regrets;
    if (const auto mean = general->mean()) regrets.set_generalization_regret(*mean);
    if (const auto interval = general->interval())
      *regrets.mutable_generalization_regret_interval() = *interval;
    return regrets;
  }

  double FigureOf(const MeanRegret& regret) const override { return regret.absolute_mean(); }

 private:
  template <typename Message>
  static void ReportRegrets(const MeanRegret& validation, Message& message) {
    if (const auto relative = validation.mean()) message.set_validation_regret(*relative);
    if (validation.decided() > 0)
      message.set_validation_absolute_regret(validation.mean_shortfall());
  }

  const ProblemData& problem_;
};

}  // namespace

std::unique_ptr<const Supervision> TrueCostsOf(const ProblemData& problem) {
  return std::make_unique<TrueCosts>(problem);
}

}  // namespace solvent
