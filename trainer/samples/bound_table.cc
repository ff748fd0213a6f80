#include "trainer/samples/bound_table.h"

#include <utility>

#include "common/status_macros.h"
#include "trainer/samples/resolution.h"
#include "trainer/samples/table_rows.h"
#include "trainer/samples/uncertain_columns.h"

namespace solvent {
namespace {

absl::Status NoCostMatches(const TableRequest& request) {
  return BadInput("no header line has a column named after ",
                  request.has_cost_map ? "a cost of the cost map (" : "a variable of the model (",
                  ListSome(request.possible_costs),
                  "), or the columns 'sample', 'variable' and 'cost'; columns are set apart by ",
                  "commas, semicolons or tabs. ", request.has_cost_map ? "" : kHowToExportNames);
}

absl::Status CheckTargets(const std::vector<std::string>& header, const Layout& layout,
                          const TableRequest& request) {
  const bool has_uncertain = !request.options.uncertain_columns().empty();
  if (layout.is_long() && has_uncertain) {
    return BadInput(
        "`uncertain_columns` needs a wide table, with a row for each sample and a column ",
        "for each uncertain entry, or `bindings`; this one has a row for each variable");
  }
  if (request.use == TableRequest::Use::kDeciding || layout.is_long() || !layout.costs.empty())
    return absl::OkStatus();
  // What a stored model lacks is named once the costs are gathered.
  if (has_uncertain) return absl::OkStatus();
  if (layout.entries.empty() || request.schema != nullptr) return NoCostMatches(request);
  std::vector<std::string> entries;
  entries.reserve(layout.entries.size());
  for (const int column : layout.entries) entries.push_back(header[column]);
  return BadInput("there is nothing to predict: the table sets entries of the task (",
                  ListSome(entries), "), but no column is named after a cost (",
                  ListSome(request.possible_costs),
                  "). If some entries are known only afterwards, give them to `uncertain_columns`",
                  request.has_cost_map ? "" : absl::StrCat(". ", kHowToExportNames));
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

void LeaveOutOtherRows(const Layout& layout, Table& table, Diagnostics& notes) {
  if (!table.units_row.empty())
    notes.Note("units-row", table.units_row + " gives units, and is left out");
  LeaveOutSummaryRows(layout, table, notes);
}

absl::StatusOr<BoundTable> ReadWithBindings(TableFile file, TableRequest& request,
                                            Diagnostics& notes, KnownEntries& known) {
  if (request.options.holds_decisions())
    return BadInput("`bindings` needs a table of what came true, not of decisions");
  if (!request.options.series_columns().empty())
    return BadInput("the fields of `bindings` name the series, so it takes no `series_columns`");
  const bool with_costs = request.use != TableRequest::Use::kDeciding;
  SOLVENT_ASSIGN_OR_RETURN(std::vector<std::string> names, BoundColumnNames(request.options));
  const NameIndex expected(std::move(names));
  const NameIndex no_costs({});
  const LayoutFinder finder(no_costs, request.options, request.schema, with_costs,
                            with_costs || request.wants_forecasts);
  Bindings bindings;
  Layout layout;
  const TablePlan plan{
      .is_expected =
          [&](std::string_view name) { return expected.Knows(name) || finder.IsExpected(name); },
      .cells = [&](const std::vector<std::string>& header) -> absl::StatusOr<std::vector<Cells>> {
        SOLVENT_ASSIGN_OR_RETURN(bindings, FindBindings(request.options, header));
        SOLVENT_ASSIGN_OR_RETURN(layout, finder.Find(bindings));
        return std::vector(layout.cells.begin(), layout.cells.begin() + std::ssize(header));
      },
      .max_cells = request.max_values,
      .allows_units_row = true};
  absl::StatusOr<Table> table = ReadTable(std::move(file), plan);
  if (absl::IsNotFound(table.status()))
    return BadInput("no header line has the columns of `bindings`: ", ListSome(expected.names()));
  SOLVENT_RETURN_IF_ERROR(table.status());
  table->header = bindings.header;
  table->columns.resize(bindings.header.size());
  NameIndexOfDates(request.schema, *table, layout);
  SOLVENT_RETURN_IF_ERROR(CheckUnnamedColumns(*table));
  LeaveOutOtherRows(layout, *table, notes);
  SOLVENT_RETURN_IF_ERROR(RewriteAsLong(bindings, request, *table, layout, known, notes));
  return BoundTable{*std::move(table), std::move(layout)};
}

}  // namespace

absl::StatusOr<BoundTable> ReadBoundTable(TableFile file, TableRequest& request, Diagnostics& notes,
                                          KnownEntries* known) {
  if (KnownEntries unused; !request.options.bindings().empty())
    return ReadWithBindings(std::move(file), request, notes, known != nullptr ? *known : unused);
  if (!request.options.every().empty())
    return BadInput("`every` gathers a table's rows into samples, so it needs `bindings`");
  const TableRequest given = request;
  const bool with_costs = given.use != TableRequest::Use::kDeciding;
  const bool with_forecasts = with_costs || given.wants_forecasts;
  const NameIndex given_costs(given.possible_costs);
  const LayoutFinder header_finder(given_costs, given.options, given.schema, with_costs,
                                   with_forecasts);
  Layout layout;
  const TablePlan plan{
      .is_expected = [&](std::string_view name) { return header_finder.IsExpected(name); },
      .cells = [&](const std::vector<std::string>& header) -> absl::StatusOr<std::vector<Cells>> {
        request = given;
        SOLVENT_RETURN_IF_ERROR(AddUncertainColumns(header, request));
        const NameIndex costs(request.possible_costs);
        SOLVENT_ASSIGN_OR_RETURN(
            layout, LayoutFinder(costs, given.options, given.schema, with_costs, with_forecasts)
                        .Find(header));
        SOLVENT_RETURN_IF_ERROR(CheckTargets(header, layout, given));
        return layout.cells;
      },
      .max_cells = request.max_values,
      .allows_units_row = true};
  absl::StatusOr<Table> table = ReadTable(std::move(file), plan);
  if (absl::IsNotFound(table.status())) {
    if (request.schema == nullptr && !request.options.uncertain_columns().empty()) {
      return BadInput(
          "no header line has a task column for `uncertain_columns`. Name a column after ",
          "its entry, as rhs:ROW, lower:NAME, upper:NAME or coef:ROW:VARIABLE");
    }
    if (with_costs) return NoCostMatches(request);
    std::vector<std::string> names;
    for (const v1::FeatureColumn& column : request.schema->columns())
      names.push_back(column.name());
    return BadInput("no header line has the model's features: ", ListSome(names));
  }
  SOLVENT_RETURN_IF_ERROR(table.status());
  if (layout.is_long()) RespellTimes(plan, table->columns[*layout.variable].labels);
  NameIndexOfDates(request.schema, *table, layout);
  SOLVENT_RETURN_IF_ERROR(CheckUnnamedColumns(*table));
  LeaveOutOtherRows(layout, *table, notes);
  SOLVENT_RETURN_IF_ERROR(CheckResolution(request, *table, layout, notes));
  return BoundTable{*std::move(table), std::move(layout)};
}

}  // namespace solvent
