#include "trainer/jobs/decisions.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <optional>
#include <ranges>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "common/cost_map.h"
#include "common/validation.h"
#include "trainer/training/evaluation.h"
#include "trainer/training/familiarity.h"
#include "trainer/training/seen_samples.h"

namespace solvent {
namespace {

// Well under the 4 MiB that gRPC's clients accept by default.
constexpr size_t kMessageBytes = 1 << 20;
// Samples go to the pool in parts of about this many values, or this many samples.
constexpr int kValuesInPart = 1 << 20;
constexpr int kSamplesInPart = 256;

absl::Status Override(const v1::SolveOverrides& overrides, v1::SolveOptions& options) {
  if (overrides.engine() != v1::ENGINE_UNSPECIFIED) options.set_engine(overrides.engine());
  if (overrides.has_relative_gap()) options.set_relative_gap(overrides.relative_gap());
  if (overrides.has_absolute_gap()) options.set_absolute_gap(overrides.absolute_gap());
  if (overrides.has_node_limit()) options.set_node_limit(overrides.node_limit());
  if (overrides.has_time_limit_seconds())
    options.set_time_limit_seconds(overrides.time_limit_seconds());
  return ValidateSolveOptions(options);
}

// New samples, and a model for their costs.
struct Fitted {
  ModelCache::Model model;
  Inputs inputs;
};

absl::StatusOr<Fitted> Load(const Workshop& workshop, ModelCache& models,
                            const v1::ModelSource& source, const v1::NewSamples& samples,
                            bool with_costs) {
  if (!samples.has_table()) return BadInput("samples.table is missing");
  SOLVENT_ASSIGN_OR_RETURN(ModelCache::Model model, models.Get(source));
  SOLVENT_ASSIGN_OR_RETURN(Inputs inputs,
                           LoadNewSamples(model->stored, samples, with_costs, workshop.uploads,
                                          workshop.options.limits));
  if (!std::ranges::equal(inputs.data.cost_names, model->stored.cost_names())) {
    model = std::make_shared<const LoadedModel>(WithCosts(model->stored, inputs.data.cost_names),
                                                model->device);
  }
  return Fitted{std::move(model), std::move(inputs)};
}

using DistanceByTask = absl::flat_hash_map<const SharedTask*, std::optional<v1::TaskDistance>>;

bool HasNewTasks(const v1::NewSamples& samples, const TaskFamily& family) {
  return !samples.models().empty() || !family.own.empty();
}

const TaskPtr& TaskToDecide(const TaskFamily& family, int sample) {
  return family.own.empty() ? family.base() : family.own[sample];
}

DistanceByTask MeasureTasks(const Fitted& fitted, v1::PredictResponse& response) {
  const Inputs& inputs = fitted.inputs;
  Familiarity familiarity(fitted.model->stored);
  DistanceByTask distances;
  for (const int sample : inputs.data.test) {
    const TaskPtr& task = TaskToDecide(inputs.family, sample);
    if (distances.contains(task.get())) continue;
    distances[task.get()] =
        familiarity.Measure(task->task(), inputs.family.own.empty() ? inputs.family.listed[0].name
                                                                    : inputs.data.Describe(sample));
  }
  for (const std::string& note : familiarity.Notes()) response.add_notes(note);
  return distances;
}

// The samples with a feature outside its training range.
struct Outliers {
  int count = 0;
  int far_count = 0;
  // Describes the first far one or, if there is none, the first.
  std::string example;
};

Outliers FindOutliers(const v1::StoredModel& model, const Dataset& data) {
  const RangeCheck ranges(model, data);
  Outliers outliers;
  for (const int sample : data.test) {
    const std::optional<Extrapolation> found = ranges.Check(sample);
    if (!found) continue;
    const bool is_first = ++outliers.count == 1;
    const bool is_first_far = found->far && ++outliers.far_count == 1;
    if (is_first || is_first_far)
      outliers.example = absl::StrCat(data.Describe(sample), ": ", found->description);
  }
  return outliers;
}

std::string OutlierNote(const Outliers& outliers, size_t samples) {
  return absl::StrCat("a feature is outside its training range in ", outliers.count, " of ",
                      samples, " samples, such as ", outliers.example);
}

// Keeps the pool supplied with the samples' solves, and gives their decisions in order.
class Decider {
 public:
  Decider(const Fitted& fitted, DistanceByTask distances, const v1::SolveOptions& options,
          PoolLane& lane)
      : model_(*fitted.model),
        distances_(std::move(distances)),
        family_(fitted.inputs.family),
        data_(fitted.inputs.data),
        ranges_(model_.stored, data_),
        options_(options),
        lane_(lane),
        part_size_(
            std::clamp(kValuesInPart / (VariableCount(family_.base()->milp()) + data_.cost_count()),
                       1, kSamplesInPart)) {}

  bool done() const { return submitted_ == data_.test.size() && parts_.empty(); }

