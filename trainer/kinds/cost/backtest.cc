#include "trainer/kinds/cost/backtest.h"

#include <algorithm>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "common/parallel.h"
#include "common/process.h"
#include "common/status_macros.h"
#include "trainer/evaluation/seen_samples.h"
#include "trainer/files/tables/dates.h"
#include "trainer/kinds/cost/advice.h"
#include "trainer/kinds/cost/backtest_progress.h"
#include "trainer/kinds/cost/pooled_periods.h"
#include "trainer/kinds/cost/run.h"
#include "trainer/models/stored_model.h"
#include "trainer/samples/table_dataset.h"
#include "trainer/tasks/names.h"
#include "trainer/training/checkpoint.h"

namespace solvent {
namespace {

// The side files of a period that has ended. The first is written last.
constexpr std::string_view kFoldFile = "fold";
constexpr std::string_view kFiguresFile = "figures";
constexpr std::string_view kLastModelFile = "model";

int FoldCount(const CostJob& first) { return first.spec.cost_prediction().backtest().folds(); }

// Returns a sample's time as the user wrote it, or else its id or its line.
std::string LabelOf(const Dataset& data, int sample) {
  const std::span<const std::string> ids = data.Ids(sample);
  const auto named = NameIndex(data.id_names).Find(data.schema.options().time_column());
  if (named.ok() && *named) return ids[**named];
  const auto date =
      std::ranges::find_if(ids, [](const std::string& id) { return HoldsDates({.labels = {id}}); });
  if (date != ids.end()) return *date;
  return ids.empty() || ids.front().empty() ? absl::StrCat(data.line_word, " ", data.lines[sample])
                                            : ids.front();
}

// Each period that runs holds a copy of the samples.
int PeriodsAtOnce(const CostJob& first, const ResourceLimits& limits, int pool_threads) {
  const Dataset& data = first.problem.data;
  const std::int64_t copies =
      limits.max_data_values / (std::ssize(data.features) + std::ssize(data.costs));
  return static_cast<int>(std::clamp<std::int64_t>(
      copies, 1, std::min(std::max(pool_threads, AvailableCpus()), FoldCount(first))));
}

class Backtest {
 public:
  Backtest(const CostJob& first, const ResourceLimits& limits, PoolLane& lane,
           const JobContext& context)
      : first_(first),
        limits_(limits),
        lane_(lane),
        context_(context),
        at_once_(PeriodsAtOnce(first, limits, lane.pool_threads())),
        progress_(context.observer, FoldCount(first)),
        periods_(FoldCount(first)) {}

  absl::StatusOr<FinishedJob> Run() && {
    const absl::Time start = absl::Now();
    const std::stop_callback pass_on(context_.stop, [&] { stop_.request_stop(); });
    SOLVENT_RETURN_IF_ERROR(ForEachInParallel(periods_.size(), at_once_, [&](size_t place) {
      // The latest period takes longest, so it starts first.
      const auto index = static_cast<int>(periods_.size() - 1 - place);
      // A failure, be it a status or LibTorch's exception, stops the others.
      absl::Cleanup stop_the_others = [&] { stop_.request_stop(); };
      SOLVENT_RETURN_IF_ERROR(Restore(index) ? absl::OkStatus() : RunPeriod(index));
      progress_.End(index);
      std::move(stop_the_others).Cancel();
      return absl::OkStatus();
    }));

    FinishedJob finished{.model = std::move(last_model_)};
    PoolPeriods(first_.problem, periods_, finished.result, finished.report);
    *finished.result.mutable_timing() = TimingOf(absl::ToDoubleSeconds(absl::Now() - start));
    return finished;
  }

 private:
  bool IsLast(int index) const { return index + 1 == FoldCount(first_); }
  Path FolderOf(int index) const {
    return context_.directory.empty() ? Path()
                                      : context_.directory / kFoldsFolder / absl::StrCat(index);
  }

  // Returns whether an earlier start of the job finished the period.
  bool Restore(int index) {
    const Path folder = FolderOf(index);
    FinishedPeriod& period = periods_[index];
    period.restored = !folder.empty() && LoadSideFile(folder / kFoldFile, period.fold) &&
                      LoadSideFile(folder / kFiguresFile, period.report) &&
                      (!IsLast(index) || RestoreModel(folder / kLastModelFile));
    return period.restored;
  }

  // An earlier release may have written it. The fields of its format then survive as unknown ones.
  bool RestoreModel(const Path& path) {
    if (!LoadSideFile(path, last_model_)) return false;
    absl::StatusOr<v1::StoredModel> model = ParseStoredModel(last_model_.SerializeAsString());
    if (!model.ok()) return false;
    last_model_ = *std::move(model);
    return true;
  }

  absl::StatusOr<CostJob> LoadPeriod(int index) const {
    v1::JobSpec spec = first_.spec;
    // The time limit is the whole backtest's, and each round of periods gets an equal share.
    const int rounds = (FoldCount(first_) + at_once_ - 1) / at_once_;
    spec.mutable_cost_prediction()->mutable_training()->set_max_seconds(
        first_.settings.max_seconds / rounds);
    const ProblemData& whole = first_.problem;
    SOLVENT_ASSIGN_OR_RETURN(Dataset data, PeriodOf(*whole.history, index, whole.data.schema));
    return ResolveCostJob(
        std::move(spec),
        {whole.tasks, std::move(data), whole.notes, whole.uncertainty, whole.carried, whole.aims},
        first_.earlier, limits_);
  }

