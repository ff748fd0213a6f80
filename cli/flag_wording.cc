#include "cli/flag_wording.h"

#include "absl/strings/str_replace.h"

namespace solvent {

std::string InFlags(std::string_view message) {
  return absl::StrReplaceAll(message, {
                                          {"`allow_extrapolation`", "--allow-extrapolation"},
                                          {"`average`", "--average"},
                                          {"`bindings`", "--bind"},
                                          {"`carry`", "--carry"},
                                          {"`categorical_columns`", "--categorical"},
                                          {"`clock_column`", "--clock-column"},
                                          {"`column_delays`", "--cost-delay"},
                                          {"`cost_delay`", "--cost-delay"},
                                          {"`cvar`", "--cvar"},
                                          {"`cvar_weight`", "--cvar-weight"},
                                          {"`data.feature_names`", "--json"},
                                          {"`date_order`", "--date-order"},
                                          {"`decimal_mark`", "--decimal-mark"},
                                          {"`encoding`", "--encoding"},
                                          {"`epochs`", "--epochs"},
                                          {"`every`", "--every"},
                                          {"`expected_workers`", "--expected-workers"},
                                          {"`feature_columns`", "--feature"},
                                          {"`folds`", "--folds"},
                                          {"`graphs.files`", "--data"},
                                          {"`history`", "--history"},
                                          {"`id_columns`", "--id"},
                                          {"`known_costs`", "--known-costs"},
                                          {"`lags`", "--lags"},
                                          {"`loss`", "--loss"},
                                          {"`max_seconds`", "--max-time"},
                                          {"`method`", "--method"},
                                          {"`models`", "--model"},
                                          {"`no_test`", "--no-test"},
                                          {"`node_limit`", "--node-limit"},
                                          {"`period`", "--period"},
                                          {"`pin_names`", "--pin-names"},
                                          {"`recipe`", "--recipe"},
                                          {"`recourse`", "--recourse"},
                                          {"`relative_gap`", "--gap"},
                                          {"`sense`", "--sense"},
                                          {"`series_columns`", "--series"},
                                          {"`service`", "--service"},
                                          {"`sheet`", "--sheet"},
                                          {"`skip_incomplete`", "--skip-incomplete"},
                                          {"`table`", "--data"},
                                          {"`time_column`", "--time-column"},
                                          {"`time_zone`", "--time-zone"},
                                          {"`trusted_columns`", "--trust"},
                                          {"`uncertain_columns`", "--uncertain"},
                                      });
}

}  // namespace solvent
