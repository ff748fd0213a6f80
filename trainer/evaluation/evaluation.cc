#include "trainer/evaluation/evaluation.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "common/status_macros.h"
#include "trainer/evaluation/carry/test_runs.h"
#include "trainer/evaluation/promises.h"
#include "trainer/evaluation/scoreboard.h"
#include "trainer/models/forecasters/fit.h"
#include "trainer/models/forecasters/forecaster.h"
#include "trainer/models/policies/policy.h"
#include "trainer/models/policies/scenarios.h"
#include "trainer/samples/uncertainty.h"

namespace solvent {
namespace {

struct Predictor {
  std::string name;
  // Where a baseline's regrets go. It is null for a model.
  v1::Regrets* (v1::Baselines::*field)();
  std::shared_ptr<const Policy> policy;
};

class SharedPolicy : public Policy {
 public:
  explicit SharedPolicy(std::shared_ptr<const Policy> policy) : policy_(std::move(policy)) {}

  Outlook Foresee(const Dataset& data, std::span<const Case> cases) const override {
    return policy_->Foresee(data, cases);
  }

 private:
  const std::shared_ptr<const Policy> policy_;
};

absl::StatusOr<std::vector<Predictor>> BaselinesOf(const ProblemData& problem,
                                                   const v1::StoredModel& model,
                                                   const StopCheck& check) {
  const Dataset& data = problem.data;
  std::vector<Predictor> baselines;
  if (!SupervisionOf(problem)->has_costs()) return baselines;
  // No baseline sees the task, so one forecast of a sample serves all its test tasks.
  const auto add = [&](std::string name, v1::Regrets* (v1::Baselines::*field)(),
                       const CostModel& one) {
    baselines.push_back(
        {std::move(name), field,
         std::make_unique<ForecastTable>(data.test, one.Predict(data, WithoutTasks(data.test)))});
  };
  if (!data.forecasts.empty())
    add("your forecast", &v1::Baselines::mutable_forecast, GivenForecast());
  for (const bool logarithm : {false, true}) {
    if (data.train.empty() || (logarithm && !AllTrainingCostsArePositive(data))) break;
    const absl::StatusOr<v1::Forecaster> fit = FitLeastSquares(data, logarithm, check);
    if (absl::IsDeadlineExceeded(fit.status())) break;
    SOLVENT_RETURN_IF_ERROR(fit.status());
    add(fit->name(),
        logarithm ? &v1::Baselines::mutable_log_least_squares
                  : &v1::Baselines::mutable_least_squares,
        *MakeForecaster(*fit));
  }
  if (const v1::Mixture* mixture = PartsOf(model).mixture;
      model.has_scenarios() ||
      (HasUncertainEntries(problem) && mixture != nullptr && !model.has_point()))
    add("the point forecast", &v1::Baselines::mutable_point_forecast,
        *MakeMixture(model.forecast(), *mixture));
  if (!model.has_baselines()) return baselines;
  if (std::unique_ptr<Policy> rival = MakeRival(model, data)) {
    baselines.push_back(
        {std::string(kRivalName), &v1::Baselines::mutable_with_scenarios, std::move(rival)});
  }
  const v1::StoredBaselines& stored = model.baselines();
  if (stored.has_ridge())
    add("ridge", &v1::Baselines::mutable_ridge, *MakeForecaster(stored.ridge()));
  if (stored.has_boosted_trees()) {
    add("boosted trees", &v1::Baselines::mutable_boosted_trees,
        *MakeForecaster(stored.boosted_trees()));
  }
  add("the historical mean", &v1::Baselines::mutable_mean, *MakeForecaster(stored.mean()));
  return baselines;
}

// Takes the test samples through each test task, and adds their regrets to an Evaluation's scores.
class Examiner {
 public:
  Examiner(const ProblemData& problem, Scoreboard& board, Evaluation& evaluation)
      : problem_(problem),
        data_(problem.data),
        tasks_(*problem.tasks),
        scores_base_(!HasUncertainEntries(problem) || tasks_.own_tasks().empty()),
        board_(board),
        evaluation_(evaluation) {}

