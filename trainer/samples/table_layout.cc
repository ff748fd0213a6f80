#include "trainer/samples/table_layout.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "common/status_macros.h"
#include "trainer/files/tables/dates.h"
#include "trainer/samples/binding/bindings.h"
#include "trainer/tasks/task_entries.h"

namespace solvent {
namespace {

constexpr std::string_view kForecastPrefix = "forecast:";
constexpr std::string_view kNameOfDateIndex = "date";

std::vector<std::string> ColumnNames(const v1::TableSchema* schema) {
  std::vector<std::string> names;
  if (schema == nullptr) return names;
  for (const v1::FeatureColumn& column : schema->columns()) names.push_back(column.name());
  return names;
}

// What pandas calls an index with no name, in a file that it wrote, or read and wrote again.
bool IsPandasIndex(std::string_view name) {
  return name.starts_with("unnamed: 0") || name.starts_with("__index_level_");
}

bool IsIdByName(std::string_view folded, int column) {
  return folded == "id" || folded.ends_with("_id") || (folded == "index" && column == 0);
}

}  // namespace

std::optional<std::string_view> KnownName(std::string_view column) {
  if (!absl::StartsWithIgnoreCase(column, kKnownPrefix)) return std::nullopt;
  return absl::StripAsciiWhitespace(column.substr(kKnownPrefix.size()));
}

std::vector<int> Layout::CostColumns() const {
  if (cost) return {*cost};
  if (!bound_values.empty()) return {bound_values.begin(), bound_values.end()};
  const auto columns = std::views::values(costs);
  return {columns.begin(), columns.end()};
}

class LayoutFinder::Search {
 public:
  // `bindings` may be null.
  Search(const LayoutFinder& finder, const std::vector<std::string>& header,
         const Bindings* bindings)
      : finder_(finder),
        header_(header),
        bindings_(bindings),
        declared_(header.size()),
        known_features_(finder.known_features_.names().size()) {
    layout_.cells.resize(header.size());
  }

  absl::StatusOr<Layout> Run() && {
    is_long_ = bindings_ == nullptr && std::ranges::any_of(header_, [&](const std::string& name) {
                 return absl::EqualsIgnoreCase(name, "variable") && !finder_.costs_.Knows(name);
               });
    SOLVENT_RETURN_IF_ERROR(ReadOptions());
    SOLVENT_RETURN_IF_ERROR(FindClockAndSeries());
    if (bindings_ != nullptr) SOLVENT_RETURN_IF_ERROR(ReadBindings());
    for (int column = 0; column < header_.size(); ++column) {
      SOLVENT_RETURN_IF_ERROR(Assign(column));
      // Whatever else they are, the columns that place a sample are carried to the output.
      if (!PlacesSamples(column) || std::ranges::count(layout_.ids, column) > 0) continue;
      layout_.ids.push_back(column);
    }
    SOLVENT_RETURN_IF_ERROR(is_long_ ? FinishLong() : absl::OkStatus());
    SOLVENT_RETURN_IF_ERROR(FinishFeatures());
    if (bindings_ != nullptr) {
      FinishBound();
    } else if (layout_.forecasts.empty() && !layout_.forecast && finder_.with_forecasts_) {
      FindForecastsAmongFeatures();
    }
    return std::move(layout_);
  }

 private:
  enum class Declared : std::uint8_t { kNothing, kId, kCategory, kFeature };

  // With lags, the costs of a table's earlier samples help to decide its later ones.
  bool ReadsCosts() const { return finder_.with_costs_ || !finder_.options_.lags().empty(); }

  bool PlacesSamples(int column) const {
    return column == layout_.time || column == layout_.clock ||
           std::ranges::count(layout_.series, column) > 0;
  }