  absl::StatusOr<std::vector<v1::Decision>> NextPart(Abandoned abandoned) {
    const size_t parts_in_flight = 2 + 4 * lane_.pool_threads() / part_size_;
    while (submitted_ < data_.test.size() && parts_.size() < parts_in_flight)
      SOLVENT_RETURN_IF_ERROR(SubmitPart());
    const Part part = std::move(parts_.front());
    parts_.pop_front();
    SOLVENT_RETURN_IF_ERROR(AwaitAnswers(lane_, *part.ticket, abandoned));
    std::vector<v1::Decision> decisions;
    for (int i = 0; i < part.cases.size(); ++i) {
      v1::Decision& decision = decisions.emplace_back();
      *decision.mutable_result() = std::move(*part.ticket->entries[i].result.mutable_results(0));
      AddCosts(part.cases[i], part.predictions[i], decision);
      if (model_.regression != nullptr) AddExpectation(part.cases[i], part.forecasts[i], decision);
      if (const auto outside = ranges_.Check(part.cases[i].sample))
        decision.add_notes(outside->description);
      AddNames(part.cases[i].sample, decision);
      if (const auto found = distances_.find(part.cases[i].task.get());
          found != distances_.end() && found->second)
        *decision.mutable_task_distance() = *found->second;
    }
    return decisions;
  }

 private:
  struct Part {
    std::vector<Case> cases;
    Predictions predictions;
    // Those of the model's regression, if it has one.
    Predictions forecasts;
    std::shared_ptr<Ticket> ticket;
  };

  absl::Status SubmitPart() {
    Part& part = parts_.emplace_back();
    for (; submitted_ < data_.test.size() && part.cases.size() < part_size_; ++submitted_) {
      const int sample = data_.test[submitted_];
      part.cases.push_back({sample, TaskToDecide(family_, sample)});
    }
    part.predictions = model_.network.Predict(model_.weights, data_, part.cases);
    if (const auto& regression = model_.regression)
      part.forecasts = regression->network.Predict(regression->weights, data_, part.cases);
    std::vector<WorkItem> items;
    for (int i = 0; i < part.cases.size(); ++i) {
      const auto& [sample, task] = part.cases[i];
      if (!std::ranges::all_of(part.predictions[i], [](double c) { return std::isfinite(c); })) {
        return BadInput(data_.Describe(sample),
                        ": the predicted costs overflow; a feature is far from those in training");
      }
      AddObjective(DecisionObjectiveFor(task->task(), part.predictions[i]), {},
                   items.emplace_back(task, options_));
    }
    part.ticket = lane_.Submit(std::move(items), Urgency::kNow);
    return absl::OkStatus();
  }

  void AddCosts(const Case& one, Doubles predicted, v1::Decision& decision) const {
    const v1::CostMap& map = one.task->task().cost_map();
    const double floor = map.has_floor() ? map.floor() : -kInfinity;
    for (int k = 0; k < predicted.size(); ++k) {
      if (data_.Has(one.sample, k)) decision.add_costs(std::max(predicted[k], floor));
    }
  }

  static void AddExpectation(const Case& one, Doubles forecast, v1::Decision& decision) {
    const Doubles values = View(decision.result().values());
    if (values.empty()) return;
    const double expected = Dot(DecisionObjectiveFor(one.task->task(), forecast), values) +
                            one.task->milp().objective_constant();
    if (std::isfinite(expected)) decision.set_expected_objective(expected);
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
    const TaskPtr& source = family_.SourceOf(sample).task;
    if (previous && source == family_.SourceOf(*previous).task) return;
    for (int j = 0; j < VariableCount(source->milp()); ++j)
      decision.add_variable_names(VariableName(source->milp(), j));
  }