  absl::Status Run(const EvaluationSettings& settings) {
    const bool base_is_a_test_task = !tasks_.common_tasks().empty();
    if (scores_base_) {
      SOLVENT_RETURN_IF_ERROR(Score(tasks_.base(), tasks_.listed().front().name,
                                    {.base = true,
                                     .general = base_is_a_test_task && tasks_.varies(),
                                     .detailed = base_is_a_test_task}));
    }
    if (!tasks_.own_tasks().empty()) SOLVENT_RETURN_IF_ERROR(Score(nullptr, "", {}));
    evaluation_.design.drawn_tasks = !base_is_a_test_task && tasks_.own_tasks().empty();
    for (int i = 0; i < tasks_.TestTaskCount(settings.test_tasks); ++i) {
      SOLVENT_ASSIGN_OR_RETURN(const NamedTask test, tasks_.TestTask(i, settings.seed));
      SOLVENT_RETURN_IF_ERROR(Score(test.task, test.name, {}));
    }
    return board_.Flush();
  }

 private:
  // The means that a task counts towards.
  struct Roles {
    bool base = false;
    bool general = true;
    bool detailed = true;
  };

  bool HasCostsFor(int sample, const TaskPtr& task) const {
    return data_.absent.empty() ||
           std::ranges::all_of(task->task().cost_map().multipliers().columns(),
                               [&](int cost) { return data_.Has(sample, cost); });
  }

  // A null task stands for each sample's own.
  absl::Status Score(const TaskPtr& task, const std::string& name, Roles roles) {
    std::vector<Case> cases;
    std::vector<int> places;
    for (int place = 0; place < data_.test.size(); ++place) {
      const int sample = data_.test[place];
      if (task != nullptr && !HasCostsFor(sample, task)) continue;
      cases.push_back({sample, task != nullptr ? task : tasks_.own_tasks()[sample]});
      places.push_back(place);
    }
    const size_t task_index = evaluation_.task_names.size();
    const bool by_task = roles.detailed && task != nullptr;
    if (by_task) evaluation_.task_names.push_back(name);
    if (by_task && task_index < kMostMeasuredTasks) evaluation_.first_tasks.push_back(task);
    for (TestScores& scores : evaluation_.scores)
      scores.by_task.resize(evaluation_.task_names.size());
    const bool is_listed = tasks_.own_tasks().empty() ? roles.base : task == nullptr;
    return board_.Add(cases, [this, roles, by_task, task_index, is_listed,
                              places = std::make_shared<std::vector<int>>(std::move(places))](
                                 size_t index, std::span<const CaseRegret> regrets,
                                 Doubles decision) {
      v1::JobResult& result = evaluation_.result;
      if (is_listed)
        evaluation_.tested.Add(problem_, data_.test[(*places)[index]], regrets.front(), decision);
      if (!regrets.front().failed && !regrets.front().relative)
        result.set_zero_optima(result.zero_optima() + 1);
      for (size_t i = 0; i < regrets.size(); ++i) {
        TestScores& scores = evaluation_.scores[i];
        if (roles.base) scores.base.Add(regrets[i]);
        if (roles.general) scores.general.Add(regrets[i]);
        if (roles.detailed) scores.by_sample[(*places)[index]].Add(regrets[i]);
        if (by_task) scores.by_task[task_index].Add(regrets[i]);
      }
    });
  }