  absl::Status FindClockAndSeries() {
    const v1::TableOptions& options = finder_.options_;
    if (options.clock_column().empty() && options.series_columns().empty()) return absl::OkStatus();
    const NameIndex columns(header_);
    const auto lacks = [&](std::string_view flag, std::string_view name) {
      return BadInput(flag, ": there is no column ", Quote(name), "; there are ",
                      ListSome(header_));
    };
    if (!options.clock_column().empty()) {
      SOLVENT_ASSIGN_OR_RETURN(layout_.clock, columns.Find(options.clock_column()));
      // A new table may give the date and the time in one column.
      if (!layout_.clock && finder_.schema_ == nullptr)
        return lacks("`clock_column`", options.clock_column());
    }
    for (const std::string& name : options.series_columns()) {
      SOLVENT_ASSIGN_OR_RETURN(const std::optional<int> column, columns.Find(name));
      if (!column) return lacks("`series_columns`", name);
      if (PlacesSamples(*column)) continue;
      layout_.series.push_back(*column);
      if (declared_[*column] != Declared::kId) declared_[*column] = Declared::kCategory;
    }
    return absl::OkStatus();
  }

  absl::Status ReadOptions() {
    const v1::TableOptions& options = finder_.options_;
    layout_.holds_decisions = options.holds_decisions();
    if (options.id_columns().empty() && options.categorical_columns().empty() &&
        options.feature_columns().empty() && options.time_column().empty()) {
      return absl::OkStatus();
    }
    const NameIndex columns(header_);
    // New samples need not have the ids of the old.
    const auto find = [&](std::string_view flag,
                          std::string_view name) -> absl::StatusOr<std::optional<int>> {
      SOLVENT_ASSIGN_OR_RETURN(const std::optional<int> column, Within(flag, columns.Find(name)));
      if (column || finder_.schema_ != nullptr) return column;
      return BadInput(flag, ": there is no column ", Quote(name), "; there are ",
                      ListSome(header_));
    };
    for (const std::string& name : options.id_columns()) {
      SOLVENT_ASSIGN_OR_RETURN(const std::optional<int> column, find("`id_columns`", name));
      if (column) declared_[*column] = Declared::kId;
    }
    for (const std::string& name : options.categorical_columns()) {
      SOLVENT_ASSIGN_OR_RETURN(const std::optional<int> column,
                               find("`categorical_columns`", name));
      if (column && std::exchange(declared_[*column], Declared::kCategory) == Declared::kId)
        return BadInput("column ", Quote(name),
                        " is given to both `id_columns` and `categorical_columns`");
    }
    for (const std::string& name : options.feature_columns()) {
      SOLVENT_ASSIGN_OR_RETURN(const std::optional<int> column, find("`feature_columns`", name));
      if (!column) continue;
      if (declared_[*column] == Declared::kId)
        return BadInput("column ", Quote(name),
                        " is given to both `id_columns` and `feature_columns`");
      if (declared_[*column] == Declared::kNothing) declared_[*column] = Declared::kFeature;
      layout_.named_features.insert(*column);
    }
    if (options.time_column().empty()) return absl::OkStatus();
    SOLVENT_ASSIGN_OR_RETURN(layout_.time, find("`time_column`", options.time_column()));
    return absl::OkStatus();
  }

  absl::Status ReadBindings() {
    for (const BoundColumn& bound : bindings_->columns) {
      for (const int field : bound.fields) {
        if (field == layout_.time) return RefuseTwoParts(field, "a field", "`time_column`");
        if (std::ranges::count(layout_.keys, field) == 0) layout_.keys.push_back(field);
        if (declared_[field] != Declared::kId) declared_[field] = Declared::kCategory;
      }
      if (!bound.values) continue;
      if (declared_[*bound.values] != Declared::kNothing || bound.values == layout_.time)
        return RefuseTwoParts(*bound.values, "bound", "another option");
      layout_.bound_values.insert(*bound.values);
      Cells& cells = layout_.cells[*bound.values];
      if (bound.gives_entries() && cells == Cells::kNothing) cells = Cells::kBounds;
      if (!bound.gives_entries() && ReadsCosts()) cells = Cells::kNumbers;
    }
    declared_[bindings_->added.bound_column] = Declared::kCategory;
    return absl::OkStatus();
  }

  absl::Status RefuseTwoParts(int column, std::string_view part, std::string_view option) const {
    return BadInput("column ", Quote(header_[column]), " is ", part,
                    " in `bindings`, so it cannot ", "be given to ", option, " too");
  }

  void FinishBound() {
    for (const int column : layout_.keys) layout_.cells[column] = Cells::kLabels;
    std::erase_if(layout_.ignored, [&](int column) {
      return column == bindings_->added.bound_column ||
             std::ranges::count(layout_.keys, column) > 0;
    });
  }

