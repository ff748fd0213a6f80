#include "trainer/service/evaluations.h"

#include <utility>
#include <vector>

#include "common/validation.h"
#include "trainer/evaluation/live/sample_checks.h"
#include "trainer/evaluation/live/staleness.h"
#include "trainer/evaluation/seen_samples.h"
#include "trainer/evaluation/task_distance.h"
#include "trainer/kinds/cost/settings.h"
#include "trainer/models/policies/description.h"
#include "trainer/models/stored_model.h"
#include "trainer/report/terminal_text.h"
#include "trainer/service/expectations.h"
#include "trainer/service/model_requests.h"

namespace solvent {
namespace {

// Leaves the samples that are new to the model in `data.test`, and returns the others.
std::vector<int> TakeSeenSamples(const v1::StoredModel& model, Dataset& data) {
  std::vector<int> seen;
  for (const int sample : std::exchange(data.test, {}))
    (HasSeen(model.provenance(), data, sample) ? seen : data.test).push_back(sample);
  return seen;
}

void NoteSeenSamples(const v1::StoredModel& model, size_t seen, size_t fresh, Diagnostics& notes) {
  if (model.provenance().sample_fingerprints().empty() &&
      model.provenance().spec().cost_prediction().has_table()) {
    notes.Note("seen-samples-unknown",
               "this model is too old to know which samples it was trained on; any of them in the "
               "table flatter its score");
  } else if (seen > 0) {
    notes.Note("seen-samples",
               absl::StrCat("the model was trained or validated on ", seen, " of the ",
                            seen + fresh, " samples, which flatter it and are scored apart",
                            fresh == 0 ? "; no new sample is left to judge it by" : ""));
  }
}

}  // namespace

absl::StatusOr<v1::EvaluateResponse> EvaluateModel(TrainerResources& resources, ModelCache& models,
                                                   const v1::EvaluateRequest& request,
                                                   Abandoned abandoned) {
  SOLVENT_ASSIGN_OR_RETURN(ModelAndSamples loaded,
                           LoadModelAndSamples(resources, models, request.model(),
                                               request.samples(), SampleUse::kScoring, abandoned));
  const v1::StoredModel& model = loaded.model->stored;
  const Device device = loaded.model->device;
  EvaluationSettings settings = EvaluationSettingsOf(model.provenance().spec());
  SOLVENT_RETURN_IF_ERROR(ApplyOverrides(request.solves(), settings.solves.optima));
  SOLVENT_RETURN_IF_ERROR(ApplyOverrides(request.solves(), settings.solves.decisions));
  const SharedTask& base = *loaded.problem.tasks->base();
  SOLVENT_RETURN_IF_ERROR(CheckOptionsSuit(base.milp(), settings.solves.decisions));
  SOLVENT_RETURN_IF_ERROR(resources.pool->AwaitWorker(base.oracle()));

  ProblemData& problem = loaded.problem;
  Dataset& data = problem.data;
  std::vector<int> seen = TakeSeenSamples(model, data);
  NoteChecks(CheckSamples(model, data, /*with_costs=*/true), data, /*refuses=*/false,
             problem.notes);
  NoteSeenSamples(model, seen.size(), data.test.size(), problem.notes);
  v1::EvaluateResponse response;
  problem.notes.AddTo(response);
  response.set_samples(static_cast<int>(data.test.size()));

  const StopOnHangUp stop(abandoned);
  PoolLane lane(*resources.pool, "an evaluation", stop.token());
  JobSolves solves(lane, {.stored = resources.stored_optima.get()});
  v1::JobResult& result = *response.mutable_result();
  if (!data.test.empty()) {
    SOLVENT_ASSIGN_OR_RETURN(Evaluation scored,
                             Evaluate(problem, settings, {{&model}}, device, solves));
    if (loaded.has_new_tasks && problem.carried.empty()) AddTaskDistances(problem, model, scored);
    result = std::move(scored.result);
    // Regrets on another program are no measure of the model.
    const bool is_own_task =
        request.samples().models().empty() || !problem.tasks->own_tasks().empty();
    JudgeStaleness(
        model, data, data.test,
        is_own_task ? RegretsBySample(scored.scores.front().by_sample) : std::vector<double>(),
        result);
    SOLVENT_RETURN_IF_ERROR(CompareExpectations(loaded, scored, settings.solves.decisions, lane,
                                                abandoned, *result.mutable_staleness()));
  }
  if (!seen.empty()) {
    data.test = std::move(seen);
    SOLVENT_ASSIGN_OR_RETURN(const Evaluation scored,
                             Evaluate(problem, settings, {{&model}}, device, solves));
    v1::TrainedOnScores& trained_on = *result.mutable_trained_on();
    trained_on.set_samples(static_cast<int>(data.test.size()));
    *trained_on.mutable_regrets() = scored.result.regrets();
    if (scored.result.baselines().has_forecast())
      *trained_on.mutable_forecast() = scored.result.baselines().forecast();
  }
  *result.mutable_solves() = solves.counts();
  result.set_uncertainty(DescribeUncertainty(model));
  result.set_weights_sha256(model.provenance().weights_sha256());
  result.set_device(DeviceName(device));
  response.set_text(DescribeEvaluation(result, response.samples()));
  return response;
}

}  // namespace solvent
