#include "trainer/samples/cost_history.h"

#include <cmath>
#include <numeric>
#include <utility>

#include "common/status_macros.h"
#include "trainer/samples/bound_table.h"
#include "trainer/samples/table_rows.h"
#include "trainer/samples/time_order.h"

namespace solvent {
namespace {

absl::Status ReadLongCosts(const BoundTable& source, const NameIndex& possible_costs,
                           CostHistory& history) {
  const auto& [table, layout] = source;
  const Column& variables = table.columns[*layout.variable];
  std::vector<std::optional<int>> cost_of_code;
  for (const std::string& label : variables.labels) {
    SOLVENT_ASSIGN_OR_RETURN(cost_of_code.emplace_back(), possible_costs.Find(label));
  }
  for (int row = 0; row < table.row_count(); ++row) {
    const std::optional<int> cost = cost_of_code[variables.codes[row]];
    const int sample = table.columns[*layout.sample].codes[row];
    const double value = table.columns[*layout.cost].numbers[row];
    if (!cost) {
      if (!std::isnan(value)) history.has_other_costs[sample] = true;
      continue;
    }
    double& known = history.costs[sample * possible_costs.names().size() + *cost];
    if (!std::isnan(known))
      return BadInput(table.Where(row), " gives ", Quote(variables.Label(row)), " a second time");
    known = value;
  }
  return absl::OkStatus();
}

absl::StatusOr<CostHistory> ReadHistoryTable(const std::string& file_name, TableFile file,
                                             const TableRequest& given) {
  const v1::TableSchema no_features;
  file.keeps_time_units = given.schema != nullptr && !given.schema->ignores_time_units();
  TableRequest request{.use = TableRequest::Use::kScoring,
                       .possible_costs = given.possible_costs,
                       .has_cost_map = given.has_cost_map,
                       .options = given.options,
                       .schema = &no_features,
                       .max_values = given.max_values};
  SOLVENT_ASSIGN_OR_RETURN(BoundTable source, ReadBoundTable(std::move(file), request));
  auto& [table, layout] = source;
  Diagnostics unsaid;
  LeaveOutSummaryRows(layout, table, unsaid);
  std::vector<int> rows(table.row_count());
  std::iota(rows.begin(), rows.end(), 0);
  // Labels have their codes in order of first sight.
  const std::vector<int>& sample_of = layout.is_long() ? table.columns[*layout.sample].codes : rows;
  CostHistory history;
  for (const int row : rows) {
    if (sample_of[row] == history.places.size())
      history.places.push_back(absl::StrCat(file_name, " ", WhereAndWhen(table, layout, row)));
  }
  const size_t width = request.possible_costs.size();
  if (history.places.size() * width > request.max_values) {
    return BadInput(history.places.size(), " samples of ", width,
                    " costs pass the trainer's --max-data-values of ", request.max_values);
  }
  history.costs.assign(history.places.size() * width, kMissing);
  history.has_other_costs.resize(history.places.size());
  for (const auto& [cost, column] : layout.costs) {
    for (const int row : rows)
      history.costs[row * width + cost] = table.columns[column].numbers[row];
  }
  if (layout.is_long())
    SOLVENT_RETURN_IF_ERROR(ReadLongCosts(source, NameIndex(request.possible_costs), history));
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
