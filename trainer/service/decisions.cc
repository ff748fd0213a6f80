#include "trainer/service/decisions.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <optional>
#include <ranges>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "common/validation.h"
#include "trainer/evaluation/live/sample_checks.h"
#include "trainer/evaluation/task_distance.h"
#include "trainer/models/policies/policy.h"
#include "trainer/samples/case_conflicts.h"
#include "trainer/samples/uncertainty.h"
#include "trainer/service/explanations.h"
#include "trainer/service/model_requests.h"

namespace solvent {
namespace {

// Well under the 4 MiB that gRPC's clients accept by default.
constexpr size_t kMessageBytes = 1 << 20;
// Samples go to the pool in parts of about this many values, or this many samples.
constexpr int kValuesInPart = 1 << 20;
constexpr int kSamplesInPart = 256;
constexpr int kScenarioProgramsInPart = 32;
// Conflicts are found on the trainer's own thread, so a call spends only so long on them.
constexpr absl::Duration kTimeForConflicts = absl::Seconds(10);

using DistanceByTask = absl::flat_hash_map<const SharedTask*, std::optional<v1::TaskDistance>>;

const TaskPtr& TaskToDecide(const TaskSource& tasks, int sample) {
  return tasks.own_tasks().empty() ? tasks.base() : tasks.own_tasks()[sample];
}

DistanceByTask MeasureTasks(const ModelAndSamples& loaded, Diagnostics& notes) {
  const ProblemData& problem = loaded.problem;
  TaskDistanceMeter meter(loaded.model->stored);
  DistanceByTask distances;
  for (const int sample : problem.data.test) {
    const TaskPtr& task = TaskToDecide(*problem.tasks, sample);
    if (distances.contains(task.get())) continue;
    distances[task.get()] = meter.Measure(task->task(), problem.tasks->own_tasks().empty()
                                                            ? problem.tasks->listed()[0].name
                                                            : problem.data.Describe(sample));
  }
  for (const std::string& note : meter.Notes()) notes.Note("task-distance", note);
  return distances;
}

// Keeps the pool supplied with the samples' solves, and gives their decisions in order.
class Decider {
 public:
  Decider(const ModelAndSamples& loaded, std::vector<SampleCheck> checks, DistanceByTask distances,
          const v1::PredictRequest& request, const v1::SolveOptions& options, PoolLane& lane)
      : loaded_(loaded),
        model_(*loaded.model),
        problem_(loaded.problem),
        distances_(std::move(distances)),
        tasks_(*loaded.problem.tasks),
        data_(loaded.problem.data),
        checks_(std::move(checks)),
        request_(request),
        options_(options),
        lane_(lane),
        part_size_(std::clamp(
            kValuesInPart / (VariableCount(tasks_.base()->milp()) + data_.cost_count()), 1,
            PartsOf(model_.stored).scenarios > 1 || model_.stored.has_carrying()
                ? kScenarioProgramsInPart
                : kSamplesInPart)) {
    if (!model_.stored.has_carrying()) return;
    const v1::Carrying& carrying = model_.stored.carrying();
    futures_.emplace(problem_, carrying,
                     foresight_.emplace(data_, data_.test, *model_.forecast, carrying.ahead()));
  }

  bool done() const { return submitted_ == data_.test.size() && parts_.empty(); }

  absl::StatusOr<std::vector<v1::Decision>> NextPart(Abandoned abandoned) {
    const size_t parts_in_flight = 2 + 4 * lane_.pool_threads() / part_size_;
    while (submitted_ < data_.test.size() && parts_.size() < parts_in_flight)
      SOLVENT_RETURN_IF_ERROR(SubmitPart());
    Part part = std::move(parts_.front());
    parts_.pop_front();
    const std::vector<Case>& cases = part.foreseen.cases;
    SOLVENT_ASSIGN_OR_RETURN(
        std::vector<v1::Decision> decisions,
        CollectDecisions(problem_, part.foreseen, part.plans, options_, lane_, abandoned));
    for (int i = 0; i < cases.size(); ++i) {
      v1::Decision& decision = decisions[i];
      const std::vector<Doubles> scenarios = part.foreseen.outlook.Of(i);
      AddCosts(cases[i], scenarios, decision);
      if (decision.result().status() == v1::SOLVE_STATUS_INFEASIBLE)
        NoteConflict(cases[i], scenarios, decision);
      if (const auto found = distances_.find(cases[i].task.get());
          found != distances_.end() && found->second)
        *decision.mutable_task_distance() = *found->second;
    }
    if (request_.explain())
      SOLVENT_RETURN_IF_ERROR(Explain(loaded_, part.foreseen, futures_ ? &*futures_ : nullptr,
                                      options_, lane_, abandoned, decisions));
    std::vector<v1::Decision> all(part.samples.size());
    for (size_t i = 0, next = 0; i < all.size(); ++i) {
      const bool is_decided = next < cases.size() && cases[next].sample == part.samples[i];
      if (is_decided) all[i] = std::move(decisions[next++]);
      AddCheck(checks_[part.samples[i]], is_decided, all[i]);
      AddNames(part.samples[i], all[i]);
    }
    return all;
  }

