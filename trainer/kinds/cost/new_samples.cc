#include "trainer/kinds/cost/new_samples.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "trainer/kinds/cost/aims.h"
#include "trainer/kinds/cost/loading_stages.h"
#include "trainer/kinds/cost/stored_inputs.h"
#include "trainer/kinds/cost/task_fit.h"
#include "trainer/models/checks.h"
#include "trainer/models/forecasters/forecaster.h"
#include "trainer/samples/carried_state.h"
#include "trainer/samples/forecast_gaps.h"
#include "trainer/samples/sense.h"
#include "trainer/samples/task_columns.h"
#include "trainer/samples/time/cost_history.h"
#include "trainer/samples/uncertainty.h"
#include "trainer/samples/unpredicted_entries.h"

namespace solvent {
namespace {

// Returns the programs that the request gives or else the model's base task, with their pricing.
absl::StatusOr<PricedPrograms> ProgramsToDecide(const v1::StoredModel& model,
                                                const v1::NewSamples& request,
                                                const Pricing& stored, const FileReader& files,
                                                const ResourceLimits& limits) {
  SOLVENT_ASSIGN_OR_RETURN(PricedPrograms priced,
                           request.models().empty()
                               ? StoredProgram(model.inputs(), stored, request.has_cost_map())
                               : ReadPrograms(request.models(), stored, files, limits));
  // How the model was trained plays no part now, but how it decides does.
  v1::CostPrediction deciding = model.provenance().spec().cost_prediction();
  deciding.clear_training();
  deciding.clear_evaluation();
  SOLVENT_RETURN_IF_ERROR(CheckSuitsOracle(deciding, priced.programs));
  Pricing& pricing = priced.pricing;
  if (request.has_cost_map()) {
    SOLVENT_ASSIGN_OR_RETURN(pricing,
                             WithCostMap(std::move(pricing), request.cost_map(), files, limits));
  }
  SOLVENT_RETURN_IF_ERROR(AdmitNewCosts(model, pricing));
  return priced;
}

absl::StatusOr<CostHistory> HistoryFor(const v1::FileSource& source, TableRequest request,
                                       const Pricing& pricing, const FileReader& files,
                                       const ResourceLimits& limits) {
  if (request.options.lags().empty())
    return BadInput("`history` is for a model that was trained with `lags`, and this one was not");
  request.possible_costs = pricing.costs;
  request.has_cost_map = pricing.has_cost_map;
  request.max_values = limits.max_data_values;
  SOLVENT_ASSIGN_OR_RETURN(TableFile file, files.ReadTable(source));
  return ReadCostHistory(source.name(), std::move(file), request);
}

// Fills the blanks in the user's forecast from a forecaster of the model's, and leaves its other
// numbers as they are.
void StandInForBlanks(const v1::StoredModel& model, TableSamples& samples) {
  Dataset& data = samples.data;
  const std::vector<int> gaps = SamplesWithForecastGaps(data);
  if (gaps.empty()) return;
  const bool builds_on_it = UsesForecast(model.forecast());
  const auto is_given = [](double value) { return std::abs(value) > 0; };
  if (std::ranges::none_of(data.forecasts, is_given) || !(builds_on_it || model.has_baselines())) {
    data.forecasts.clear();
    return;
  }
  const Predictions own =
      PredictGiven(builds_on_it ? model.forecast().stand_in() : model.baselines().ridge(), data,
                   WithoutTasks(gaps), {});
  for (size_t i = 0; i < gaps.size(); ++i) {
    for (size_t cost = 0; cost < own.width; ++cost) {
      double& value = data.forecasts[gaps[i] * own.width + cost];
      if (std::isnan(value)) value = own[i][cost];
    }
  }
  samples.notes.Warn("forecast-gaps", DescribeForecastGaps(data, gaps) +
                                          ". A forecast of the model's own stands in there");
}

// A placeholder in the stored model file is never today's state.
absl::Status CheckStateIsGiven(const v1::StoredModel& model, const v1::Milp& milp,
                               TableSamples& samples) {
  if (!model.has_carrying()) return absl::OkStatus();
  SOLVENT_ASSIGN_OR_RETURN(
      const std::vector<CarriedAmount> carried,
      FindCarried(milp, model.provenance().spec().cost_prediction().models().carry()));
  return CheckStateColumns(carried, milp, samples);
}

absl::Status FollowCarriedState(const v1::StoredModel& model, SampleUse use, ProblemData& problem) {
  SOLVENT_RETURN_IF_ERROR(
      FindCarriedState(model.provenance().spec().cost_prediction().models(), problem));
  if (!std::ranges::equal(
          problem.carried, model.carrying().variables(), {},
          [](const CarriedAmount& one) { return FoldName(one.variable_name); }, FoldName)) {
    const auto& known = model.carrying().variables();
    return BadInput("the model file carries other variables than the model learned the value of (",
                    ListSome(std::vector(known.begin(), known.end())), "); train again with it");
  }
  if (problem.carried.empty() || use != SampleUse::kScoring) return absl::OkStatus();
  return CheckSamplesFollow(problem.data);
}

}  // namespace

absl::StatusOr<ProblemData> LoadNewSamples(const v1::StoredModel& model,
                                           const v1::NewSamples& request, SampleUse use,
                                           const FileReader& files, const ResourceLimits& limits) {
  if (!request.has_table()) return BadInput("there are no samples: give `table`");
  SOLVENT_ASSIGN_OR_RETURN(const ModelInputs stored, InputsOf(model));
  SOLVENT_ASSIGN_OR_RETURN(PricedPrograms priced,
                           ProgramsToDecide(model, request, stored.pricing, files, limits));

  TableRequest table = stored.Request();
  AdmitNewSeries(model.inputs(), table);
  table.options.set_skip_incomplete(request.skip_incomplete());
  table.use =
      use == SampleUse::kScoring ? TableRequest::Use::kScoring : TableRequest::Use::kDeciding;
  const bool uses_forecast = UsesForecast(model.forecast());
  table.wants_forecasts = uses_forecast || use == SampleUse::kExplaining;
  CostHistory history;
  if (request.has_history()) {
    SOLVENT_ASSIGN_OR_RETURN(history,
                             HistoryFor(request.history(), table, priced.pricing, files, limits));
    table.history = &history;
  }
  SOLVENT_ASSIGN_OR_RETURN(TableSamples samples,
                           ReadSamples(request.table(), std::move(table), priced, files, limits));
  SOLVENT_RETURN_IF_ERROR(Within(request.table().name(), CheckTableShape(model, samples.data)));
  samples.notes.Append(history.warnings);
  StandInForBlanks(model, samples);
  if (uses_forecast && samples.data.forecasts.empty()) {
    // Margins that suit the user's forecast would be too narrow for any other.
    if (!model.inputs().schema().uncertain_entries().empty()) {
      const auto& bindings = stored.columns.options().bindings();
      return BadInput(request.table().name(), " does not give your forecast in full, which the ",
                      "model builds on; add its columns, such as forecast:",
                      bindings.empty() ? model.inputs().cost_names(0) : bindings[0].column());
    }
    samples.notes.Warn("no-forecast", absl::StrCat("the model builds on your forecast, which ",
                                                   request.table().name(),
                                                   " does not give in full. One of its own stands "
                                                   "in, so it may decide worse than in its test"));
  }

  const v1::KnownCosts known_costs = request.known_costs() == v1::KNOWN_COSTS_UNSPECIFIED
                                         ? KnownCostsOf(model)
                                         : request.known_costs();
  const bool has_files = !request.models().empty();
  if (has_files) {
    SOLVENT_RETURN_IF_ERROR(FollowTrainedSense({request.sense(), known_costs},
                                               model.inputs().schema(), priced.pricing,
                                               priced.programs, samples.notes));
  } else if (request.sense() != v1::SENSE_UNSPECIFIED) {
    return BadInput("`sense` is for the files of `models`, and none is given");
  }
  if (const std::optional<Remark> refusal =
          RefuseUnpredictedEntries(model.inputs(), priced.programs, samples);
      refusal && use == SampleUse::kScoring)
    return BadInput(samples.data.Describe(refusal->sample), ": ", refusal->text);
  if (use != SampleUse::kScoring)
    *samples.data.schema.mutable_full_task_columns() = model.inputs().schema().full_task_columns();
  SOLVENT_ASSIGN_OR_RETURN(
      UserTasks tasks, MakeTasks(priced, known_costs, /*say_unpriced=*/has_files, limits, samples));
  if (!has_files && use != SampleUse::kScoring) {
    SOLVENT_RETURN_IF_ERROR(
        Within(request.table().name(),
               CheckStateIsGiven(model, tasks.listed.front().task->milp(), samples)));
  }
  if (!has_files) {
    SOLVENT_RETURN_IF_ERROR(Within(
        request.table().name(),
        CheckTaskColumns(model.inputs().schema(), tasks.listed.front().task->milp(), samples)));
  }
  samples.notes.Append(priced.notes);
  ProblemData problem{tasks.own.tasks.empty()
                          ? ListedTasks(std::move(tasks.listed))
                          : OwnTasks(std::move(tasks.listed), std::move(tasks.own)),
                      std::move(samples.data), std::move(samples.notes)};
  SOLVENT_ASSIGN_OR_RETURN(problem.aims, AimsOf(model.provenance().spec().cost_prediction()));
  const auto& recourse = model.provenance().spec().cost_prediction().models().recourse();
  SOLVENT_RETURN_IF_ERROR(
      FindUncertainty({recourse.begin(), recourse.end()}, /*is_new=*/false, problem));
  SOLVENT_RETURN_IF_ERROR(CheckTailIsLinear(problem));
  SOLVENT_RETURN_IF_ERROR(FollowCarriedState(model, use, problem));
  return problem;
}

}  // namespace solvent