  absl::Status RunPeriod(int index) {
    if (stop_.stop_requested()) return absl::CancelledError("cancelled");
    const std::string name = absl::StrCat("period ", index + 1);
    SOLVENT_ASSIGN_OR_RETURN(const CostJob job, Within(name, LoadPeriod(index)));
    const JobContext context{.observer = progress_.Of(index),
                             .device = context_.device,
                             .stop = stop_.get_token(),
                             .stored_optima = context_.stored_optima,
                             .directory = FolderOf(index),
                             .checkpoint_interval = context_.checkpoint_interval};
    if (!context.directory.empty()) SOLVENT_RETURN_IF_ERROR(MakeDirectories(context.directory));
    PoolLane lane(lane_, absl::StrCat(name, " of ", context_.directory.filename().string()),
                  context.stop);
    absl::StatusOr<FinishedJob> finished = RunCostJob(job, lane, context, &optima_);
    // The status is kept whole, since it may carry the request that failed.
    if (!finished.ok()) return finished.status();

    const Dataset& data = job.problem.data;
    v1::Fold& fold = periods_[index].fold;
    *fold.mutable_result() = std::move(finished->result);
    // Those of a hundred periods would not fit in a message.
    fold.mutable_result()->clear_task_distances();
    fold.set_first_sample(LabelOf(data, data.test.front()));
    fold.set_last_sample(LabelOf(data, data.test.back()));
    fold.set_training_samples(static_cast<int>(data.train.size() + data.validation.size()));
    fold.set_test_samples(static_cast<int>(data.test.size()));
    periods_[index].report = std::move(finished->report);
    if (IsLast(index)) last_model_ = std::move(finished->model);
    return context.directory.empty() ? absl::OkStatus() : Save(index);
  }

  absl::Status Save(int index) {
    const Path folder = FolderOf(index);
    if (IsLast(index)) SOLVENT_RETURN_IF_ERROR(SaveSideFile(folder / kLastModelFile, last_model_));
    SOLVENT_RETURN_IF_ERROR(SaveSideFile(folder / kFiguresFile, periods_[index].report));
    SOLVENT_RETURN_IF_ERROR(SaveSideFile(folder / kFoldFile, periods_[index].fold));
    RemoveCheckpoints(folder);
    progress_.Of(index).OnCheckpoint();
    return absl::OkStatus();
  }

  // Periods that ran side by side share the elapsed time in proportion.
  v1::Timing TimingOf(double seconds) const {
    const auto sum = [&](double (v1::Timing::*part)() const) {
      double total = 0;
      for (const FinishedPeriod& period : periods_)
        total += period.restored ? 0 : (period.fold.result().timing().*part)();
      return total;
    };
    const double share = seconds / std::max(seconds, sum(&v1::Timing::total_seconds));
    v1::Timing timing;
    timing.set_total_seconds(seconds);
    timing.set_training_seconds(share * sum(&v1::Timing::training_seconds));
    timing.set_network_seconds(share * sum(&v1::Timing::network_seconds));
    timing.set_waiting_seconds(share * sum(&v1::Timing::waiting_seconds));
    timing.set_solving_seconds(sum(&v1::Timing::solving_seconds));
    timing.set_worker_threads(lane_.pool_threads());
    AdviseOnWorkers(first_.problem, FoldCount(first_) * first_.settings.training.SamplesInFlight(),
                    /*test_waiting=*/0, /*test_solving=*/0, timing);
    return timing;
  }

  const CostJob& first_;
  const ResourceLimits& limits_;
  PoolLane& lane_;
  const JobContext& context_;
  const int at_once_;
  std::stop_source stop_;
  BacktestProgress progress_;
  SharedOptima optima_;
  // Each of these is written by one thread, and read once all have ended.
  std::vector<FinishedPeriod> periods_;
  v1::StoredModel last_model_;
};

}  // namespace

absl::Status CheckBacktest(const CostJob& first) {
  if (first.earlier == nullptr) return absl::OkStatus();
  const Dataset& data = first.problem.data;
  for (int sample = data.test.front(); sample < data.sample_count(); ++sample) {
    if (!HasSeen(first.earlier->provenance(), data, sample)) continue;
    return BadInput(
        "the model that the job starts from was trained on ", data.Describe(sample),
        ", which the backtest would test on; start afresh, or give fewer `folds` and a `period`");
  }
  return absl::OkStatus();
}

void ExtendToAllPeriods(const CostJob& first, v1::WorkEstimate& estimate) {
  // A period's work grows with the samples up to its end.
  const Dataset& data = first.problem.data;
  const double shortest = data.test.back() + 1;
  const double factor = FoldCount(first) * (shortest + data.sample_count()) / (2 * shortest);
  estimate.set_solves(factor * estimate.solves());
  estimate.set_steps(factor * estimate.steps());
  estimate.set_cpu_hours(factor * estimate.cpu_hours());
  estimate.set_elapsed_hours(std::max(estimate.cpu_hours() / std::max(estimate.worker_threads(), 1),
                                      estimate.elapsed_hours() * data.sample_count() / shortest));
}

absl::StatusOr<FinishedJob> RunBacktest(const CostJob& first, const ResourceLimits& limits,
                                        PoolLane& lane, const JobContext& context) {
  return Backtest(first, limits, lane, context).Run();
}

}  // namespace solvent
