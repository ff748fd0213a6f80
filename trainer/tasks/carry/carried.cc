#include "trainer/tasks/carry/carried.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "common/status_macros.h"
#include "trainer/files/quote.h"
#include "trainer/tasks/near_names.h"

namespace solvent {
namespace {

// Returns what a pattern's stars stand for in a name that fits it, whichever tool spelled the name.
std::string StarredPart(std::string_view pattern, std::string_view name) {
  const std::vector<std::string_view> pieces = absl::StrSplit(pattern, '*');
  if (pieces.size() == 1) return "";
  std::string rest = FoldName(WithoutExportNumber(name));
  size_t from = 0;
  for (size_t i = 0; i < pieces.size(); ++i) {
    const std::string piece = FoldName(pieces[i]);
    const size_t at = i + 1 == pieces.size() ? rest.rfind(piece) : rest.find(piece, from);
    if (piece.empty() || at == std::string::npos) continue;
    rest.replace(at, piece.size(), "_");
    from = at + 1;
  }
  return FoldName(rest);
}

std::string NameAt(const v1::Milp& milp, const Place& place) {
  return place.row >= 0 ? std::string(PlainRowName(milp.row_names(place.row)))
                        : VariableName(milp, place.variable);
}

// Returns the places of a carry's entry, by what its stars stand for.
absl::StatusOr<std::map<std::string, Place>> PlacesBySeries(const v1::Milp& milp,
                                                            const EntryFinder& finder,
                                                            const v1::Carry& carry) {
  const std::optional<Entry> entry = Entry::Parse(carry.entry());
  if (!entry || entry->kind == Entry::Kind::kCoefficient ||
      entry->kind == Entry::Kind::kObjective) {
    return BadInput(Quote(carry.entry()),
                    " cannot take a carried amount; give rhs:ROW, lower:NAME or upper:NAME");
  }
  if (std::ranges::count(carry.entry(), '*') != std::ranges::count(carry.variable(), '*')) {
    return BadInput(Quote(carry.variable()), " and ", Quote(carry.entry()),
                    " need equally many '*', which pair their names");
  }
  SOLVENT_ASSIGN_OR_RETURN(const std::vector<Place> places, finder.Find(*entry));
  if (places.empty()) return BadInput("the model file has ", finder.Lacks(*entry));
  std::map<std::string, Place> by_series;
  for (const Place& place : places) {
    if (!by_series.emplace(StarredPart(entry->name, NameAt(milp, place)), place).second)
      return BadInput("two entries that fit ", Quote(carry.entry()), " differ only in spelling");
  }
  return by_series;
}

absl::Status AddPairs(const v1::Milp& milp, const EntryFinder& finder, const v1::Carry& carry,
                      int source, std::vector<CarriedAmount>& amounts) {
  SOLVENT_ASSIGN_OR_RETURN(const std::vector<int> variables,
                           finder.variables().FindAll(carry.variable()));
  if (variables.empty()) {
    return BadInput(Quote(carry.variable()), " matches no variable; the nearest are ",
                    absl::StrJoin(NearNames(carry.variable(), finder.variables().names()), ", "));
  }
  SOLVENT_ASSIGN_OR_RETURN(auto places, PlacesBySeries(milp, finder, carry));
  const std::string kind = carry.entry().substr(0, carry.entry().find(':') + 1);
  for (const int j : variables) {
    const std::string name = VariableName(milp, j);
    const auto paired = places.extract(StarredPart(carry.variable(), name));
    if (paired.empty())
      return BadInput("no entry that fits ", Quote(carry.entry()), " pairs with ", Quote(name));
    amounts.push_back(
        {j, paired.mapped(), name, kind + NameAt(milp, paired.mapped()), source, paired.key()});
  }
  if (places.empty()) return absl::OkStatus();
  return BadInput("no variable that fits ", Quote(carry.variable()), " pairs with ",
                  Quote(kind + NameAt(milp, places.begin()->second)));
}

}  // namespace

absl::StatusOr<std::vector<CarriedAmount>> FindCarried(
    const v1::Milp& milp, const google::protobuf::RepeatedPtrField<v1::Carry>& carry) {
  const EntryFinder finder(milp);
  std::vector<CarriedAmount> amounts;
  for (int source = 0; source < carry.size(); ++source)
    SOLVENT_RETURN_IF_ERROR(AddPairs(milp, finder, carry[source], source, amounts));
  std::set<Place> places;
  for (const CarriedAmount& amount : amounts) {
    if (!places.insert(amount.place).second)
      return BadInput("two variables are carried to ", Quote(amount.entry_name));
    if (std::abs(amount.place.Get(milp)) >= kInfiniteBound) {
      return BadInput(Quote(amount.entry_name),
                      " is infinite in the model file, which has to give a state to start from");
    }
  }
  return amounts;
}

std::vector<double> StateOf(Carried carried, const v1::Milp& milp) {
  std::vector<double> state;
  state.reserve(carried.size());
  for (const CarriedAmount& amount : carried) state.push_back(amount.place.Get(milp));
  return state;
}

void SetState(Carried carried, Doubles state, v1::Milp& milp) {
  for (size_t i = 0; i < carried.size(); ++i) carried[i].place.Set(state[i], milp);
}

std::vector<double> HandedOnBy(Carried carried, const v1::Milp& milp, Doubles point) {
  std::vector<double> state;
  state.reserve(carried.size());
  for (const CarriedAmount& amount : carried) {
    const int j = amount.variable;
    state.push_back(std::max(milp.variable_lower(j), std::min(point[j], milp.variable_upper(j))));
  }
  return state;
}

}  // namespace solvent
