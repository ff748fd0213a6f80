#include "trainer/training/auto_recipe.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "absl/time/clock.h"
#include "trainer/models/least_squares.h"
#include "trainer/training/candidate_plans.h"
#include "trainer/training/initial_model.h"
#include "trainer/training/job_loss.h"
#include "trainer/training/scoreboard.h"
#include "trainer/training/side_by_side.h"

namespace solvent {
namespace {

// Training samples that stand in where there are none to validate on.
constexpr size_t kMostStandIns = 100;

ValidationScore ScoreOf(const Contender& contender) {
  const v1::Candidate& summary = contender.summary;
  ValidationScore score{.failures = summary.validation_failed_decisions()};
  // Only where the data holds decisions is there a relative figure and no absolute one.
  if (summary.has_validation_regret()) score.regret = summary.validation_regret();
  if (summary.has_validation_absolute_regret()) score.regret = summary.validation_absolute_regret();
  return score;
}

template <typename Contenders, typename Eligible>
auto* Best(Contenders& contenders, Eligible eligible) {
  decltype(contenders.data()) best = nullptr;
  for (auto& contender : contenders) {
    if (eligible(contender) && (best == nullptr || ScoreOf(contender) < ScoreOf(*best)))
      best = &contender;
  }
  return best;
}

Contender NewContender(const std::string& name, v1::StoredModel model) {
  Contender contender{.model = std::move(model)};
  contender.summary.set_name(name);
  *contender.summary.mutable_network() = NetworkOf(contender.model);
  return contender;
}

// A regression under a log link fits the logarithms with the identity, so that its errors are
// relative ones. The same weights then serve the model as it was.
Entrant OnLogarithms(const Workload& workload, v1::StoredModel model) {
  Inputs inputs{.family = workload.family, .data = workload.data};
  std::vector<double>& costs = inputs.data.costs;
  for (size_t i = 0; i < costs.size(); ++i) {
    // Only the training costs are known to be positive.
    costs[i] = costs[i] > 0
                   ? std::log(costs[i] /
                              model.output_scales(static_cast<int>(i % model.output_scales_size())))
                   : 0;
  }
  model.set_log_link(false);
  std::ranges::fill(*model.mutable_output_scales(), 1);
  Entrant entrant{Workload(workload.spec, std::move(inputs)), std::move(model)};
  entrant.workload.solver_free = true;
  return entrant;
}

class AutoRecipe {
 public:
  AutoRecipe(const Workload& workload, JobSolves& solves, const JobContext& context)
      : workload_(workload),
        solves_(solves),
        context_(context),
        plans_(StartingPlans(workload)),
        tunings_(FineTuningCount(workload)),
        trainer_(workload,
                 tunings_ + static_cast<int>(
                                std::ranges::count(plans_, Plan::Fit::kRegression, &Plan::fit)),
                 solves, context) {}

  absl::StatusOr<Contest> Run() && {
    context_.observer.OnStage("fitting solver-free models");
    SOLVENT_ASSIGN_OR_RETURN(std::vector<Contender> starts, FitStarts());
    if (plans_.front().fit != Plan::Fit::kNone) {
      contenders_ = std::move(starts);
      SOLVENT_RETURN_IF_ERROR(Validate(contenders_));
      starts = BestOfEachHead();
    }
    context_.observer.OnStage("");
    const size_t first_tuned = contenders_.size();
    if (tunings_ > 0) {
      SOLVENT_RETURN_IF_ERROR(FineTune(starts));
      SOLVENT_RETURN_IF_ERROR(Validate(std::span(contenders_).subspan(first_tuned)));
    }
    const v1::CostPrediction& job = workload_.job();
    const bool must_be_tuned =
        tunings_ > 0 && (job.method() != v1::METHOD_UNSPECIFIED || !job.loss().empty());
    Best(contenders_, [&](const Contender& contender) {
      return !must_be_tuned || &contender >= &contenders_[first_tuned];
    })->summary.set_chosen(true);
    return Contest{std::move(contenders_), trainer_.effort()};
  }

 private:
  absl::StatusOr<std::vector<Contender>> FitStarts() {
    std::vector<Contender> starts;
    std::vector<Entrant> regressions;
    for (const Plan& plan : plans_) {
      const Workload alone = RegressionWorkload(workload_, plan);
      v1::StoredModel& model =
          starts.emplace_back(NewContender(plan.name, InitialModel(alone))).model;
      if (plan.fit == Plan::Fit::kLeastSquares) {
        LeastSquares(workload_.data, model.log_link(), model.shared_head()).CopyInto(model);
      } else if (plan.fit == Plan::Fit::kRegression) {
        regressions.push_back(model.log_link() ? OnLogarithms(alone, model)
                                               : Entrant{alone, model});
      }
    }
    const absl::Time halfway = absl::Now() + (context_.deadline - absl::Now()) / 2;
    SOLVENT_RETURN_IF_ERROR(trainer_.Train(regressions, tunings_ > 0 ? halfway : context_.deadline,
                                           /*report_epochs=*/tunings_ == 0));
    auto regression = regressions.begin();
    for (size_t i = 0; i < plans_.size(); ++i) {
      if (plans_[i].fit != Plan::Fit::kRegression) continue;
      *starts[i].model.mutable_parameters() = regression->model.parameters();
      starts[i].outcome = (regression++)->outcome;
    }
    return starts;
  }