  // Returns whether a bound table's column is a forecast.
  absl::StatusOr<bool> AssignByBindings(int column) {
    if (!absl::StartsWithIgnoreCase(header_[column], kForecastPrefix)) return false;
    std::vector<std::string> names;
    for (const BoundColumn& bound : bindings_->columns) {
      names.push_back(bound.name);
      if (bound.forecasts != column) continue;
      if (finder_.with_forecasts_) layout_.cells[column] = Cells::kNumbers;
      return true;
    }
    return BadInput("column ", Quote(header_[column]), " forecasts no bound column; those are ",
                    ListSome(names));
  }

  absl::Status AssignKnown(int column, std::string_view name) {
    const auto refuse = [&](const auto&... others) {
      return BadInput("column ", Quote(header_[column]), " gives nothing that is predicted; ",
                      others...);
    };
    layout_.cells[column] = Cells::kNumbers;
    if (bindings_ != nullptr) {
      if (std::ranges::count(bindings_->columns, column, &BoundColumn::certain) > 0)
        return absl::OkStatus();
      return refuse("name it after a bound column, as in ", kKnownPrefix,
                    bindings_->columns.front().name);
    }
    if (is_long_) {
      if (absl::EqualsIgnoreCase(name, "cost"))
        return Take(layout_.certain, column, Cells::kNumbers);
      return refuse("a table with a column 'variable' takes ", kKnownPrefix, "cost");
    }
    SOLVENT_ASSIGN_OR_RETURN(
        const std::optional<int> cost,
        Within(absl::StrCat("column ", column + 1), finder_.costs_.Find(name)));
    if (cost) {
      const auto [taken, is_new] = layout_.certain_costs.emplace(*cost, column);
      return is_new ? absl::OkStatus()
                    : Collision(taken->second, column, finder_.costs_.names()[*cost]);
    }
    if (!Entry::Parse(name)) return refuse("those are ", ListSome(finder_.costs_.names()));
    // An entry that the model cannot predict is then an ordinary task column.
    layout_.entries.push_back(column);
    layout_.cells[column] = Cells::kBounds;
    return absl::OkStatus();
  }

  absl::Status Assign(int column) {
    if (layout_.bound_values.contains(column)) return absl::OkStatus();
    const std::string& name = header_[column];
    const std::string lower = absl::AsciiStrToLower(name);
    if (name.empty() || IsPandasIndex(lower)) {
      // A spreadsheet may leave empty columns, which are read to see that they are.
      if (name.empty() && column > 0) layout_.cells[column] = Cells::kIds;
      if ((column == 0 || !name.empty()) && !layout_.index) {
        layout_.index = column;
        layout_.cells[column] = Cells::kIdsUnlessNumbers;
      }
      return absl::OkStatus();
    }
    if (const auto feature = finder_.known_features_.FindExactly(name))
      return TakeKnownFeature(*feature, column);
    if (declared_[column] == Declared::kNothing && column != layout_.time) {
      if (const std::optional<std::string_view> known = KnownName(name))
        return AssignKnown(column, *known);
      SOLVENT_ASSIGN_OR_RETURN(const bool taken, bindings_ != nullptr ? AssignByBindings(column)
                                                                      : AssignByModel(column));
      if (taken) return absl::OkStatus();
    }
    if (declared_[column] != Declared::kCategory && declared_[column] != Declared::kFeature) {
      if (lower == "sample" && bindings_ != nullptr) return TakeId(column);
      if (lower == "sample") {
        layout_.ids.push_back(column);
        return Take(layout_.sample, column, is_long_ ? Cells::kLabels : Cells::kIds);
      }
      if (declared_[column] == Declared::kId) return TakeId(column);
      if (lower == "split") return Take(layout_.split, column, Cells::kLabels);
      if (lower == "model") return Take(layout_.model, column, Cells::kLabels);
      if (is_long_ && lower == "variable") return Take(layout_.variable, column, Cells::kLabels);
      if (is_long_ && lower == "cost") return Take(layout_.cost, column, Cells::kNothing);
      if (is_long_ && lower == "decision") return Take(decision_, column, Cells::kNothing);
    }
    SOLVENT_ASSIGN_OR_RETURN(const std::optional<int> known, finder_.known_features_.Find(name));
    if (known) return TakeKnownFeature(*known, column);
    if (declared_[column] == Declared::kNothing && IsIdByName(FoldName(name), column))
      return TakeId(column);
    if (finder_.schema_ != nullptr) {
      if (PlacesSamples(column)) return TakeId(column);
      layout_.ignored.push_back(column);
      return absl::OkStatus();
    }
    // A time is read as text, to be carried as typed.
    const bool as_labels = declared_[column] == Declared::kCategory || column == layout_.time;
    return Take(new_features_[lower], column, as_labels ? Cells::kLabels : Cells::kNumbersOrLabels);
  }

