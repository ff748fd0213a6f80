#include "trainer/models/model_migration.h"

#include <string>
#include <utility>
#include <vector>

#include "common/milp.h"
#include "common/sha256.h"
#include "common/status_macros.h"
#include "solvent/v1/earlier_model.pb.h"
#include "trainer/models/forecasters/forecaster.h"
#include "trainer/models/stored_model.h"
#include "trainer/tasks/names.h"

namespace solvent {
namespace {

void AddSchemaVariable(const std::string& name, std::span<const Term> terms,
                       v1::TableSchema& schema) {
  schema.add_variables(name);
  schema.add_spellings(name);
  AppendRow(terms, *schema.mutable_multipliers());
}

// The variables are those of the base task. Without a cost map, a cost that the base task does not
// use stands for a variable of another task.
void DeriveVariables(const v1::Inputs& inputs, v1::TableSchema& schema) {
  const v1::Task& task = inputs.base_task();
  schema.clear_spellings();
  schema.clear_multipliers();
  std::vector<bool> used(inputs.cost_names_size());
  for (int j = 0; j < VariableCount(task.milp()); ++j) {
    const std::string name = VariableName(task.milp(), j);
    std::vector<Term> terms;
    ForEachEntry(task.cost_map().multipliers(), j, [&](int cost, double value) {
      terms.push_back({cost, value});
      used[cost] = true;
      if (value != 1 || FoldName(inputs.cost_names(cost)) != FoldName(name))
        schema.set_has_cost_map(true);
    });
    AddSchemaVariable(name, terms, schema);
  }
  for (int cost = 0; cost < used.size() && !schema.has_cost_map(); ++cost) {
    const Term own{cost, 1};
    if (!used[cost]) AddSchemaVariable(inputs.cost_names(cost), {&own, 1}, schema);
  }
}

v1::Network NetworkIn(const v1::EarlierModel& old) {
  v1::Network network;
  *network.mutable_feature_means() = old.feature_means();
  *network.mutable_feature_scales() = old.feature_scales();
  *network.mutable_output_scales() = old.output_scales();
  network.set_shared_head(old.shared_head());
  network.set_hidden_units(old.hidden_units());
  network.set_log_link(old.log_link());
  if (old.has_gnn()) *network.mutable_gnn() = old.gnn();
  *network.mutable_parameters() = old.parameters();
  return network;
}

v1::Forecast ForecastIn(const v1::EarlierModel::Average& average) {
  v1::Forecast forecast;
  *forecast.mutable_forecasters() = average.forecasters();
  *forecast.mutable_mean()->mutable_weights() = average.weights();
  if (average.has_stand_in()) *forecast.mutable_stand_in() = average.stand_in();
  return forecast;
}

void AddForecastAndPolicy(const v1::EarlierModel& old, v1::StoredModel& model) {
  if (!old.has_average()) {
    *model.mutable_network_alone()->mutable_network() = NetworkIn(old);
    if (!old.has_regression()) return;
    v1::Forecaster regression;
    regression.set_name("regression");
    *regression.mutable_network() = NetworkIn(old.regression());
    *model.mutable_forecast() = ForecastBy(std::move(regression));
    return;
  }
  // One mixture served both to forecast and to decide.
  const v1::Mixture& mixture = (*model.mutable_forecast() = ForecastIn(old.average())).mean();
  if (old.has_scenarios()) {
    *model.mutable_scenarios()->mutable_mixture() = mixture;
    v1::Distribution& distribution = *model.mutable_distribution();
    *distribution.mutable_errors() = old.scenarios().errors();
    distribution.set_column_count(old.cost_names_size());
    for (int k = 0; k < old.cost_names_size(); ++k) distribution.add_columns(k);
    *distribution.mutable_spread() = ForecastIn(old.scenarios().spread());
    *distribution.mutable_least_spreads() = old.scenarios().least_spreads();
    distribution.mutable_spread_units()->Resize(old.cost_names_size(), 1);
    *distribution.mutable_lows() = old.scenarios().lows();
    *distribution.mutable_highs() = old.scenarios().highs();
  } else if (old.average().correction_share() != 0) {
    v1::CorrectedPolicy& policy = *model.mutable_corrected();
    *policy.mutable_mixture() = mixture;
    *policy.mutable_network() = NetworkIn(old);
    policy.set_share(old.average().correction_share());
  } else {
    *model.mutable_point()->mutable_mixture() = mixture;
  }
}

// Returns the hash that the model's job reported.
std::string EarlierSha256(const v1::EarlierModel& old) {
  std::string bytes = BytesOf(old.parameters());
  if (old.has_average()) {
    v1::EarlierModel::Average average = old.average();
    average.mutable_stand_in()->clear_known_costs();
    for (v1::Forecaster& forecaster : *average.mutable_forecasters())
      forecaster.clear_known_costs();
    average.AppendToString(&bytes);
  }
  old.scenarios().AppendToString(&bytes);
  return Sha256Hex(bytes);
}

}  // namespace

absl::StatusOr<v1::StoredModel> ReadEarlierModel(std::string_view bytes) {
  v1::EarlierModel old;
  if (!old.ParseFromString(bytes)) return BadInput("the file is not a Solvent model");
  v1::StoredModel model;
  model.set_format_version(kModelFormatVersion);
  v1::Provenance& provenance = *model.mutable_provenance();
  *provenance.mutable_spec() = old.spec();
  *provenance.mutable_training_tasks() = old.training_tasks();
  if (old.has_feature_ranges()) *provenance.mutable_feature_ranges() = old.feature_ranges();
  *provenance.mutable_sample_fingerprints() = old.sample_fingerprints();
  provenance.set_weights_sha256(EarlierSha256(old));
  if (old.has_graph()) {
    *model.mutable_graph() = old.graph();
    *model.mutable_graph()->mutable_parameters() = old.parameters();
    return model;
  }
  v1::Inputs& inputs = *model.mutable_inputs();
  *inputs.mutable_feature_names() = old.feature_names();
  *inputs.mutable_cost_names() = old.cost_names();
  inputs.set_features_per_cost(old.features_per_cost());
  inputs.set_shared_head(old.shared_head());
  *inputs.mutable_schema() = old.schema();
  if (old.has_base_task()) *inputs.mutable_base_task() = old.base_task();
  if (old.has_baselines()) *model.mutable_baselines() = old.baselines();
  AddForecastAndPolicy(old, model);
  return model;
}

void CompleteSchema(v1::Inputs& inputs) {
  v1::TableSchema& schema = *inputs.mutable_schema();
  if (schema.columns().empty() && schema.options().lags().empty()) {
    for (const std::string& name : inputs.feature_names()) schema.add_columns()->set_name(name);
  }
  if (schema.variables().empty()) DeriveVariables(inputs, schema);
}

}  // namespace solvent
