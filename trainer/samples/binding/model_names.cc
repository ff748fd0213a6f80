#include "trainer/samples/binding/model_names.h"

#include "absl/strings/match.h"
#include "common/milp.h"
#include "common/status_macros.h"

namespace solvent {

ModelNames::ModelNames(const TableRequest& request)
    : has_stored_model_(request.schema != nullptr),
      has_cost_map_(request.has_cost_map),
      costs_(request.possible_costs) {
  for (const TableRequest::Model& model : request.models) {
    if (model.program != nullptr) programs_.push_back(model.program);
  }
  if (!programs_.empty()) finders_.emplace_back(*programs_.front());
}

absl::StatusOr<std::optional<std::string>> ModelNames::Find(const std::string& name) {
  // A label with a '*' would be taken for a pattern.
  if (absl::StrContains(name, '*')) return std::nullopt;
  const std::optional<Entry> entry = Entry::Parse(name);
  SOLVENT_ASSIGN_OR_RETURN(std::optional<int> cost, costs_.Find(name));
  // The entry rhs:a has the same words as a variable rhs_a.
  if (cost && entry.has_value() != Entry::Parse(costs_.names()[*cost]).has_value()) cost.reset();
  const std::string& spelling = cost && has_stored_model_ ? costs_.names()[*cost] : name;
  if (entry) {
    SOLVENT_ASSIGN_OR_RETURN(std::optional<std::string> found, FindEntry(*entry, spelling));
    if (!cost) return found;
  }
  if (!cost) return std::nullopt;
  return cost_spellings_.try_emplace(*cost, spelling).first->second;
}

absl::StatusOr<std::optional<std::string>> ModelNames::FindEntry(const Entry& entry,
                                                                 const std::string& name) {
  // A history is read with no programs, and keeps whatever series it has.
  if (programs_.empty()) return name;
  for (int i = 0; i < programs_.size(); ++i) {
    if (i == finders_.size()) finders_.emplace_back(*programs_[i]);
    SOLVENT_ASSIGN_OR_RETURN(const std::vector<Place> places, finders_[i].Find(entry));
    if (!places.empty()) return entry_spellings_.try_emplace({i, places[0]}, name).first->second;
  }
  return std::nullopt;
}

std::vector<std::string> ModelNames::UnaskedEntries(const std::string& pattern) const {
  const std::optional<Entry> entry = Entry::Parse(pattern);
  if (!entry || finders_.empty()) return {};
  const v1::Milp& milp = *programs_.front();
  const std::string kind = pattern.substr(0, pattern.find(':') + 1);
  std::vector<std::string> names;
  for (const Place& place : finders_.front().Find(*entry).value_or(std::vector<Place>())) {
    if (entry_spellings_.contains({0, place})) continue;
    std::string name = kind;
    if (place.row >= 0) name += PlainRowName(milp.row_names(place.row));
    if (place.variable >= 0)
      absl::StrAppend(&name, place.row >= 0 ? ":" : "", VariableName(milp, place.variable));
    if (!IsStored(name)) names.push_back(std::move(name));
  }
  return names;
}

std::string ModelNames::Lacks(const std::string& name) const {
  if (const std::optional<Entry> entry = Entry::Parse(name); entry && !finders_.empty())
    return "the model has " + finders_.front().Lacks(*entry);
  if (!finders_.empty() && finders_.front().HasRow(name))
    return absl::StrCat(Quote(name), " is a row; for its right-hand side, begin with 'rhs:'");
  return absl::StrCat(has_cost_map_ ? "the cost map has no cost " : "the model has no variable ",
                      Quote(name), "; it has ", ListSome(costs_.names()));
}

}  // namespace solvent