  bool IsPredictedEntry(std::string_view name) const {
    const std::optional<int> cost = finder_.costs_.Find(name).value_or(std::nullopt);
    return cost && Entry::Parse(finder_.costs_.names()[*cost]);
  }

  // Returns whether the column is an entry, a forecast or a cost.
  absl::StatusOr<bool> AssignByModel(int column) {
    std::string_view name = header_[column];
    if (Entry::Parse(name) && !IsPredictedEntry(name)) {
      layout_.entries.push_back(column);
      layout_.cells[column] = Cells::kBounds;
      return true;
    }
    const bool is_forecast = absl::StartsWithIgnoreCase(name, kForecastPrefix);
    const bool is_read = is_forecast ? finder_.with_forecasts_ : ReadsCosts();
    const Cells cells = is_read ? Cells::kNumbers : Cells::kNothing;
    if (is_forecast) name = absl::StripAsciiWhitespace(name.substr(kForecastPrefix.size()));
    if (is_long_) {
      if (is_forecast) SOLVENT_RETURN_IF_ERROR(Take(layout_.forecast, column, cells));
      return is_forecast;
    }
    const std::string where = absl::StrCat("column ", column + 1);
    SOLVENT_ASSIGN_OR_RETURN(const std::optional<int> cost,
                             Within(where, finder_.costs_.Find(name)));
    if (!cost && is_forecast) {
      return BadInput("column ", Quote(header_[column]),
                      " forecasts nothing that is predicted; those are ",
                      ListSome(finder_.costs_.names()));
    }
    if (!cost) return false;
    const auto [taken, is_new] =
        (is_forecast ? layout_.forecasts : layout_.costs).emplace(*cost, column);
    if (!is_new) return Collision(taken->second, column, finder_.costs_.names()[*cost]);
    layout_.cells[column] = cells;
    return true;
  }

  absl::Status Collision(int first, int second, std::string_view meaning) const {
    const std::string columns = absl::StrCat("columns ", first + 1, " and ", second + 1);
    if (absl::EqualsIgnoreCase(header_[first], header_[second]))
      return BadInput(columns, " are both named ", Quote(header_[second]));
    return BadInput(columns, ", ", Quote(header_[first]), " and ", Quote(header_[second]),
                    ", both stand for ", Quote(meaning), "; rename one");
  }

  absl::Status Take(std::optional<int>& part, int column, Cells cells) {
    if (part) return Collision(*part, column, header_[*part]);
    part = column;
    layout_.cells[column] = cells;
    return absl::OkStatus();
  }

  absl::Status TakeId(int column) {
    layout_.ids.push_back(column);
    layout_.cells[column] = is_long_ || bindings_ != nullptr ? Cells::kLabels : Cells::kIds;
    return absl::OkStatus();
  }

  absl::Status TakeKnownFeature(int feature, int column) {
    const v1::ColumnKind kind = finder_.schema_->columns(feature).kind();
    if (kind == v1::COLUMN_KIND_DATE) layout_.ids.push_back(column);
    return Take(known_features_[feature], column,
                kind == v1::COLUMN_KIND_UNSPECIFIED ? Cells::kNumbers : Cells::kLabels);
  }

  absl::Status FinishLong() {
    if (decision_ && (!layout_.cost || layout_.holds_decisions)) {
      std::swap(layout_.cost, decision_);
      layout_.holds_decisions = true;
    }
    if (decision_) layout_.ignored.push_back(*decision_);
    if (!layout_.sample || (!layout_.cost && finder_.with_costs_)) {
      return BadInput("a table with a column 'variable' also needs a column '",
                      layout_.sample ? "cost" : "sample", "'; it has ", ListSome(header_));
    }
    if (ReadsCosts() && layout_.cost) layout_.cells[*layout_.cost] = Cells::kNumbers;
    return absl::OkStatus();
  }

