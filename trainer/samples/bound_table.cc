#include "trainer/samples/bound_table.h"

#include <utility>

#include "common/status_macros.h"

namespace solvent {
namespace {

absl::Status NoCostMatches(const TableRequest& request) {
  return BadInput("no header line has a column named after ",
                  request.has_cost_map ? "a cost of the cost map (" : "a variable of the model (",
                  ListSome(request.possible_costs),
                  "), or the columns 'sample', 'variable' and 'cost'; columns are set apart by ",
                  "commas, semicolons or tabs. ", request.has_cost_map ? "" : kHowToExportNames);
}

absl::Status CheckUnnamedColumns(const Table& table) {
  for (int column = 0; column < table.header.size(); ++column) {
    const Column& cells = table.columns[column];
    for (int code = 0; table.header[column].empty() && code < cells.labels.size(); ++code) {
      if (cells.labels[code].empty()) continue;
      return BadInput("column ", column + 1, " has no name, but has a value on ",
                      table.Where(cells.RowOf(code)));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<BoundTable> ReadBoundTable(TableFile file, const TableRequest& request,
                                          const NameIndex& possible_costs) {
  const bool with_costs = request.use != TableRequest::Use::kDeciding;
  const LayoutFinder finder(possible_costs, request.options, request.schema, with_costs);
  Layout layout;
  const TablePlan plan{
      .is_expected = [&](std::string_view name) { return finder.IsExpected(name); },
      .cells = [&](const std::vector<std::string>& header) -> absl::StatusOr<std::vector<Cells>> {
        SOLVENT_ASSIGN_OR_RETURN(layout, finder.Find(header));
        if (with_costs && !layout.is_long() && layout.costs.empty()) return NoCostMatches(request);
        return layout.cells;
      },
      .max_cells = request.max_values};
  absl::StatusOr<Table> table = ReadTable(std::move(file), plan);
  if (absl::IsNotFound(table.status())) {
    if (with_costs) return NoCostMatches(request);
    std::vector<std::string> names;
    for (const v1::FeatureColumn& column : request.schema->columns())
      names.push_back(column.name());
    return BadInput("no header line has the model's features: ", ListSome(names));
  }
  SOLVENT_RETURN_IF_ERROR(table.status());
  NameIndexOfDates(request.schema, *table, layout);
  SOLVENT_RETURN_IF_ERROR(CheckUnnamedColumns(*table));
  return BoundTable{*std::move(table), std::move(layout)};
}

}  // namespace solvent
