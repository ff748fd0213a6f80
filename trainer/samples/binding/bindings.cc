#include "trainer/samples/binding/bindings.h"

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "common/status_macros.h"
#include "trainer/samples/table_layout.h"
#include "trainer/tasks/names.h"
#include "trainer/tasks/task_entries.h"

namespace solvent {
namespace {

class BindingFinder {
 public:
  BindingFinder(const v1::TableOptions& options, const std::vector<std::string>& header)
      : options_(options),
        columns_(header),
        found_{.header = header, .own_columns = header.size()} {}

  absl::StatusOr<Bindings> Run() && {
    for (const v1::Binding& binding : options_.bindings()) SOLVENT_RETURN_IF_ERROR(Add(binding));
    for (int column = 0; column < columns_.names().size(); ++column) {
      const std::string& name = columns_.names()[column];
      if (std::ranges::count(found_.columns, column, &BoundColumn::values) > 0) {
        SOLVENT_RETURN_IF_ERROR(CheckIsNoField(column));
      } else if (Entry::Parse(name) && absl::StrContains(name, '{')) {
        v1::Binding itself;
        itself.set_column(name);
        itself.set_name_template(name);
        SOLVENT_RETURN_IF_ERROR(Add(itself));
      } else if (Entry::Parse(name)) {
        found_.columns.push_back({name, NameTemplate::Literal(name), column});
      }
    }
    for (BoundColumn& bound : found_.columns) {
      // Only its colon tells forecast:price from the feature forecast_price.
      SOLVENT_ASSIGN_OR_RETURN(bound.forecasts, FindPrefixed("forecast:", bound.name, "forecast"));
      SOLVENT_ASSIGN_OR_RETURN(bound.certain,
                               FindPrefixed(kKnownPrefix, bound.name, "give known values of"));
    }
    found_.added.bound_column = AddColumn(kBoundColumnFeature);
    return std::move(found_);
  }

 private:
  absl::Status Add(const v1::Binding& binding) {
    if (binding.column().empty())
      return BadInput(Quote(binding.name_template()), " is bound to no column");
    BoundColumn bound{.name = binding.column()};
    SOLVENT_ASSIGN_OR_RETURN(bound.name_template, NameTemplate::Parse(binding.name_template()));
    SOLVENT_ASSIGN_OR_RETURN(bound.values, columns_.Find(bound.name));
    for (const NameTemplate::Field& field : bound.name_template.fields()) {
      SOLVENT_ASSIGN_OR_RETURN(bound.fields.emplace_back(), FindField(field.name));
    }
    found_.columns.push_back(std::move(bound));
    return absl::OkStatus();
  }

  absl::StatusOr<int> FindField(const std::string& name) {
    SOLVENT_ASSIGN_OR_RETURN(const std::optional<int> column, columns_.Find(name));
    if (column) return *column;
    const bool is_hour = absl::EqualsIgnoreCase(name, kHourField);
    if (!is_hour && !absl::EqualsIgnoreCase(name, kSlotField)) {
      return BadInput("the field {", name,
                      "} is neither a column, nor hour or slot; the table has ",
                      ListSome(columns_.names()));
    }
    if (options_.every().empty()) {
      return BadInput("the field {", name, "} counts within a period, so give `every`, such as 1d");
    }
    std::optional<int>& added = is_hour ? found_.added.hour : found_.added.slot;
    if (!added) added = AddColumn(is_hour ? kHourField : kSlotField);
    return *added;
  }

  absl::StatusOr<std::optional<int>> FindPrefixed(std::string_view prefix, const std::string& name,
                                                  std::string_view verb) const {
    std::optional<int> found;
    for (int column = 0; column < columns_.names().size(); ++column) {
      const std::string& header = columns_.names()[column];
      if (!absl::StartsWithIgnoreCase(header, prefix) ||
          FoldName(header.substr(prefix.size())) != FoldName(name)) {
        continue;
      }
      if (found) return BadInput("two columns ", verb, " ", Quote(name));
      found = column;
    }
    return found;
  }

  absl::Status CheckIsNoField(int column) const {
    for (const BoundColumn& bound : found_.columns) {
      if (std::ranges::count(bound.fields, column) == 0) continue;
      return BadInput("column ", Quote(found_.header[column]),
                      " is bound, so it cannot be a field");
    }
    return absl::OkStatus();
  }

  int AddColumn(std::string_view name) {
    found_.header.emplace_back(name);
    return static_cast<int>(found_.header.size()) - 1;
  }

  const v1::TableOptions& options_;
  const NameIndex columns_;
  Bindings found_;
};

}  // namespace

bool BoundColumn::gives_entries() const { return Entry::Parse(name_template.text()).has_value(); }

absl::StatusOr<std::vector<std::string>> BoundColumnNames(const v1::TableOptions& options) {
  std::vector<std::string> names;
  for (const v1::Binding& binding : options.bindings()) {
    SOLVENT_ASSIGN_OR_RETURN(const NameTemplate parsed,
                             Within("`bindings`", NameTemplate::Parse(binding.name_template())));
    names.push_back(binding.column());
    for (const NameTemplate::Field& field : parsed.fields()) names.push_back(field.name);
  }
  if (!options.time_column().empty()) names.push_back(options.time_column());
  return names;
}

absl::StatusOr<Bindings> FindBindings(const v1::TableOptions& options,
                                      const std::vector<std::string>& header) {
  return Within("`bindings`", BindingFinder(options, header).Run());
}

}  // namespace solvent