  absl::Status FinishFeatures() {
    for (const auto& [name, column] : new_features_) layout_.features.push_back(*column);
    std::ranges::sort(layout_.features, FoldsBefore,
                      [&](int column) -> std::string_view { return header_[column]; });
    const std::optional<int> date = finder_.known_features_.FindExactly(kNameOfDateIndex);
    if (date && !known_features_[*date] && layout_.index &&
        finder_.schema_->columns(*date).kind() == v1::COLUMN_KIND_DATE) {
      SOLVENT_RETURN_IF_ERROR(TakeKnownFeature(*date, *layout_.index));
    }
    std::vector<std::string> missing;
    for (int feature = 0; feature < known_features_.size(); ++feature) {
      if (known_features_[feature]) {
        layout_.features.push_back(*known_features_[feature]);
      } else {
        missing.push_back(finder_.known_features_.names()[feature]);
      }
    }
    if (missing.empty()) return absl::OkStatus();
    const size_t own = bindings_ != nullptr ? bindings_->own_columns : header_.size();
    return BadInput("the table lacks the model's features ", ListSome(missing), "; it has ",
                    ListSome(std::span(header_).first(own)));
  }

  // `forecast` in a long table; forecast_NAME or NAME_forecast in a wide one.
  void FindForecastsAmongFeatures() {
    layout_.forecasts_are_features = true;
    for (const int column : layout_.features) {
      const std::string folded = FoldName(header_[column]);
      if (is_long_ && folded == "forecast") layout_.forecast = column;
      std::string_view name = folded;
      if (is_long_ ||
          !(absl::ConsumePrefix(&name, "forecast_") || absl::ConsumeSuffix(&name, "_forecast"))) {
        continue;
      }
      if (const auto cost = finder_.costs_.Find(name); cost.ok() && *cost)
        layout_.forecasts.emplace(**cost, column);
    }
  }

  const LayoutFinder& finder_;
  const std::vector<std::string>& header_;
  const Bindings* const bindings_;
  std::vector<Declared> declared_;
  std::vector<std::optional<int>> known_features_;
  // By lower-case name.
  std::map<std::string, std::optional<int>> new_features_;
  std::optional<int> decision_;
  bool is_long_ = false;
  Layout layout_;
};

void NameIndexOfDates(const v1::TableSchema* schema, Table& table, Layout& layout) {
  if (!layout.index) return;
  const int column = *layout.index;
  if (schema == nullptr && HoldsDates(table.columns[column]) &&
      !NameIndex(table.header).Knows(kNameOfDateIndex)) {
    const auto place =
        std::ranges::lower_bound(layout.features, kNameOfDateIndex, FoldsBefore,
                                 [&](int one) -> std::string_view { return table.header[one]; });
    layout.features.insert(place, column);
  }
  if (std::ranges::count(layout.features, column) == 0) {
    table.columns[column] = {};
    return;
  }
  table.header[column] = kNameOfDateIndex;
  layout.index.reset();
}

LayoutFinder::LayoutFinder(const NameIndex& costs, const v1::TableOptions& options,
                           const v1::TableSchema* schema, bool with_costs, bool with_forecasts)
    : costs_(costs),
      options_(options),
      schema_(schema),
      with_costs_(with_costs),
      with_forecasts_(with_forecasts),
      known_features_(ColumnNames(schema)) {}

bool LayoutFinder::IsExpected(std::string_view name) const {
  // A title above the header may well begin with "Objective:".
  if (const std::optional<Entry> entry = Entry::Parse(name);
      entry && (entry->kind != Entry::Kind::kObjective || !options_.uncertain_columns().empty())) {
    return true;
  }
  return absl::EqualsIgnoreCase(name, "variable") || absl::EqualsIgnoreCase(name, "sample") ||
         known_features_.Knows(name) || costs_.Knows(name);
}

absl::StatusOr<Layout> LayoutFinder::Find(const std::vector<std::string>& header) const {
  return Search(*this, header, /*bindings=*/nullptr).Run();
}

absl::StatusOr<Layout> LayoutFinder::Find(const Bindings& bindings) const {
  return Search(*this, bindings.header, &bindings).Run();
}

}  // namespace solvent