 private:
  struct Part {
    // With those that are refused, which are not among the cases.
    std::vector<int> samples;
    ForeseenCases foreseen;
    Plans plans;
  };

  absl::Status SubmitPart() {
    ForeseenCases foreseen;
    auto& [cases, outlook, forecast, distribution] = foreseen;
    if (model_.stored.has_distribution()) distribution = &model_.stored.distribution();
    std::vector<int> samples;
    while (submitted_ < data_.test.size() && samples.size() < part_size_) {
      const int sample = samples.emplace_back(data_.test[submitted_++]);
      if (checks_[sample].faults.empty() || request_.allow_extrapolation())
        cases.push_back({sample, TaskToDecide(tasks_, sample)});
    }
    outlook = model_.policy->Foresee(data_, cases);
    if (RefuseOverflows(outlook, cases)) outlook = model_.policy->Foresee(data_, cases);
    if (model_.forecast != nullptr) forecast = model_.forecast->Foresee(data_, cases);
    const std::unique_ptr<Future> future =
        futures_ ? futures_->Of(model_.stored.carrying().rule()) : nullptr;
    Plans plans(problem_, cases, {&outlook, 1}, options_, lane_, Urgency::kNow, {}, future.get());
    parts_.push_back({std::move(samples), std::move(foreseen), std::move(plans)});
    return absl::OkStatus();
  }

  // Takes out the cases whose predictions no solver would accept, and returns whether it found any.
  bool RefuseOverflows(const Outlook& outlook, std::vector<Case>& cases) {
    constexpr double kLargestPrediction = 1e15;
    std::vector<Case> kept;
    for (size_t i = 0; i < cases.size(); ++i) {
      if (std::ranges::all_of(outlook.Of(i) | std::views::join,
                              [](double c) { return std::abs(c) < kLargestPrediction; })) {
        kept.push_back(cases[i]);
      } else {
        checks_[cases[i].sample].faults.emplace_back(
            "the predictions overflow; a feature is far from those in training");
      }
    }
    return std::exchange(cases, kept).size() > kept.size();
  }

  static void AddCheck(const SampleCheck& check, bool is_decided, v1::Decision& decision) {
    if (!is_decided) decision.set_refusal(absl::StrJoin(check.faults, "; "));
    // What is wrong with the input comes before what came of it.
    const std::vector<std::string> of_solve(decision.notes().begin(), decision.notes().end());
    decision.clear_notes();
    for (const auto* texts : {&check.faults, &check.warnings, &check.notes, &of_solve})
      decision.mutable_notes()->Add(texts->begin(), texts->end());
    decision.set_unusual(!check.faults.empty() || !check.warnings.empty() || !of_solve.empty());
  }

  void AddCosts(const Case& one, std::span<const Doubles> scenarios, v1::Decision& decision) const {
    const v1::CostMap& map = one.task->task().cost_map();
    const double floor = map.has_floor() ? map.floor() : -kInfinity;
    const int width = data_.cost_count();
    const int first_entry = width - data_.schema.uncertain_entries_size();
    for (int k = 0; k < width; ++k) {
      if (!data_.Has(one.sample, k)) continue;
      if (data_.IsCertain(one.sample, k)) {
        decision.add_costs(data_.certain[static_cast<size_t>(one.sample) * width + k]);
        continue;
      }
      double sum = 0;
      for (const Doubles costs : scenarios)
        sum += k < first_entry ? std::max(costs[k], floor) : costs[k];
      decision.add_costs(sum / static_cast<double>(scenarios.size()));
    }
  }

  void NoteConflict(const Case& one, std::span<const Doubles> scenarios, v1::Decision& decision) {
    if (!one.task->oracle().empty()) return;
    if (time_on_conflicts_ > kTimeForConflicts) {
      decision.add_notes("decide this sample by itself to see which rows and bounds conflict");
      return;
    }
    const absl::Time start = absl::Now();
    const std::string conflict = DescribePredictedConflict(problem_, one, scenarios);
    time_on_conflicts_ += absl::Now() - start;
    decision.add_notes(HasUncertainEntries(problem_)
                           ? absl::StrCat("under the predicted entries no plan keeps to ", conflict,
                                          "; a slack variable with a price would allow one")
                           : "no plan keeps to " + conflict);
  }