  const LoadedModel& model_;
  const DistanceByTask distances_;
  const TaskFamily& family_;
  const Dataset& data_;
  const RangeCheck ranges_;
  const v1::SolveOptions& options_;
  PoolLane& lane_;
  const int part_size_;
  size_t submitted_ = 0;
  std::deque<Part> parts_;
  std::optional<int> previous_sample_;
};

// Leaves the samples that are new to the model in `data.test`, and returns the others.
std::vector<int> TakeSeenSamples(const v1::StoredModel& model, Dataset& data) {
  std::vector<int> seen;
  for (const int sample : std::exchange(data.test, {}))
    (HasSeen(model, data, sample) ? seen : data.test).push_back(sample);
  return seen;
}

std::optional<std::string> SeenSamplesNote(const v1::StoredModel& model, size_t seen,
                                           size_t fresh) {
  if (model.sample_fingerprints().empty() && model.spec().cost_prediction().has_table()) {
    return "this model is too old to know which samples it was trained on; any of them in the "
           "table flatter its score";
  }
  if (seen == 0) return std::nullopt;
  return absl::StrCat("the model was trained or validated on ", seen, " of the ", seen + fresh,
                      " samples, which flatter it and are scored apart",
                      fresh == 0 ? "; no new sample is left to judge it by" : "");
}

}  // namespace

absl::StatusOr<v1::PredictResponse> Decide(Workshop& workshop, ModelCache& models,
                                           const v1::PredictRequest& request,
                                           absl::FunctionRef<bool(const v1::PredictResponse&)> send,
                                           Abandoned abandoned) {
  SOLVENT_ASSIGN_OR_RETURN(const Fitted fitted, Load(workshop, models, request.model(),
                                                     request.samples(), /*with_costs=*/false));
  const Inputs& inputs = fitted.inputs;
  if (request.samples().models_size() > 1 && inputs.family.own.empty()) {
    return BadInput("there are ", request.samples().models_size(), " model files, and ",
                    inputs.data.file_name, " has no column `model` to name each sample's");
  }
  const Outliers outliers = FindOutliers(fitted.model->stored, inputs.data);
  if (outliers.far_count > 0 && !request.allow_extrapolation()) {
    return BadInput(outliers.example, ". Is it in another unit? This concerns ", outliers.far_count,
                    " of ", inputs.data.test.size(),
                    " samples; --allow-extrapolation decides them all the same");
  }
  v1::SolveOptions options = fitted.model->stored.spec().cost_prediction().evaluation().decisions();
  SOLVENT_RETURN_IF_ERROR(Override(request.solves(), options));
  SOLVENT_RETURN_IF_ERROR(workshop.pool->AwaitWorker());

  v1::PredictResponse response;
  response.mutable_notes()->Assign(inputs.notes.begin(), inputs.notes.end());
  if (outliers.count > 0) response.add_notes(OutlierNote(outliers, inputs.data.test.size()));
  response.mutable_id_columns()->Assign(inputs.data.id_names.begin(), inputs.data.id_names.end());
  DistanceByTask distances;
  if (HasNewTasks(request.samples(), inputs.family)) distances = MeasureTasks(fitted, response);
  PoolLane lane(*workshop.pool, "a prediction", {});
  size_t bytes = 0;
  for (Decider decider(fitted, std::move(distances), options, lane); !decider.done();) {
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

absl::StatusOr<v1::EvaluateResponse> Score(Workshop& workshop, ModelCache& models,
                                           const v1::EvaluateRequest& request,
                                           Abandoned abandoned) {
  SOLVENT_ASSIGN_OR_RETURN(Fitted fitted, Load(workshop, models, request.model(), request.samples(),
                                               /*with_costs=*/true));
  const v1::StoredModel& model = fitted.model->stored;
  v1::JobSpec spec = model.spec();
  v1::EvaluationSpec& evaluation = *spec.mutable_cost_prediction()->mutable_evaluation();
  evaluation.clear_larger_knapsack();
  SOLVENT_RETURN_IF_ERROR(Override(request.solves(), *evaluation.mutable_solves()));
  SOLVENT_RETURN_IF_ERROR(Override(request.solves(), *evaluation.mutable_decisions()));
  SOLVENT_RETURN_IF_ERROR(workshop.pool->AwaitWorker());

  const StopOnHangUp stop(abandoned);
  PoolLane lane(*workshop.pool, "an evaluation", stop.token());
  JobSolves solves(lane);
  JobObserver silent;
  const JobContext context{.observer = silent,
                           .device = fitted.model->device,
                           .stop = stop.token(),
                           .stored_optima = workshop.stored_optima.get()};
  v1::EvaluateResponse response;
  Inputs& inputs = fitted.inputs;
  response.mutable_notes()->Assign(inputs.notes.begin(), inputs.notes.end());
  std::vector<int> seen = TakeSeenSamples(model, inputs.data);
  const size_t fresh = inputs.data.test.size();
  response.set_samples(static_cast<int>(fresh));
  if (const Outliers outliers = FindOutliers(model, inputs.data); outliers.count > 0)
    response.add_notes(OutlierNote(outliers, fresh));
  if (const auto note = SeenSamplesNote(model, seen.size(), fresh)) response.add_notes(*note);

  v1::JobResult& result = *response.mutable_result();
  if (!seen.empty()) {
    v1::TrainedOnScores& trained_on = *result.mutable_trained_on();
    trained_on.set_samples(static_cast<int>(seen.size()));
    Inputs known = inputs;
    known.data.test = std::move(seen);
    SOLVENT_ASSIGN_OR_RETURN(const v1::JobResult scored,
                             Evaluate(Workload(spec, std::move(known)), model, solves, context));
    *trained_on.mutable_regrets() = scored.regrets();
    if (scored.baselines().has_forecast())
      *trained_on.mutable_forecast() = scored.baselines().forecast();
  }
  if (fresh > 0) {
    const Workload workload(spec, std::move(inputs));
    SOLVENT_ASSIGN_OR_RETURN(Evaluation scored, EvaluateAll(workload, {{&model}}, solves, context));
    if (HasNewTasks(request.samples(), workload.family)) AddTaskDistances(workload, model, scored);
    result.MergeFrom(scored.result);
  }
  *result.mutable_solves() = solves.counts();
  result.set_weights_sha256(WeightsSha256(model));
  result.set_device(DeviceName(context.device));
  return response;
}

}  // namespace solvent