  std::vector<Contender> BestOfEachHead() const {
    std::vector<Contender> best;
    for (const bool shared : {true, false}) {
      const Contender* found = Best(contenders_, [&](const Contender& contender) {
        return contender.model.shared_head() == shared;
      });
      if (found != nullptr) best.push_back(*found);
    }
    return best;
  }

  absl::Status FineTune(const std::vector<Contender>& starts) {
    std::vector<Entrant> entrants;
    const size_t first = contenders_.size();
    for (const Contender& start : starts) {
      for (const double rate : FineTuningRates(workload_)) {
        const Workload tuning = FineTuningWorkload(workload_, start.summary.network(), rate);
        entrants.push_back({tuning, StartFrom(start.model, tuning)});
        const std::string name =
            absl::StrCat(start.summary.name(), ", then ", LossName(workload_), " at rate ", rate);
        v1::Candidate& summary =
            contenders_.emplace_back(NewContender(name, entrants.back().model)).summary;
        summary.set_decision_focused(LossName(workload_) != kMseLoss);
        if (first > 0) summary.set_started_from(start.summary.name());
      }
    }
    SOLVENT_RETURN_IF_ERROR(trainer_.Train(entrants, context_.deadline, /*report_epochs=*/true));
    for (size_t i = 0; i < entrants.size(); ++i) {
      Contender& contender = contenders_[first + i];
      contender.model = std::move(entrants[i].model);
      contender.outcome = std::move(entrants[i].outcome);
      contender.summary.set_kept_epoch(contender.outcome.kept_epoch);
    }
    return absl::OkStatus();
  }

  // Drawn tasks are other ones than early stopping saw, whose best epoch was partly luck.
  absl::StatusOr<std::vector<Case>> SelectionCases(int round) const {
    const TaskFamily& family = workload_.family;
    std::span<const int> samples = workload_.data.validation;
    if (samples.empty())
      samples = std::span(workload_.data.train)
                    .last(std::min(kMostStandIns, workload_.data.train.size()));
    const bool each_listed = family.generate == nullptr && family.own.empty() &&
                             family.listed.size() == SelectionRounds(workload_);
    std::vector<Case> cases;
    for (const int sample : samples) {
      const KeyedRandom random(workload_.spec.seed(), Purpose::kValidationTask, round + 1, sample);
      SOLVENT_ASSIGN_OR_RETURN(TaskPtr task, each_listed ? family.listed[round].task
                                                         : family.ForScoring(sample, random));
      cases.push_back({sample, std::move(task)});
    }
    return cases;
  }

  absl::Status Validate(std::span<Contender> contenders) {
    std::vector<Predictor> predictors;
    for (const Contender& contender : contenders)
      predictors.push_back(PredictorOf(contender.model, workload_.data, context_.device));
    Scoreboard board(workload_, std::move(predictors), solves_, context_);
    std::vector<MeanRegret> means(contenders.size());
    for (int round = 0; round < SelectionRounds(workload_); ++round) {
      SOLVENT_ASSIGN_OR_RETURN(const std::vector<Case> cases, SelectionCases(round));
      SOLVENT_RETURN_IF_ERROR(board.Add(cases, [&](size_t, std::span<const CaseRegret> regrets) {
        for (size_t i = 0; i < means.size(); ++i) means[i].Add(regrets[i]);
      }));
    }
    SOLVENT_RETURN_IF_ERROR(board.Flush());
    for (size_t i = 0; i < means.size(); ++i) {
      v1::Candidate& summary = contenders[i].summary;
      summary.set_validation_failed_decisions(static_cast<int>(means[i].failures()));
      if (const std::optional<double> mean = means[i].mean()) summary.set_validation_regret(*mean);
      if (means[i].decided() > 0 && !workload_.data.holds_decisions)
        summary.set_validation_absolute_regret(means[i].mean_shortfall());
    }
    return absl::OkStatus();
  }

  const Workload& workload_;
  JobSolves& solves_;
  const JobContext& context_;
  const std::vector<Plan> plans_;
  const int tunings_;
  SideBySide trainer_;
  std::vector<Contender> contenders_;
};

}  // namespace

absl::StatusOr<Contest> RunAutoRecipe(const Workload& workload, JobSolves& solves,
                                      const JobContext& context) {
  return AutoRecipe(workload, solves, context).Run();
}

const Contender* BestOfKind(const Contest& contest, bool decision_focused) {
  return Best(contest.contenders, [&](const Contender& contender) {
    return contender.summary.decision_focused() == decision_focused;
  });
}

}  // namespace solvent
