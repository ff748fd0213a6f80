#include "trainer/training/evaluation.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "trainer/models/least_squares.h"
#include "trainer/training/scoreboard.h"

namespace solvent {
namespace {

struct Baseline {
  std::string name;
  v1::Regrets* (v1::Baselines::*field)();
  Predictor predictor;
};

// From a function of a sample that returns its costs.
template <typename CostsOf>
Predictor SampleBySample(const Dataset& data, CostsOf costs_of) {
  return [width = data.cost_names.size(),
          costs_of = std::move(costs_of)](std::span<const Case> cases) {
    Predictions predictions{width};
    for (const Case& one : cases)
      std::ranges::copy(costs_of(one.sample), std::back_inserter(predictions.costs));
    return predictions;
  };
}

std::vector<Baseline> BaselinesOf(const Dataset& data) {
  std::vector<Baseline> baselines;
  if (data.holds_decisions) return baselines;
  const auto least_squares = [&](bool logarithm) {
    return SampleBySample(
        data, [fit = LeastSquares(data, logarithm)](int sample) { return fit.Predict(sample); });
  };
  if (!data.forecasts.empty()) {
    baselines.push_back(
        {"your forecast", &v1::Baselines::mutable_forecast,
         SampleBySample(data, [&data](int sample) { return data.Forecast(sample); })});
  }
  if (data.train.empty()) return baselines;
  baselines.push_back(
      {"least squares", &v1::Baselines::mutable_least_squares, least_squares(false)});
  if (AllTrainingCostsArePositive(data))
    baselines.push_back(
        {"log least squares", &v1::Baselines::mutable_log_least_squares, least_squares(true)});
  return baselines;
}

// Fills an Evaluation's scores.
class Examiner {
 public:
  Examiner(const Workload& workload, Scoreboard& board, Evaluation& evaluation)
      : workload_(workload), family_(workload.family), board_(board), evaluation_(evaluation) {}

