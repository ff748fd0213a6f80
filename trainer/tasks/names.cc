#include "trainer/tasks/names.h"

#include <fnmatch.h>

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "common/status_macros.h"
#include "trainer/files/utf8_text.h"
#include "trainer/tasks/dated_names.h"

namespace solvent {
namespace {

std::string Fold(std::string_view name, bool keep_stars) {
  std::string folded;
  bool in_gap = false;
  for (const char c : LowerCase(name)) {
    if (absl::ascii_isascii(c) && !absl::ascii_isalnum(c) && (!keep_stars || c != '*')) {
      in_gap = !folded.empty();
      continue;
    }
    if (std::exchange(in_gap, false)) folded += '_';
    folded += c;
  }
  return folded;
}

std::string PulpName(std::string name) {
  std::ranges::replace_if(name, [](char c) { return absl::StrContains("-+[] >/", c); }, '_');
  return name;
}

// What PuLP's users get for x[a,1] from a dictionary of pairs: x_('a',_1).
std::string PulpTupleName(std::string_view name, size_t open) {
  std::vector<std::string> indices =
      absl::StrSplit(name.substr(open + 1, name.size() - open - 2), ',');
  for (std::string& index : indices) {
    if (int ignored = 0; !absl::SimpleAtoi(index, &ignored)) index = absl::StrCat("'", index, "'");
  }
  return PulpName(absl::StrCat(name.substr(0, open), "_(", absl::StrJoin(indices, ", "), ")"));
}

// The tools' own rules tell apart names with the same words, such as x[1] and x[-1].
std::vector<std::string> Rewritings(std::string_view name) {
  // With a model file for each day, most names are looked for in vain in most files.
  if (std::ranges::all_of(name, [](char c) { return absl::ascii_isalnum(c) || c == '_'; }))
    return {std::string(name)};
  const std::string tight = absl::StrReplaceAll(Composed(name), {{", ", ","}});
  std::vector<std::string> all = {tight, PyomoName(tight), PulpName(tight)};
  if (const size_t open = tight.find('['); open != std::string::npos && tight.ends_with(']')) {
    all.push_back(PulpName(absl::StrReplaceAll(tight, {{",", "_"}, {"]", ""}})));
    all.push_back(PulpTupleName(tight, open));
  }
  all.push_back(absl::StrReplaceAll(name, {{" ", ""}}));
  all.erase(std::ranges::unique(all).begin(), all.end());
  return all;
}

bool WithinSlips(std::string_view a, std::string_view b, int slips) {
  const size_t same = std::ranges::mismatch(a, b).in1 - a.begin();
  a.remove_prefix(same);
  b.remove_prefix(same);
  if (a.empty() || b.empty()) return a.size() + b.size() <= slips;
  if (slips == 0) return false;
  const bool swapped = a.size() > 1 && b.size() > 1 && a[0] == b[1] && a[1] == b[0];
  return WithinSlips(a.substr(1), b.substr(1), slips - 1) ||
         WithinSlips(a.substr(1), b, slips - 1) || WithinSlips(a, b.substr(1), slips - 1) ||
         (swapped && WithinSlips(a.substr(2), b.substr(2), slips - 1));
}

}  // namespace

std::string FoldName(std::string_view name) { return Fold(name, /*keep_stars=*/false); }

std::string PyomoName(std::string_view name) {
  std::string rewritten;
  for (const char c : name) {
    if (absl::StrContains("([{", c)) {
      rewritten += '(';
    } else if (absl::StrContains(")]}", c)) {
      rewritten += ')';
    } else if (!ContinuesCharacter(c)) {
      rewritten += absl::ascii_isalnum(c) ? c : '_';
    }
  }
  return rewritten;
}

bool DifferInCaseOrSpacesAlone(std::string_view a, std::string_view b) {
  return absl::EqualsIgnoreCase(absl::StrReplaceAll(a, {{" ", ""}}),
                                absl::StrReplaceAll(b, {{" ", ""}}));
}

bool FoldsBefore(std::string_view a, std::string_view b) {
  return std::pair(FoldName(a), absl::AsciiStrToLower(a)) <
         std::pair(FoldName(b), absl::AsciiStrToLower(b));
}

NameIndex::NameIndex(std::vector<std::string> names) : names_(std::move(names)) {
  for (Map* map : {&exact_, &lower_case_, &folded_}) map->reserve(names_.size());
  absl::flat_hash_map<std::string_view, int> stems;
  if (std::ranges::any_of(names_,
                          [](const auto& name) { return WithoutExportNumber(name) != name; })) {
    for (const std::string& name : names_) ++stems[WithoutExportNumber(name)];
  }
  for (int i = 0; i < names_.size(); ++i) {
    const auto add = [i](Map& map, std::string_view key) {
      if (key.empty()) return;
      const auto [entry, is_new] = map.try_emplace(key, Fits{i});
      if (!is_new && entry->second.first != i) entry->second.second = i;
    };
    add(exact_, names_[i]);
    add(lower_case_, LowerCase(names_[i]));
    add(folded_, FoldName(names_[i]));
    if (const std::string_view stem = WithoutExportNumber(names_[i]);
        stem != names_[i] && stems[stem] == 1) {
      numbered_.insert(names_[i]);
      add(exact_, stem);
      add(lower_case_, LowerCase(stem));
      add(folded_, FoldName(stem));
    }
    for (const DatedName& dated : ReadDatedName(WithoutExportNumber(names_[i]))) {
      add(dated.utc.empty() ? dated_ : by_local_time_, FoldName(dated.local));
      add(by_utc_, FoldName(dated.utc));
    }
  }
}

// An exporter's numbers change from file to file, as variables come and go.
std::optional<NameIndex::Fits> NameIndex::Lookup(std::string_view name) const {
  const std::string_view stem = WithoutExportNumber(name);
  if (stem == name || exact_.contains(name)) return LookupSpelling(name);
  const std::optional<Fits> fits = LookupSpelling(stem);
  return fits ? fits : LookupSpelling(name);
}

std::optional<NameIndex::Fits> NameIndex::LookupSpelling(std::string_view name) const {
  if (const auto found = exact_.find(name); found != exact_.end()) return found->second;
  const std::vector<std::string> spellings = Rewritings(name);
  for (const std::string& spelling : spellings) {
    if (const auto found = exact_.find(spelling); found != exact_.end()) return found->second;
  }
  for (const std::string& spelling : spellings) {
    const auto found = lower_case_.find(LowerCase(spelling));
    if (found != lower_case_.end()) return found->second;
  }
  const auto found = folded_.find(FoldName(name));
  return found == folded_.end() ? LookupDates(name) : found->second;
}

// Two times that both have offsets are compared as instants, and any others by the local clock.
std::optional<NameIndex::Fits> NameIndex::LookupDates(std::string_view name) const {
  if (dated_.empty() && by_local_time_.empty()) return std::nullopt;
  std::optional<Fits> fits;
  const auto look = [&fits](const Map& map, std::string_view key) {
    const auto found = map.find(FoldName(key));
    if (found == map.end()) return false;
    if (!fits) fits = found->second;
    if (fits->first != found->second.first) fits->second = found->second.first;
    return true;
  };
  for (const DatedName& dated : ReadDatedName(name)) {
    if (look(by_utc_, dated.utc) || look(dated_, dated.local)) continue;
    dated.utc.empty() ? look(by_local_time_, dated.local) : look(dated_, dated.with_offset);
  }
  return fits;
}

absl::StatusOr<std::optional<int>> NameIndex::Find(std::string_view name) const {
  const std::optional<Fits> fits = Lookup(name);
  if (!fits) return std::nullopt;
  if (!fits->second) return fits->first;
  return BadInput(Quote(name), " could be ", Quote(names_[fits->first]), " or ",
                  Quote(names_[*fits->second]), "; write it as one of these");
}

std::optional<int> NameIndex::FindExactly(std::string_view name) const {
  const auto found = exact_.find(name);
  return found == exact_.end() ? std::nullopt : std::optional(found->second.first);
}

absl::StatusOr<std::vector<int>> NameIndex::FindAll(std::string_view pattern) const {
  std::vector<int> all;
  if (!absl::StrContains(pattern, '*')) {
    SOLVENT_ASSIGN_OR_RETURN(const std::optional<int> one, Find(pattern));
    if (one) all.push_back(*one);
    return all;
  }
  const std::string folded = Fold(pattern, /*keep_stars=*/true);
  std::vector<int> by_dates;
  const std::string dated = Fold(WithPlainDates(pattern), /*keep_stars=*/true);
  for (int i = 0; i < names_.size(); ++i) {
    const std::string_view name =
        numbered_.contains(names_[i]) ? WithoutExportNumber(names_[i]) : names_[i];
    if (fnmatch(folded.c_str(), FoldName(name).c_str(), 0) == 0) all.push_back(i);
    if (all.empty() && fnmatch(dated.c_str(), FoldName(WithPlainDates(name)).c_str(), 0) == 0)
      by_dates.push_back(i);
  }
  return all.empty() ? by_dates : all;
}

bool IsMisspelling(std::string_view column, std::string_view variable) {
  if (column.size() == variable.size() + 5) {
    return (column.starts_with("cost_") && column.ends_with(variable)) ||
           (column.ends_with("_cost") && column.starts_with(variable));
  }
  const size_t longer = std::max(column.size(), variable.size());
  if (!WithinSlips(column, variable, (longer >= 3 ? 1 : 0) + (longer >= 9 ? 1 : 0))) return false;
  const auto part = [](std::string_view name, bool digits) {
    std::string kept(name);
    std::erase_if(kept, [&](char c) { return absl::ascii_isdigit(c) != digits; });
    return kept;
  };
  // level_0 beside the variable level_1 is the level at the start, but x_1 may be meant as x_01.
  const std::string digits = part(column, true);
  const std::string own_digits = part(variable, true);
  int number = 0;
  int own_number = 0;
  return digits.empty() || own_digits.empty()
             ? part(column, false) != part(variable, false)
             : absl::SimpleAtoi(digits, &number) && absl::SimpleAtoi(own_digits, &own_number) &&
                   number == own_number;
}

std::string_view WithoutExportNumber(std::string_view name) {
  const size_t mark = name.find_last_not_of("0123456789");
  const bool has_one =
      mark != std::string_view::npos && mark > 0 && mark + 1 < name.size() && name[mark] == '#';
  return has_one ? name.substr(0, mark) : name;
}

}  // namespace solvent