  const ProblemData& problem_;
  const Dataset& data_;
  const TaskSource& tasks_;
  // A sample's true entries came about beside its own known ones, and may not fit the base task's.
  const bool scores_base_;
  Scoreboard& board_;
  Evaluation& evaluation_;
};

absl::StatusOr<Evaluation> Examine(const ProblemData& problem, const EvaluationSettings& settings,
                                   const ScoringSolves& options,
                                   std::span<const Predictor> predictors, JobSolves& solves) {
  const Dataset& data = problem.data;
  Evaluation evaluation{
      .design = {.blocks = data.timeline.Blocks(data.test), .measure = TailMeasure::Of(problem)}};
  std::vector<std::unique_ptr<Policy>> policies;
  for (const Predictor& predictor : predictors) {
    policies.push_back(std::make_unique<SharedPolicy>(predictor.policy));
    evaluation.scores.push_back(
        {.name = predictor.name, .by_sample = std::vector<MeanRegret>(data.test.size())});
  }
  Scoreboard board(problem, options, std::move(policies), solves);
  SOLVENT_RETURN_IF_ERROR(Examiner(problem, board, evaluation).Run(settings));
  return evaluation;
}

// Leaves the first model and the baselines that a verdict can be about, and returns the figures of
// that model and of every baseline.
std::vector<v1::RelaxedRegret> Screen(const ProblemData& problem, const Evaluation& relaxed,
                                      std::vector<Predictor>& predictors) {
  std::vector<std::tuple<std::int64_t, double, size_t>> ranks;
  for (size_t i = 0; i < predictors.size(); ++i) {
    if (predictors[i].field == nullptr) continue;
    const v1::Comparison lead = Compare(relaxed.scores.front(), relaxed.scores[i], relaxed.design);
    ranks.emplace_back(lead.reference_failures(), lead.absolute_gain(), i);
  }
  const size_t best = ranks.empty() ? 0 : std::get<2>(std::ranges::min(ranks));
  std::vector<v1::RelaxedRegret> figures;
  std::vector<Predictor> kept;
  for (size_t i = 0; i < predictors.size(); ++i) {
    const auto field = predictors[i].field;
    if (i > 0 && field == nullptr) continue;
    v1::RelaxedRegret& figure = figures.emplace_back();
    figure.set_name(predictors[i].name);
    if (const v1::Regrets regrets = RegretsOf(problem, relaxed.scores[i]);
        regrets.has_absolute_regret())
      figure.set_absolute_regret(regrets.absolute_regret());
    figure.set_tested_exactly(
        i == 0 || i == best || field == &v1::Baselines::mutable_forecast ||
        (field == &v1::Baselines::mutable_with_scenarios && problem.aims.mind_risk()));
    if (figure.tested_exactly()) kept.push_back(predictors[i]);
  }
  predictors = std::move(kept);
  return figures;
}

}  // namespace

v1::Regrets RegretsOf(const ProblemData& problem, const TestScores& scores) {
  v1::Regrets regrets = SupervisionOf(problem)->Summarize(
      scores.base, problem.tasks->varies() ? &scores.general : nullptr);
  std::vector<double> objectives;
  std::vector<double> optima;
  for (const MeanRegret& sample : scores.by_sample) {
    if (sample.decided() == 0) continue;
    objectives.push_back(sample.mean_objective());
    optima.push_back(sample.mean_optimum());
  }
  if (!regrets.has_mean_objective() || objectives.empty()) return regrets;
  const TailMeasure measure = TailMeasure::Of(problem);
  regrets.set_tail_objective(measure.TailMean(objectives));
  regrets.set_tail_optimum(measure.TailMean(optima));
  regrets.set_tail_share(measure.share);
  return regrets;
}

absl::StatusOr<Evaluation> Evaluate(const ProblemData& problem, const EvaluationSettings& settings,
                                    std::span<const v1::StoredModel* const> models, Device device,
                                    JobSolves& solves) {
  if (!problem.carried.empty())
    return EvaluateRuns(problem, settings.solves, *models.front(), device, solves);
  std::vector<Predictor> predictors;
  for (const v1::StoredModel* model : models)
    predictors.push_back({"the model", nullptr, MakePolicy(*model, device)});
  SOLVENT_ASSIGN_OR_RETURN(const std::vector<Predictor> baselines,
                           BaselinesOf(problem, *models.front(), settings.baseline_check));
  predictors.insert(predictors.end(), baselines.begin(), baselines.end());

  Evaluation relaxed;
  std::vector<v1::RelaxedRegret> figures;
  if (settings.screening) {
    SOLVENT_ASSIGN_OR_RETURN(relaxed,
                             Examine(problem, settings, *settings.screening, predictors, solves));
    figures = Screen(problem, relaxed, predictors);
    relaxed.scores.resize(models.size());
  }
  SOLVENT_ASSIGN_OR_RETURN(Evaluation evaluation,
                           Examine(problem, settings, settings.solves, predictors, solves));
  evaluation.screened = std::move(relaxed.scores);

  v1::JobResult& result = evaluation.result;
  result.mutable_relaxed_regrets()->Assign(figures.begin(), figures.end());
  *result.mutable_regrets() = RegretsOf(problem, evaluation.scores.front());
  for (size_t i = 0; i < predictors.size(); ++i) {
    if (predictors[i].field == nullptr) continue;
    const TestScores& scores = evaluation.scores[i];
    *(result.mutable_baselines()->*predictors[i].field)() = RegretsOf(problem, scores);
    *result.add_comparisons() = Compare(evaluation.scores.front(), scores, evaluation.design);
  }
  SOLVENT_RETURN_IF_ERROR(
      evaluation.tested.AddRanks(problem, *models.front(), settings.solves.optima, solves.lane()));
  CheckPromises(problem.aims, evaluation.tested.all(), evaluation.design.blocks, result);
  SetVerdict(result);
  return evaluation;
}

}  // namespace solvent
