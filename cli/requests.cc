#include "cli/requests.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "cli/folders.h"
#include "cli/graph_paths.h"
#include "cli/message_file.h"
#include "common/files.h"
#include "common/status_macros.h"
#include "trainer/jobs/state_folder.h"

namespace solvent {
namespace {

// All but --relax, which is not for evaluation.
template <typename Options>
void Apply(const SolveFlags& flags, Options& options) {
  if (!flags.engine.empty()) options.set_engine(EnumOf<v1::Engine>("ENGINE_", flags.engine));
  if (flags.relative_gap) options.set_relative_gap(*flags.relative_gap);
  if (flags.absolute_gap) options.set_absolute_gap(*flags.absolute_gap);
  if (flags.node_limit) options.set_node_limit(*flags.node_limit);
  if (flags.time_limit) options.set_time_limit_seconds(*flags.time_limit);
}

void Apply(const TrainFlags& flags, v1::TrainingSpec& training) {
  if (flags.average) training.set_average(*flags.average);
  if (flags.epochs) training.set_epochs(*flags.epochs);
  if (flags.batch_size) training.set_batch_size(*flags.batch_size);
  if (flags.staleness) training.set_staleness(*flags.staleness);
  if (flags.expected_workers) training.set_expected_workers(*flags.expected_workers);
  if (flags.solve_ratio) training.set_solve_ratio(*flags.solve_ratio);
  if (flags.max_seconds) training.set_max_seconds(*flags.max_seconds);
  if (flags.solves.relax) training.mutable_solves()->set_relax(*flags.solves.relax);
  Apply(flags.solves, *training.mutable_solves());
}

absl::Status AddBinding(std::string_view text, v1::TableOptions& table) {
  const size_t equals = text.find('=');
  if (equals == std::string_view::npos) {
    return BadInput("--bind '", text, "' has no '='; write it as COLUMN=TEMPLATE, such as ",
                    "'demand=rhs:demand_{store}'");
  }
  v1::Binding& binding = *table.add_bindings();
  binding.set_column(absl::StripAsciiWhitespace(text.substr(0, equals)));
  binding.set_name_template(text.substr(equals + 1));
  return absl::OkStatus();
}

absl::Status AddCarry(std::span<const std::string> texts, v1::CostPrediction& job) {
  if (texts.empty()) return absl::OkStatus();
  if (!job.has_models()) return BadInput("--carry needs a model file");
  job.mutable_models()->clear_carry();
  for (const std::string_view text : texts) {
    const size_t equals = text.find('=');
    if (equals == std::string_view::npos) {
      return BadInput("--carry '", text, "' has no '='; write it as VARIABLE=ENTRY, such as ",
                      "'left_*=rhs:stock_*'");
    }
    v1::Carry& carry = *job.mutable_models()->add_carry();
    carry.set_variable(absl::StripAsciiWhitespace(text.substr(0, equals)));
    carry.set_entry(absl::StripAsciiWhitespace(text.substr(equals + 1)));
  }
  return absl::OkStatus();
}

absl::Status AddRisk(const TrainFlags& flags, v1::CostPrediction& job) {
  if (flags.cvar) job.mutable_risk()->set_cvar(*flags.cvar);
  if (flags.cvar_weight) job.mutable_risk()->set_cvar_weight(*flags.cvar_weight);
  if (!flags.service.empty()) job.mutable_risk()->clear_service();
  for (const std::string_view text : flags.service) {
    const size_t equals = text.rfind('=');
    double level = 0;
    if (equals == std::string_view::npos || !absl::SimpleAtod(text.substr(equals + 1), &level))
      return BadInput("--service is '", text, "'; write it as NAME=LEVEL, such as 'short_*=0.95'");
    v1::ServiceLevel& service = *job.mutable_risk()->add_service();
    service.set_variables(absl::StripAsciiWhitespace(text.substr(0, equals)));
    service.set_level(level);
  }
  return absl::OkStatus();
}

absl::Status AddDelay(std::string_view text, v1::TableOptions& table) {
  const size_t equals = text.rfind('=');
  int delay = 0;
  if (!absl::SimpleAtoi(equals == std::string_view::npos ? text : text.substr(equals + 1), &delay))
    return BadInput("--cost-delay is '", text, "'; it needs a whole number, as in 2 or demand=2");
  if (equals == std::string_view::npos) {
    table.set_cost_delay(delay);
    return absl::OkStatus();
  }
  v1::ColumnDelay& own = *table.add_column_delays();
  own.set_column(absl::StripAsciiWhitespace(text.substr(0, equals)));
  own.set_delay(delay);
  return absl::OkStatus();
}

absl::Status Apply(const TrainFlags& flags, v1::TableOptions& table) {
  if (!flags.bindings.empty()) table.clear_bindings();
  for (const std::string& text : flags.bindings) SOLVENT_RETURN_IF_ERROR(AddBinding(text, table));
  for (const std::string& text : flags.cost_delays) SOLVENT_RETURN_IF_ERROR(AddDelay(text, table));
  if (!flags.every.empty()) table.set_every(flags.every);
  if (!flags.clock_column.empty()) table.set_clock_column(flags.clock_column);
  if (!flags.time_zone.empty()) table.set_time_zone(flags.time_zone);
  table.mutable_series_columns()->Add(flags.series_columns.begin(), flags.series_columns.end());
  table.mutable_id_columns()->Add(flags.id_columns.begin(), flags.id_columns.end());
  table.mutable_categorical_columns()->Add(flags.categorical_columns.begin(),
                                           flags.categorical_columns.end());
  if (!flags.time_column.empty()) table.set_time_column(flags.time_column);
  if (flags.time_gap) table.set_time_gap(*flags.time_gap);
  if (flags.no_test) table.set_no_test(true);
  if (!flags.lags.empty()) table.mutable_lags()->Assign(flags.lags.begin(), flags.lags.end());
  table.mutable_uncertain_columns()->Add(flags.uncertain_columns.begin(),
                                         flags.uncertain_columns.end());
  table.mutable_trusted_columns()->Add(flags.trusted_columns.begin(), flags.trusted_columns.end());
  if (!flags.date_order.empty()) {
    table.set_date_order(flags.date_order == "day-first" ? v1::DATE_ORDER_DAY_FIRST
                                                         : v1::DATE_ORDER_MONTH_FIRST);
  }
  table.mutable_feature_columns()->Add(flags.feature_columns.begin(), flags.feature_columns.end());
  if (flags.reading.skip_incomplete) table.set_skip_incomplete(true);
  if (flags.decisions) table.set_holds_decisions(true);
  return absl::OkStatus();
}

v1::Sense SenseOf(const ReadingFlags& flags) {
  if (flags.sense.empty()) return v1::SENSE_UNSPECIFIED;
  return flags.sense.starts_with("max") ? v1::SENSE_MAXIMIZE : v1::SENSE_MINIMIZE;
}

// For the data and for the cost map.
void ApplyToText(const ReadingFlags& flags, v1::FileSource& table) {
  if (!flags.encoding.empty()) table.set_encoding(flags.encoding);
  if (!flags.decimal_mark.empty())
    table.set_decimal_mark(EnumOf<v1::DecimalMark>("DECIMAL_MARK_", flags.decimal_mark));
}

absl::Status Apply(const ReadingFlags& flags, v1::CostPrediction& job) {
  if (job.has_table()) {
    ApplyToText(flags, *job.mutable_table());
    if (!flags.sheet.empty()) job.mutable_table()->set_sheet(flags.sheet);
  }
  if (!job.has_models())
    return flags.sense.empty() ? absl::OkStatus() : BadInput("--sense needs model files");
  v1::ModelFiles& models = *job.mutable_models();
  if (models.has_cost_map()) ApplyToText(flags, *models.mutable_cost_map());
  if (!flags.sense.empty()) models.set_sense(SenseOf(flags));
  return ExpandModelFolders(*models.mutable_files());
}

bool HasCostFlags(const TrainFlags& flags) {
  v1::TableOptions table;
  if (!Apply(flags, table).ok()) return true;
  const ReadingFlags& reading = flags.reading;
  return !(reading.sense + reading.encoding + reading.sheet + reading.decimal_mark).empty() ||
         table.ByteSizeLong() > 0 || flags.staleness || flags.expected_workers ||
         flags.solve_ratio || flags.solves.relax || flags.average || !flags.recourse.empty() ||
         !flags.carry.empty() || flags.cvar || flags.cvar_weight || !flags.service.empty() ||
         !flags.known_costs.empty() ||
         !(flags.cost_map + flags.initial_model + flags.method + flags.loss + flags.recipe).empty();
}

std::string ModelPath(const std::string& folder_or_file) {
  std::error_code ignored;
  return std::filesystem::is_directory(folder_or_file, ignored)
             ? (Path(folder_or_file) / kModelFileName).string()
             : folder_or_file;
}

void SetPath(const std::string& path, v1::FileSource& file) {
  file.Clear();
  file.set_name(path);
  file.set_path(path);
}

}  // namespace

absl::StatusOr<v1::JobSpec> SpecFromFlags(const TrainFlags& flags) {
  if (flags.job_file.empty() && flags.models.empty())
    return BadInput("give a job file, or --model and --data");
  v1::JobSpec spec;
  if (!flags.job_file.empty()) SOLVENT_RETURN_IF_ERROR(ReadMessage(flags.job_file, spec));
  ResolvePaths(flags.job_file, spec);

  if (!flags.name.empty()) spec.set_name(flags.name);
  if (flags.seed) spec.set_seed(*flags.seed);
  if (spec.has_value_prediction() || spec.has_set_prediction()) {
    if (flags.backtest)
      return BadInput(flags.job_file,
                      " is a job on values or sets, which has no history to backtest on");
    if (HasCostFlags(flags))
      return BadInput(
          flags.job_file,
          " is a job on values or sets, which takes no flag about costs, tables or losses");
    Apply(flags.solves, spec.has_set_prediction()
                            ? *spec.mutable_set_prediction()->mutable_solves()
                            : *spec.mutable_value_prediction()->mutable_solves());
    SOLVENT_RETURN_IF_ERROR(ApplyToGraphJob(flags, spec));
    return spec;
  }
  v1::CostPrediction& job = *spec.mutable_cost_prediction();
  if (!flags.models.empty()) job.mutable_models()->clear_files();
  for (const std::string& model : flags.models) SetPath(model, *job.mutable_models()->add_files());
  if (!flags.data.empty()) SetPath(flags.data, *job.mutable_table());
  if (!flags.cost_map.empty()) {
    if (!job.has_models()) return BadInput("--cost-map needs model files");
    SetPath(flags.cost_map, *job.mutable_models()->mutable_cost_map());
  }
  if (!flags.known_costs.empty()) {
    if (!job.has_models()) return BadInput("--known-costs needs model files");
    job.mutable_models()->set_known_costs(
        EnumOf<v1::KnownCosts>("KNOWN_COSTS_", flags.known_costs));
  }
  if (!flags.recourse.empty()) {
    if (!job.has_models()) return BadInput("--recourse needs model files");
    job.mutable_models()->mutable_recourse()->Add(flags.recourse.begin(), flags.recourse.end());
  }
  SOLVENT_RETURN_IF_ERROR(AddCarry(flags.carry, job));
  SOLVENT_RETURN_IF_ERROR(AddRisk(flags, job));
  if (!flags.initial_model.empty())
    SetPath(ModelPath(flags.initial_model), *job.mutable_initial_model());
  SOLVENT_RETURN_IF_ERROR(Apply(flags, *job.mutable_table_options()));
  if (flags.backtest) {
    v1::Backtest& backtest = *job.mutable_backtest();
    if (flags.folds) backtest.set_folds(*flags.folds);
    if (flags.period) backtest.set_period(*flags.period);
  }
  SOLVENT_RETURN_IF_ERROR(Apply(flags.reading, job));
  if (!flags.method.empty()) job.set_method(EnumOf<v1::Method>("METHOD_", flags.method));
  if (!flags.recipe.empty()) job.set_recipe(EnumOf<v1::Recipe>("RECIPE_", flags.recipe));
  if (!flags.loss.empty()) job.set_loss(flags.loss);
  Apply(flags, *job.mutable_training());
  v1::EvaluationSpec& evaluation = *job.mutable_evaluation();
  Apply(flags.solves, *evaluation.mutable_solves());
  if (evaluation.has_decisions()) Apply(flags.solves, *evaluation.mutable_decisions());
  return spec;
}

absl::StatusOr<v1::SolveRequest> SolveRequestFromFlags(const std::string& file,
                                                       const SolveFlags& flags) {
  v1::SolveRequest request;
  if (absl::EndsWithIgnoreCase(file, ".txtpb") || absl::EndsWithIgnoreCase(file, ".json")) {
    SOLVENT_RETURN_IF_ERROR(ReadMessage(file, request));
  } else {
    SetPath(file, *request.mutable_file());
  }
  Apply(flags, *request.mutable_options());
  if (flags.relax) request.mutable_options()->set_relax(*flags.relax);
  return request;
}

absl::StatusOr<v1::ModelSource> ModelFromFlags(const CommonOptions& options,
                                               const DecisionFlags& flags) {
  if (flags.trained.empty())
    return BadInput("DIR is required: a job's --out folder, its model.pb or its id");
  std::error_code ignored;
  const std::string path = ModelPath(flags.trained);
  const bool has_jobs = !options.trainer.empty() || !options.hosted.state.empty();
  v1::ModelSource source;
  if (std::filesystem::exists(path, ignored)) {
    SetPath(path, *source.mutable_file());
  } else if (has_jobs && std::ranges::all_of(path, absl::ascii_isxdigit)) {
    source.set_job_id(path);
  } else {
    return BadInput("there is no model at ", path, "; `solvent train --out DIR` writes one");
  }
  return source;
}

absl::StatusOr<v1::NewSamples> SamplesFromFlags(const DecisionFlags& flags) {
  v1::NewSamples samples;
  SetPath(flags.data, *samples.mutable_table());
  for (const std::string& model : flags.models) SetPath(model, *samples.add_models());
  if (!flags.cost_map.empty()) SetPath(flags.cost_map, *samples.mutable_cost_map());
  if (!flags.known_costs.empty())
    samples.set_known_costs(EnumOf<v1::KnownCosts>("KNOWN_COSTS_", flags.known_costs));
  ApplyToText(flags.reading, *samples.mutable_table());
  if (samples.has_cost_map()) ApplyToText(flags.reading, *samples.mutable_cost_map());
  if (!flags.history.empty()) {
    SetPath(flags.history, *samples.mutable_history());
    ApplyToText(flags.reading, *samples.mutable_history());
  }
  samples.mutable_table()->set_sheet(flags.reading.sheet);
  samples.set_sense(SenseOf(flags.reading));
  samples.set_skip_incomplete(flags.reading.skip_incomplete);
  SOLVENT_RETURN_IF_ERROR(ExpandModelFolders(*samples.mutable_models()));
  return samples;
}

v1::SolveOverrides OverridesFromFlags(const SolveFlags& flags) {
  v1::SolveOverrides overrides;
  Apply(flags, overrides);
  return overrides;
}

}  // namespace solvent
