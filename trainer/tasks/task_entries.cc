#include "trainer/tasks/task_entries.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "common/milp.h"
#include "common/status_macros.h"

namespace solvent {
namespace {

using Kind = Entry::Kind;
using Field = Place::Field;

constexpr double kLargestCoefficient = 1e15;

// Where a coefficient is, or would go, and whether it is there.
std::pair<int, bool> Locate(const v1::SparseMatrix& matrix, int row, int variable) {
  const auto begin = matrix.columns().begin();
  const auto end = begin + matrix.row_starts(row + 1);
  const auto found = std::lower_bound(begin + matrix.row_starts(row), end, variable);
  return {static_cast<int>(found - begin), found != end && *found == variable};
}

template <typename T>
void Insert(int at, T value, google::protobuf::RepeatedField<T>& field) {
  field.Add(value);
  std::rotate(field.begin() + at, field.end() - 1, field.end());
}

// Zeros are not stored, so the task is the one that a file with that value gives.
void SetCoefficient(int row, int variable, double value, v1::SparseMatrix& matrix) {
  const auto [at, present] = Locate(matrix, row, variable);
  if (present == (value != 0)) {
    if (present) matrix.set_values(at, value);
    return;
  }
  if (present) {
    matrix.mutable_columns()->erase(matrix.columns().begin() + at);
    matrix.mutable_values()->erase(matrix.values().begin() + at);
  } else {
    Insert(at, variable, *matrix.mutable_columns());
    Insert(at, value, *matrix.mutable_values());
  }
  for (int later = row + 1; later < matrix.row_starts_size(); ++later)
    matrix.set_row_starts(later, matrix.row_starts(later) + (present ? -1 : 1));
}

std::vector<std::string> VariableNames(const v1::Milp& milp) {
  std::vector<std::string> names(VariableCount(milp));
  for (int j = 0; j < names.size(); ++j) names[j] = VariableName(milp, j);
  return names;
}

}  // namespace

std::optional<Entry> Entry::Parse(std::string_view text) {
  constexpr auto kPrefixes = std::to_array<std::pair<std::string_view, Kind>>({
      {"rhs", Kind::kRhs},
      {"lower", Kind::kLower},
      {"upper", Kind::kUpper},
      {"coef", Kind::kCoefficient},
      {"objective", Kind::kObjective},
  });
  const size_t colon = text.find(':');
  if (colon == std::string_view::npos) return std::nullopt;
  const std::string_view word = absl::StripAsciiWhitespace(text.substr(0, colon));
  text.remove_prefix(colon + 1);
  for (const auto& [prefix, kind] : kPrefixes) {
    if (!absl::EqualsIgnoreCase(word, prefix)) continue;
    const size_t end = kind == Kind::kCoefficient ? text.find(':') : std::string_view::npos;
    const std::string_view variable = end == std::string_view::npos ? "" : text.substr(end + 1);
    return Entry{kind, std::string(absl::StripAsciiWhitespace(text.substr(0, end))),
                 std::string(absl::StripAsciiWhitespace(variable))};
  }
  return std::nullopt;
}

double Place::Get(const v1::Milp& milp) const {
  switch (field) {
    case Field::kRowLower:
    case Field::kRowBoth:
      return milp.row_lower(row);
    case Field::kRowUpper:
      return milp.row_upper(row);
    case Field::kVariableLower:
      return milp.variable_lower(variable);
    case Field::kVariableUpper:
      return milp.variable_upper(variable);
    case Field::kObjective:
      return milp.objective(variable);
    case Field::kCoefficient:
      break;
  }
  const auto [at, present] = Locate(milp.matrix(), row, variable);
  return present ? milp.matrix().values(at) : 0;
}

void Place::Set(double value, v1::Milp& milp) const {
  if (field == Field::kRowLower || field == Field::kRowBoth) milp.set_row_lower(row, value);
  if (field == Field::kRowUpper || field == Field::kRowBoth) milp.set_row_upper(row, value);
  if (field == Field::kVariableLower) milp.set_variable_lower(variable, value);
  if (field == Field::kVariableUpper) milp.set_variable_upper(variable, value);
  if (field == Field::kObjective) milp.set_objective(variable, value);
  if (field != Field::kCoefficient) return;
  SetCoefficient(row, variable, value, *milp.mutable_matrix());
  if (twin_row >= 0) SetCoefficient(twin_row, variable, value, *milp.mutable_matrix());
}

bool Place::Takes(double value) const {
  if (field == Field::kRowLower || field == Field::kVariableLower) return value < kInfiniteBound;
  if (field == Field::kRowUpper || field == Field::kVariableUpper) return value > -kInfiniteBound;
  return std::abs(value) <= kLargestCoefficient;
}

std::string_view PlainRowName(std::string_view name) {
  for (const std::string_view prefix : {"c_e_", "c_l_", "c_u_", "r_l_", "r_u_"}) {
    if (name.size() > prefix.size() + 1 && name.starts_with(prefix) && name.ends_with('_'))
      return name.substr(prefix.size(), name.size() - prefix.size() - 1);
  }
  return name;
}

EntryFinder::EntryFinder(const v1::Milp& milp)
    : milp_(milp), rows_(GroupRows()), variables_(VariableNames(milp)) {}

std::vector<std::string> EntryFinder::GroupRows() {
  std::vector<std::string> names;
  for (int row = 0; row < milp_.row_names_size(); ++row) {
    const std::string_view name = PlainRowName(milp_.row_names(row));
    if (milp_.row_names(row).starts_with("r_") && !names.empty() && names.back() == name) {
      groups_.back().twin = row;
    } else {
      names.emplace_back(name);
      groups_.push_back({row});
    }
  }
  return names;
}

absl::StatusOr<std::vector<Place>> EntryFinder::Find(const Entry& entry) const {
  if (entry.kind == Kind::kRhs || entry.kind == Kind::kCoefficient) return FindInRows(entry);
  SOLVENT_ASSIGN_OR_RETURN(const std::vector<int> variables, variables_.FindAll(entry.name));
  Field field = Field::kObjective;
  if (entry.kind != Kind::kObjective) {
    if (variables.empty()) return FindInRows(entry);
    field = entry.kind == Kind::kLower ? Field::kVariableLower : Field::kVariableUpper;
  }
  std::vector<Place> places;
  places.reserve(variables.size());
  for (const int variable : variables) places.push_back({.field = field, .variable = variable});
  return places;
}

absl::StatusOr<std::vector<Place>> EntryFinder::FindInRows(const Entry& entry) const {
  SOLVENT_ASSIGN_OR_RETURN(const std::vector<int> groups, rows_.FindAll(PlainRowName(entry.name)));
  std::vector<Place> places;
  if (entry.kind != Kind::kCoefficient) {
    for (const int group : groups) {
      SOLVENT_ASSIGN_OR_RETURN(places.emplace_back(), FindSide(entry.kind, group));
    }
    return places;
  }
  SOLVENT_ASSIGN_OR_RETURN(const std::vector<int> variables, variables_.FindAll(entry.variable));
  const bool is_pattern = absl::StrContains(entry.name + entry.variable, '*');
  for (const int group : groups) {
    const auto add = [&](int variable) {
      places.push_back({Field::kCoefficient, groups_[group].first, variable, groups_[group].twin});
    };
    if (!is_pattern) {
      std::ranges::for_each(variables, add);
      continue;
    }
    ForEachEntry(milp_.matrix(), groups_[group].first, [&](int variable, double) {
      if (std::ranges::binary_search(variables, variable)) add(variable);
    });
  }
  return places;
}

absl::StatusOr<Place> EntryFinder::FindSide(Kind kind, int group) const {
  const auto [first, twin] = groups_[group];
  const int lower_row = twin >= 0 && milp_.row_lower(twin) > -kInfiniteBound ? twin : first;
  const int upper_row = twin >= 0 && milp_.row_upper(twin) < kInfiniteBound ? twin : first;
  const Place lower{Field::kRowLower, lower_row};
  const Place upper{Field::kRowUpper, upper_row};
  if (kind != Kind::kRhs) return kind == Kind::kLower ? lower : upper;
  if (twin < 0 && lower.Get(milp_) == upper.Get(milp_)) return Place{Field::kRowBoth, first};
  const bool has_lower = lower.Get(milp_) > -kInfiniteBound;
  if (has_lower != (upper.Get(milp_) < kInfiniteBound)) return has_lower ? lower : upper;
  const std::string& name = rows_.names()[group];
  return BadInput("row ", Quote(name), " has ", has_lower ? "two sides" : "no side",
                  "; set lower:", name, " or upper:", name);
}

std::string EntryFinder::Lacks(const Entry& entry) const {
  const bool needs_row = entry.kind == Kind::kRhs || entry.kind == Kind::kCoefficient;
  const absl::StatusOr<std::vector<int>> rows = rows_.FindAll(PlainRowName(entry.name));
  if (needs_row && rows.ok() && rows->empty())
    return absl::StrCat("no row ", Quote(entry.name), "; it has ", ListSome(rows_.names()));
  return absl::StrCat("no variable ", Quote(needs_row ? entry.variable : entry.name),
                      needs_row ? " for coef:ROW:VARIABLE" : "", "; it has ",
                      ListSome(variables_.names()));
}

}  // namespace solvent
