#include "trainer/training/evaluation.h"

#include <algorithm>
#include <deque>
#include <utility>
#include <vector>

#include "trainer/models/least_squares.h"
#include "trainer/training/regret.h"

namespace solvent {
namespace {

constexpr size_t kCasesAtOnce = 128;

class Evaluator {
 public:
  Evaluator(const Workload& workload, const v1::StoredModel& model, JobSolves& solves,
            const JobContext& context)
      : workload_(workload),
        solves_(solves),
        network_(model, context.device),
        weights_(FlattenParameters(model), context.device),
        optima_(workload, workload.job().evaluation().solves(), solves, context.stored_optima,
                /*remember=*/false) {
    baselines_.emplace_back(workload.data, /*logarithm=*/false);
    if (AllTrainingCostsArePositive(workload.data))
      baselines_.emplace_back(workload.data, /*logarithm=*/true);
  }

  // For the model, then for each baseline.
  std::vector<MeanRegret> NewMeans() const {
    return std::vector<MeanRegret>(1 + baselines_.size());
  }

  // The means are complete after Flush.
  absl::Status Score(const TaskPtr& task, std::span<MeanRegret> means) {
    const std::vector<int>& test = workload_.data.test;
    for (size_t start = 0; start < test.size(); start += kCasesAtOnce) {
      std::vector<Case> cases;
      for (size_t i = start; i < std::min(start + kCasesAtOnce, test.size()); ++i)
        cases.push_back({test[i], task});
      std::vector<Predictions> predictors = {network_.Predict(weights_, workload_.data, cases)};
      SOLVENT_RETURN_IF_ERROR(CheckFinite(predictors.front()));
      for (const LeastSquares& baseline : baselines_) {
        Predictions& predictions = predictors.emplace_back(workload_.data.cost_count());
        for (const Case& one : cases) {
          std::ranges::copy(baseline.Predict(one.sample), std::back_inserter(predictions.costs));
        }
      }
      in_flight_.emplace_back(
          Scoring(workload_, solves_, optima_, std::move(cases), predictors, Urgency::kNow), means);
      // Enough to keep the pool busy, and no more in memory.
      SOLVENT_RETURN_IF_ERROR(Flush(/*keep=*/1 + solves_.lane().pool_threads() / 64));
    }
    return absl::OkStatus();
  }

  absl::Status Flush(size_t keep = 0) {
    for (; in_flight_.size() > keep; in_flight_.pop_front()) {
      SOLVENT_RETURN_IF_ERROR(in_flight_.front().first.AddTo(in_flight_.front().second));
    }
    return absl::OkStatus();
  }

 private:
  const Workload& workload_;
  JobSolves& solves_;
  const Network network_;
  const DeviceVector weights_;
  TrueOptima optima_;
  std::vector<LeastSquares> baselines_;
  std::deque<std::pair<Scoring, std::span<MeanRegret>>> in_flight_;
};

v1::Regrets ToRegrets(const MeanRegret& base, const MeanRegret& general) {
  v1::Regrets regrets;
  if (const auto mean = base.mean()) regrets.set_base_regret(*mean);
  if (const auto mean = general.mean()) regrets.set_generalization_regret(*mean);
  if (const auto interval = base.interval()) *regrets.mutable_base_regret_interval() = *interval;
  if (const auto interval = general.interval())
    *regrets.mutable_generalization_regret_interval() = *interval;
  return regrets;
}

}  // namespace

absl::StatusOr<v1::JobResult> Evaluate(const Workload& workload, const v1::StoredModel& model,
                                       JobSolves& solves, const JobContext& context) {
  const TaskFamily& family = workload.family;
  Evaluator evaluator(workload, model, solves, context);
  std::vector<MeanRegret> base = evaluator.NewMeans();
  std::vector<MeanRegret> general = evaluator.NewMeans();
  SOLVENT_RETURN_IF_ERROR(evaluator.Score(family.base(), base));
  std::int64_t zero_optima = 0;
  if (family.generate != nullptr) {
    for (int i = 0; i < workload.job().evaluation().test_tasks(); ++i) {
      SOLVENT_ASSIGN_OR_RETURN(
          const TaskPtr task,
          family.Draw(KeyedRandom(workload.spec.seed(), Purpose::kTestTask, 0, i)));
      SOLVENT_RETURN_IF_ERROR(evaluator.Score(task, general));
    }
  } else if (family.varies()) {
    // The base task is the first of the test tasks, and is neither solved nor counted twice.
    SOLVENT_RETURN_IF_ERROR(evaluator.Flush());
    general = base;
    zero_optima = -base[0].zero_optima();
    for (const auto& [name, task] : std::span(family.listed).subspan(1)) {
      SOLVENT_RETURN_IF_ERROR(evaluator.Score(task, general));
    }
  }
  SOLVENT_RETURN_IF_ERROR(evaluator.Flush());

  v1::JobResult result;
  *result.mutable_regrets() = ToRegrets(base[0], general[0]);
  *result.mutable_baselines()->mutable_least_squares() = ToRegrets(base[1], general[1]);
  if (base.size() > 2)
    *result.mutable_baselines()->mutable_log_least_squares() = ToRegrets(base[2], general[2]);
  result.set_zero_optima(zero_optima + base[0].zero_optima() + general[0].zero_optima());
  return result;
}

}  // namespace solvent
