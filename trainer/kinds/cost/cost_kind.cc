#include "trainer/kinds/cost/cost_kind.h"

#include <algorithm>
#include <utility>

#include "trainer/kinds/cost/advice.h"
#include "trainer/kinds/cost/backtest.h"
#include "trainer/kinds/cost/plan.h"
#include "trainer/kinds/cost/retrain.h"
#include "trainer/kinds/cost/run.h"
#include "trainer/models/device_choice.h"
#include "trainer/solving/infeasible_samples.h"
#include "trainer/solving/preflight.h"

namespace solvent {
namespace {

class ResolvedCostJob : public ResolvedJob {
 public:
  explicit ResolvedCostJob(CostJob job) : job_(std::move(job)) {}

  const v1::JobSpec& spec() const override { return job_.spec; }

  Diagnostics Notes(int pool_threads) const override {
    Diagnostics notes = job_.problem.notes;
    // A job that is yet to choose its staleness cannot tell how many workers it will use.
    if (job_.spec.cost_prediction().training().has_staleness())
      notes.Append(NoteOversizedPool(job_.settings.training, pool_threads));
    return notes;
  }

  double LargestPass() const override {
    const ProblemData& problem = job_.problem;
    const double samples = std::min<double>(job_.settings.training.loop.batch_size,
                                            static_cast<double>(problem.data.train.size()));
    double most = 0;
    for (const ModelSettings& model : job_.settings.TrainedModels(problem)) {
      most = std::max(
          most, PassMultiplications(Architecture(model, problem.data),
                                    problem.data.features_per_cost, problem.tasks->base()->milp(),
                                    samples, problem.tasks->varies() ? samples : 1));
    }
    return most;
  }

  std::string Oracle() const override { return job_.problem.tasks->base()->oracle(); }

  absl::StatusOr<std::vector<int>> FindLinesToSkip(PoolLane& lane,
                                                   Abandoned abandoned) const override {
    if (!job_.spec.cost_prediction().table_options().skip_incomplete()) return std::vector<int>();
    return FindInfeasibleLines(job_.problem, lane, abandoned);
  }

  absl::Status Check(PoolLane& lane) const override {
    // The tasks of a built-in family are feasible and bounded by their construction. An oracle
    // may take longer than a check can wait.
    if (!job_.spec.cost_prediction().has_models() || !Oracle().empty()) return absl::OkStatus();
    const EvaluationSettings& test = job_.settings.evaluation;
    return Preflight(job_.problem, test.seed, test.test_tasks, lane);
  }

  absl::StatusOr<v1::JobPlan> Plan(PoolLane& lane, Device device,
                                   Abandoned abandoned) const override {
    return PlanCostJob(job_, lane, device, abandoned);
  }

  absl::StatusOr<FinishedJob> Run(PoolLane& lane, const JobContext& context) const override {
    return RunCostJob(job_, lane, context);
  }

 protected:
  const CostJob& job() const { return job_; }

 private:
  const CostJob job_;
};

// The job of its first period stands for it. That period's samples fill in the spec's defaults, so
// no later sample has a part in them.
class ResolvedBacktest : public ResolvedCostJob {
 public:
  ResolvedBacktest(CostJob first, const ResourceLimits& limits)
      : ResolvedCostJob(std::move(first)), limits_(limits) {}

  absl::StatusOr<v1::JobPlan> Plan(PoolLane& lane, Device device,
                                   Abandoned abandoned) const override {
    SOLVENT_ASSIGN_OR_RETURN(v1::JobPlan plan, PlanCostJob(job(), lane, device, abandoned));
    ExtendToAllPeriods(job(), *plan.mutable_estimate());
    return plan;
  }

  absl::StatusOr<FinishedJob> Run(PoolLane& lane, const JobContext& context) const override {
    return RunBacktest(job(), limits_, lane, context);
  }

 private:
  const ResourceLimits limits_;
};

class ResolvedRetraining : public ResolvedCostJob {
 public:
  ResolvedRetraining(CostJob job, const ResourceLimits& limits)
      : ResolvedCostJob(std::move(job)), limits_(limits) {}

  absl::StatusOr<FinishedJob> Run(PoolLane& lane, const JobContext& context) const override {
    return Retrain(job(), limits_, lane, context);
  }

 private:
  const ResourceLimits limits_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<ResolvedJob>> ResolveCostKind(v1::JobSpec spec,
                                                             const FileReader& files,
                                                             const ResourceLimits& limits,
                                                             LoadFor purpose) {
  SOLVENT_ASSIGN_OR_RETURN(CostJob job, LoadCostJob(std::move(spec), files, limits,
                                                    /*is_accepted=*/purpose == LoadFor::kRunning));
  if (job.spec.cost_prediction().retrain()) {
    SOLVENT_RETURN_IF_ERROR(CheckRetraining(job));
    return std::make_unique<ResolvedRetraining>(std::move(job), limits);
  }
  if (!job.spec.cost_prediction().has_backtest())
    return std::make_unique<ResolvedCostJob>(std::move(job));
  SOLVENT_RETURN_IF_ERROR(CheckBacktest(job));
  return std::make_unique<ResolvedBacktest>(std::move(job), limits);
}

}  // namespace solvent