  // Names go only where they differ from the previous decision's.
  void AddNames(int sample, v1::Decision& decision) {
    decision.mutable_ids()->Assign(data_.Ids(sample).begin(), data_.Ids(sample).end());
    const std::optional<int> previous = std::exchange(previous_sample_, sample);
    const auto as_before = [&](int k) { return data_.Has(sample, k) == data_.Has(*previous, k); };
    if (!previous || !std::ranges::all_of(std::views::iota(0, data_.cost_count()), as_before)) {
      for (int k = 0; k < data_.cost_count(); ++k) {
        if (data_.Has(sample, k)) decision.add_cost_names(data_.cost_names[k]);
      }
    }
    const TaskPtr& source = tasks_.OriginOf(sample).task;
    if (previous && source == tasks_.OriginOf(*previous).task) return;
    for (int j = 0; j < VariableCount(source->milp()); ++j)
      decision.add_variable_names(VariableName(source->milp(), j));
  }

  const ModelAndSamples& loaded_;
  const LoadedModel& model_;
  const ProblemData& problem_;
  const DistanceByTask distances_;
  const TaskSource& tasks_;
  const Dataset& data_;
  std::vector<SampleCheck> checks_;
  const v1::PredictRequest& request_;
  const v1::SolveOptions& options_;
  PoolLane& lane_;
  const int part_size_;
  std::optional<Foresight> foresight_;
  std::optional<Futures> futures_;
  size_t submitted_ = 0;
  std::deque<Part> parts_;
  std::optional<int> previous_sample_;
  absl::Duration time_on_conflicts_;
};

}  // namespace

absl::StatusOr<v1::PredictResponse> Decide(TrainerResources& resources, ModelCache& models,
                                           const v1::PredictRequest& request,
                                           absl::FunctionRef<bool(const v1::PredictResponse&)> send,
                                           Abandoned abandoned) {
  SOLVENT_ASSIGN_OR_RETURN(
      const ModelAndSamples loaded,
      LoadModelAndSamples(resources, models, request.model(), request.samples(),
                          request.explain() ? SampleUse::kExplaining : SampleUse::kDeciding,
                          abandoned));
  const ProblemData& problem = loaded.problem;
  if (request.samples().models_size() > 1 && problem.tasks->own_tasks().empty()) {
    return BadInput("there are ", request.samples().models_size(), " model files, and ",
                    problem.data.file_name, " has no column `model` to name each sample's");
  }
  v1::SolveOptions options =
      loaded.model->stored.provenance().spec().cost_prediction().evaluation().decisions();
  SOLVENT_RETURN_IF_ERROR(ApplyOverrides(request.solves(), options));
  SOLVENT_RETURN_IF_ERROR(CheckOptionsSuit(problem.tasks->base()->milp(), options));
  PoolLane lane(*resources.pool, "a prediction", {});
  SOLVENT_RETURN_IF_ERROR(lane.AwaitWorker(problem.tasks->base()->oracle()));

  v1::PredictResponse response;
  Diagnostics notes = problem.notes;
  std::vector<SampleCheck> checks =
      CheckSamples(loaded.model->stored, problem.data, /*with_costs=*/false);
  NoteChecks(checks, problem.data, /*refuses=*/!request.allow_extrapolation(), notes);
  response.mutable_id_columns()->Assign(problem.data.id_names.begin(), problem.data.id_names.end());
  DistanceByTask distances;
  if (loaded.has_new_tasks && problem.carried.empty()) distances = MeasureTasks(loaded, notes);
  notes.AddTo(response);
  size_t bytes = 0;
  for (Decider decider(loaded, std::move(checks), std::move(distances), request, options, lane);
       !decider.done();) {
    SOLVENT_ASSIGN_OR_RETURN(std::vector<v1::Decision> decisions, decider.NextPart(abandoned));
    for (v1::Decision& decision : decisions) {
      if (bytes >= kMessageBytes) {
        if (!send(response)) return absl::CancelledError("the caller has gone");
        response.Clear();
        bytes = 0;
      }
      bytes += decision.ByteSizeLong();
      *response.add_decisions() = std::move(decision);
    }
  }
  return response;
}

}  // namespace solvent
