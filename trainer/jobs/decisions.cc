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
                                                workshop.device);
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

// Keeps the pool supplied with the samples' solves, and gives their decisions in order.
class Decider {
 public:
  Decider(const Fitted& fitted, DistanceByTask distances, const v1::SolveOptions& options,
          PoolLane& lane)
      : model_(*fitted.model),
        distances_(std::move(distances)),
        family_(fitted.inputs.family),
        data_(fitted.inputs.data),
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
    std::shared_ptr<Ticket> ticket;
  };

  absl::Status SubmitPart() {
    Part& part = parts_.emplace_back();
    for (; submitted_ < data_.test.size() && part.cases.size() < part_size_; ++submitted_) {
      const int sample = data_.test[submitted_];
      part.cases.push_back({sample, TaskToDecide(family_, sample)});
    }
    part.predictions = model_.network.Predict(model_.weights, data_, part.cases);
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
  const v1::SolveOptions& options_;
  PoolLane& lane_;
  const int part_size_;
  size_t submitted_ = 0;
  std::deque<Part> parts_;
  std::optional<int> previous_sample_;
};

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
  v1::SolveOptions options = fitted.model->stored.spec().cost_prediction().evaluation().decisions();
  SOLVENT_RETURN_IF_ERROR(Override(request.solves(), options));
  SOLVENT_RETURN_IF_ERROR(workshop.pool->AwaitWorker());

  v1::PredictResponse response;
  response.mutable_notes()->Assign(inputs.notes.begin(), inputs.notes.end());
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
  Workload workload(model.spec(), std::move(fitted.inputs));
  v1::EvaluationSpec& evaluation = *workload.spec.mutable_cost_prediction()->mutable_evaluation();
  evaluation.clear_larger_knapsack();
  SOLVENT_RETURN_IF_ERROR(Override(request.solves(), *evaluation.mutable_solves()));
  SOLVENT_RETURN_IF_ERROR(Override(request.solves(), *evaluation.mutable_decisions()));
  SOLVENT_RETURN_IF_ERROR(workshop.pool->AwaitWorker());

  const StopOnHangUp stop(abandoned);
  PoolLane lane(*workshop.pool, "an evaluation", stop.token());
  JobSolves solves(lane);
  JobObserver silent;
  const JobContext context{.observer = silent,
                           .device = workshop.device,
                           .stop = stop.token(),
                           .stored_optima = workshop.stored_optima.get()};
  v1::EvaluateResponse response;
  SOLVENT_ASSIGN_OR_RETURN(Evaluation scored, EvaluateAll(workload, {{&model}}, solves, context));
  if (HasNewTasks(request.samples(), workload.family)) AddTaskDistances(workload, model, scored);
  v1::JobResult& result = *response.mutable_result() = scored.result;
  *result.mutable_solves() = solves.counts();
  result.set_weights_sha256(WeightsSha256(model));
  result.set_device(DeviceName(workshop.device));
  response.set_samples(static_cast<int>(workload.data.test.size()));
  response.mutable_notes()->Assign(workload.inputs->notes.begin(), workload.inputs->notes.end());
  return response;
}

}  // namespace solvent