  absl::Status Run() {
    const bool base_is_a_test_task = family_.generate == nullptr && family_.own.empty();
    SOLVENT_RETURN_IF_ERROR(Score(family_.base(), family_.listed.front().name,
                                  {.base = true,
                                   .general = base_is_a_test_task && family_.varies(),
                                   .detailed = base_is_a_test_task}));
    if (!family_.own.empty()) {
      SOLVENT_RETURN_IF_ERROR(Score(nullptr, "", {}));
    } else if (family_.generate != nullptr) {
      evaluation_.design.drawn_tasks = true;
      for (int i = 0; i < workload_.job().evaluation().test_tasks(); ++i) {
        SOLVENT_ASSIGN_OR_RETURN(
            const TaskPtr task,
            family_.Draw(KeyedRandom(workload_.spec.seed(), Purpose::kTestTask, 0, i)));
        SOLVENT_RETURN_IF_ERROR(Score(task, absl::StrCat("test task ", i + 1), {}));
      }
    } else {
      for (const auto& [name, task] : std::span(family_.listed).subspan(1))
        SOLVENT_RETURN_IF_ERROR(Score(task, name, {}));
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
    return workload_.data.absent.empty() ||
           std::ranges::all_of(task->task().cost_map().multipliers().columns(),
                               [&](int cost) { return workload_.data.Has(sample, cost); });
  }

  // A null task stands for each sample's own.
  absl::Status Score(const TaskPtr& task, const std::string& name, Roles roles) {
    std::vector<Case> cases;
    std::vector<int> places;
    for (int place = 0; place < workload_.data.test.size(); ++place) {
      const int sample = workload_.data.test[place];
      if (task != nullptr && !HasCostsFor(sample, task)) continue;
      cases.push_back({sample, task != nullptr ? task : family_.own[sample]});
      places.push_back(place);
    }
    const size_t task_index = evaluation_.task_names.size();
    const bool by_task = roles.detailed && task != nullptr;
    if (by_task) evaluation_.task_names.push_back(name);
    if (by_task && task_index < kMostMeasuredTasks) evaluation_.first_tasks.push_back(task);
    for (TestScores& scores : evaluation_.scores)
      scores.by_task.resize(evaluation_.task_names.size());
    return board_.Add(cases, [this, roles, by_task, task_index,
                              places = std::make_shared<std::vector<int>>(std::move(places))](
                                 size_t index, std::span<const CaseRegret> regrets) {
      v1::JobResult& result = evaluation_.result;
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

  const Workload& workload_;
  const TaskFamily& family_;
  Scoreboard& board_;
  Evaluation& evaluation_;
};

}  // namespace

v1::Regrets RegretsOf(const Workload& workload, const TestScores& scores) {
  v1::Regrets regrets;
  const MeanRegret& overall = workload.family.varies() ? scores.general : scores.base;
  regrets.set_failed_decisions(overall.failures());
  if (workload.data.holds_decisions) {
    // With no decision at all, the distance is the greatest that there is.
    regrets.set_decision_error(overall.mean().value_or(1));
    return regrets;
  }
  if (overall.decided() > 0) {
    regrets.set_mean_objective(overall.mean_objective());
    regrets.set_mean_optimum(overall.mean_optimum());
    regrets.set_absolute_regret(overall.absolute_mean());
  }
  if (const auto total = overall.total()) regrets.set_total_regret(*total);
  regrets.set_optima_near_zero(scores.base.optima_near_zero() || scores.general.optima_near_zero());
  if (const auto mean = scores.base.mean()) regrets.set_base_regret(*mean);
  if (const auto mean = scores.general.mean()) regrets.set_generalization_regret(*mean);
  if (const auto interval = scores.base.interval())
    *regrets.mutable_base_regret_interval() = *interval;
  if (const auto interval = scores.general.interval())
    *regrets.mutable_generalization_regret_interval() = *interval;
  return regrets;
}

absl::StatusOr<Evaluation> EvaluateAll(const Workload& workload,
                                       std::span<const v1::StoredModel* const> models,
                                       JobSolves& solves, const JobContext& context) {
  const Dataset& data = workload.data;
  // A table may be a time series whether or not it says so.
  Evaluation evaluation{.design = {.serial = data.in_time_order || !data.file_name.empty()}};
  std::vector<Predictor> predictors;
  const auto add = [&](const std::string& name, const Predictor& predictor) {
    predictors.push_back(predictor);
    evaluation.scores.push_back(
        {.name = name, .by_sample = std::vector<MeanRegret>(data.test.size())});
  };
  for (const v1::StoredModel* model : models)
    add("the model", PredictorOf(*model, data, context.device));
  const std::vector<Baseline> baselines = BaselinesOf(data);
  for (const Baseline& baseline : baselines) add(baseline.name, baseline.predictor);
  Scoreboard board(workload, std::move(predictors), solves, context);
  SOLVENT_RETURN_IF_ERROR(Examiner(workload, board, evaluation).Run());

  v1::JobResult& result = evaluation.result;
  *result.mutable_regrets() = RegretsOf(workload, evaluation.scores.front());
  for (size_t i = 0; i < baselines.size(); ++i) {
    const TestScores& scores = evaluation.scores[models.size() + i];
    *(result.mutable_baselines()->*baselines[i].field)() = RegretsOf(workload, scores);
    *result.add_comparisons() = Compare(evaluation.scores.front(), scores, evaluation.design);
  }
  return evaluation;
}

absl::StatusOr<v1::JobResult> Evaluate(const Workload& workload, const v1::StoredModel& model,
                                       JobSolves& solves, const JobContext& context) {
  SOLVENT_ASSIGN_OR_RETURN(Evaluation evaluation,
                           EvaluateAll(workload, {{&model}}, solves, context));
  return std::move(evaluation.result);
}

}  // namespace solvent
