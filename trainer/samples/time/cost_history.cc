#include "trainer/samples/time/cost_history.h"

#include <cmath>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "common/status_macros.h"
#include "trainer/samples/bound_table.h"
#include "trainer/samples/time/series_columns.h"
#include "trainer/samples/time/time_names.h"
#include "trainer/samples/time/time_order.h"

namespace solvent {
namespace {

// Gives the history its names, and returns the place among them of each row's variable.
absl::StatusOr<std::vector<int>> NameVariables(const Column& variables,
                                               const NameIndex& possible_costs,
                                               CostHistory& history) {
  absl::flat_hash_map<std::string, int> places;
  std::vector<int> place_of_code;
  for (const std::string& label : variables.labels) {
    SOLVENT_ASSIGN_OR_RETURN(const std::optional<int> cost, possible_costs.Find(label));
    const auto [found, is_new] =
        places.try_emplace(cost ? possible_costs.names()[*cost] : label, places.size());
    if (is_new) history.names.push_back(found->first);
    place_of_code.push_back(found->second);
  }
  return place_of_code;
}

absl::Status ReadHistoryCosts(const BoundTable& source, const TableRequest& request,
                              CostHistory& history) {
  const auto& [table, layout] = source;
  std::vector<int> place_of_code;
  if (layout.is_long()) {
    SOLVENT_ASSIGN_OR_RETURN(
        place_of_code,
        NameVariables(table.columns[*layout.variable], NameIndex(request.possible_costs), history));
  }
  for (const auto& [cost, column] : layout.costs)
    history.names.push_back(request.possible_costs[cost]);
  const size_t width = history.names.size();
  if (history.places.size() * width > request.max_values) {
    return BadInput(history.places.size(), " samples of ", width,
                    " costs pass the trainer's --max-data-values of ", request.max_values);
  }
  if (!layout.is_long()) {
    for (int row = 0; row < table.row_count(); ++row) {
      for (const auto& [cost, column] : layout.costs)
        history.costs.push_back(table.columns[column].numbers[row]);
    }
    return absl::OkStatus();
  }
  history.costs.assign(history.places.size() * width, kMissing);
  const Column& variables = table.columns[*layout.variable];
  for (int row = 0; row < table.row_count(); ++row) {
    const int sample = table.columns[*layout.sample].codes[row];
    double& known = history.costs[sample * width + place_of_code[variables.codes[row]]];
    if (!std::isnan(known))
      return BadInput(table.Where(row), " gives ", Quote(variables.Label(row)), " a second time");
    known = table.columns[*layout.cost].numbers[row];
  }
  return absl::OkStatus();
}

absl::StatusOr<CostHistory> ReadHistoryTable(const std::string& file_name, TableFile file,
                                             const TableRequest& given) {
  v1::TableSchema no_features = given.schema != nullptr ? *given.schema : v1::TableSchema();
  no_features.clear_columns();
  file.keeps_time_units = given.schema != nullptr && !given.schema->ignores_time_units();
  TableRequest request{.use = TableRequest::Use::kScoring,
                       .possible_costs = given.possible_costs,
                       .has_cost_map = given.has_cost_map,
                       .options = given.options,
                       .schema = &no_features,
                       .max_values = given.max_values};
  Diagnostics notes;
  SOLVENT_ASSIGN_OR_RETURN(BoundTable source, ReadBoundTable(std::move(file), request, notes));
  auto& [table, layout] = source;
  ReadNumbersAsDates(&no_features, layout, table);
  // Labels have their codes in order of first sight.
  std::vector<int> first_rows;
  for (int row = 0; row < table.row_count(); ++row) {
    if (!layout.is_long() || table.columns[*layout.sample].codes[row] == first_rows.size())
      first_rows.push_back(row);
  }
  CostHistory history{.series = SeriesOfRows(table, layout, first_rows)};
  for (const v1::Diagnostic& one : notes.all()) {
    if (one.severity() == v1::SEVERITY_WARNING)
      history.warnings.Warn(one.code(), absl::StrCat(file_name, ": ", one.text()), one.field());
  }
  for (const int row : first_rows)
    history.places.push_back(absl::StrCat(file_name, " ", WhereAndWhen(table, layout, row)));
  SOLVENT_RETURN_IF_ERROR(ReadHistoryCosts(source, request, history));
  if (!layout.time) return history;
  SOLVENT_ASSIGN_OR_RETURN(history.times, ReadSampleTimes(table, layout, request.options));
  return history;
}

}  // namespace

absl::StatusOr<CostHistory> ReadCostHistory(const std::string& file_name, TableFile file,
                                            const TableRequest& request) {
  return Within(file_name, ReadHistoryTable(file_name, std::move(file), request));
}

}  // namespace solvent
