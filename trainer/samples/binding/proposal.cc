#include "trainer/samples/binding/proposal.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <ranges>
#include <set>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "common/status_macros.h"
#include "trainer/files/tables/dates.h"
#include "trainer/samples/binding/name_template.h"
#include "trainer/tasks/task_entries.h"

namespace solvent {
namespace {

// These keep a refusal quick, whatever the sizes of the table and the model.
constexpr int kMostProposalColumns = 200;
constexpr int kRowsToTry = 1000;
constexpr size_t kNamesToTry = 2000;
constexpr size_t kTemplatesToTry = 100;

// A column, the hour or the slot, with its label in each of the rows that are tried.
struct PossibleField {
  std::string name;
  std::vector<std::string> labels;
};

bool IsWordBoundary(std::string_view name, size_t place) {
  if (place == 0 || place == name.size()) return true;
  const auto kind = [](char c) {
    return absl::ascii_isdigit(c) ? 1 : absl::ascii_isalpha(c) ? 2 : 0;
  };
  return kind(name[place - 1]) != kind(name[place]) || kind(name[place]) == 0;
}

class Proposer {
 public:
  Proposer(const Table& table, const TableRequest& request) : table_(table), request_(request) {}

  std::optional<std::string> Run() && {
    FindFields();
    FindTargets();
    const NameIndex targets(targets_);
    std::set<std::string> templates;
    for (const size_t row : {size_t{0}, rows_.size() / 3, rows_.size() - 1}) {
      for (const std::string& name :
           std::span(targets_).first(std::min(kNamesToTry, targets_.size())))
        Generalize(name, 0, row, "", templates);
    }
    const std::vector<NameTemplate> ranked = Rank(templates, targets);
    if (ranked.empty()) return std::nullopt;
    const Proposed proposed = Choose(ranked);
    return proposed.empty() ? std::nullopt : std::optional(Describe(proposed));
  }

 private:
  // A template for each of some columns.
  using Proposed = std::map<int, const NameTemplate*>;

  void FindFields() {
    // A table that is sorted by series shows one series in its first rows, and one that is sorted
    // by time shows one time, so half of the rows are the first, and half are spread over all.
    const int count = table_.row_count();
    for (int i = 0; i < std::min(count, kRowsToTry); ++i) {
      rows_.push_back(i % 2 == 0 || count <= kRowsToTry ? i - (count > kRowsToTry ? i / 2 : 0)
                                                        : static_cast<int>(i * 7919LL % count));
    }
    for (int column = 0; column < table_.columns.size(); ++column) {
      const Column& cells = table_.columns[column];
      if (HoldsDates(cells)) {
        if (!std::exchange(has_dates_, true)) AddClockFields(column);
        continue;
      }
      PossibleField field{table_.header[column]};
      bool is_whole = cells.has_labels() || !cells.numbers.empty();
      for (size_t i = 0; is_whole && i < rows_.size(); ++i) {
        field.labels.push_back(cells.has_labels()
                                   ? cells.Label(rows_[i])
                                   : absl::StrFormat("%.15g", cells.numbers[rows_[i]]));
        is_whole = cells.has_labels() || WholeNumberOf(field.labels.back());
      }
      if (is_whole) fields_.push_back(std::move(field));
    }
  }

  void AddClockFields(int column) {
    v1::DateOrder order = request_.options.date_order();
    if (order == v1::DATE_ORDER_UNSPECIFIED) order = v1::DATE_ORDER_DAY_FIRST;
    auto dates = ReadDates(table_, column, order);
    if (order = v1::DATE_ORDER_MONTH_FIRST; !dates.ok()) dates = ReadDates(table_, column, order);
    if (!dates.ok()) return;
    int step = Date::kSecondsInADay;
    for (const std::optional<Date>& date : *dates)
      step = date ? std::gcd(step, date->second) : step;
    if (step == Date::kSecondsInADay) return;
    constexpr int kHour = 3600;
    for (const auto& [name, length] : {std::pair(kHourField, kHour), std::pair(kSlotField, step)}) {
      if (NameIndex(table_.header).Knows(name) || (name == kSlotField && step == kHour)) continue;
      PossibleField& field = fields_.emplace_back(std::string(name));
      for (const int row : rows_) {
        const std::optional<Date>& date = (*dates)[table_.columns[column].codes[row]];
        field.labels.push_back(absl::StrCat(date ? date->second / length : 0));
      }
      clock_fields_.insert(field.name);
    }
  }

  void FindTargets() {
    std::vector<std::string> entries;
    if (const v1::Milp* milp = request_.models.empty() ? nullptr : request_.models[0].program) {
      // PuLP ends demand[a] with an underscore, which a name need not have.
      for (const std::string& row : milp->row_names())
        entries.push_back(absl::StrCat("rhs:", absl::StripSuffix(PlainRowName(row), "_")));
      for (const std::string& variable : milp->variable_names()) {
        if (request_.options.uncertain_columns().empty()) break;
        for (const char* side : {"upper:", "lower:"}) entries.push_back(side + variable);
      }
    }
    const NameIndex index(entries);
    for (const std::string& pattern : request_.options.uncertain_columns()) {
      for (const int i : index.FindAll(pattern).value_or(std::vector<int>()))
        targets_.push_back(entries[i]);
    }
    if (!targets_.empty()) return;
    targets_ = request_.possible_costs;
    if (!request_.has_cost_map) targets_.insert(targets_.end(), entries.begin(), entries.end());
  }

  // Adds the templates that give `name` in a row, and that begin as `start` does up to `place`.
  void Generalize(std::string_view name, size_t place, size_t row, std::string start,
                  std::set<std::string>& templates) {
    constexpr int kMostSteps = 100'000;
    for (; place < name.size(); start += name[place++]) {
      if (!IsWordBoundary(name, place)) continue;
      for (const PossibleField& field : fields_) {
        const auto [length, format] = Match(name, place, field, row);
        if (length == 0 || absl::StrContains(start, "{" + field.name) || ++steps_ > kMostSteps)
          continue;
        Generalize(name, place + length, row, absl::StrCat(start, "{", field.name, format, "}"),
                   templates);
      }
    }
    // What keeps a number of its own names one series among many, as x_2_{product} does.
    const bool is_general = absl::StrContains(start, '{') && !HasLiteralNumber(start);
    if (is_general && templates.size() < kTemplatesToTry) templates.insert(std::move(start));
  }

  static bool HasLiteralNumber(std::string_view text) {
    bool in_field = false;
    return std::ranges::any_of(text, [&](char c) {
      in_field = c == '{' || (in_field && c != '}');
      return !in_field && absl::ascii_isdigit(c);
    });
  }

  // Returns how much of a name a row's label spells from `place` on, and the format that it needs.
  std::pair<size_t, std::string> Match(std::string_view name, size_t place,
                                       const PossibleField& field, size_t row) const {
    const std::string& label = field.labels[row];
    const std::string_view rest = name.substr(place);
    if (const std::optional<int> number = WholeNumberOf(label)) {
      const std::string_view digits = rest.substr(0, rest.find_first_not_of("0123456789"));
      const std::optional<int> own = WholeNumberOf(digits);
      const bool is_next = own == std::int64_t{*number} + 1 && clock_fields_.contains(field.name);
      if (own != number && !is_next) return {0, ""};
      const bool is_padded = digits.size() > 1 && digits[0] == '0' && digits != label;
      return {digits.size(), absl::StrCat(is_next ? "+1" : "",
                                          is_padded ? absl::StrCat(":0", digits.size()) : "")};
    }
    const std::string folded = FoldName(label);
    const bool fits = !folded.empty() && absl::StartsWithIgnoreCase(rest, folded) &&
                      IsWordBoundary(name, place + folded.size());
    return {fits ? folded.size() : 0, ""};
  }

  // How many of the targets a template gives, or none if most of its names are no target.
  std::ptrdiff_t CountNames(const NameTemplate& one, const NameIndex& targets) const {
    std::vector<const PossibleField*> fields;
    for (const NameTemplate::Field& field : one.fields()) {
      const auto found = std::ranges::find(fields_, field.name, &PossibleField::name);
      if (found == fields_.end()) return 0;
      fields.push_back(&*found);
    }
    absl::flat_hash_set<std::string> names;
    std::vector<std::string> labels(fields.size());
    for (size_t row = 0; row < rows_.size(); ++row) {
      for (size_t i = 0; i < fields.size(); ++i) labels[i] = fields[i]->labels[row];
      names.insert(one.Expand(labels));
    }
    const auto count =
        std::ranges::count_if(names, [&](const std::string& name) { return targets.Knows(name); });
    return 2 * count > std::ssize(names) ? count : 0;
  }

  // Those that give most names come first, and of those the ones with fewest fields.
  std::vector<NameTemplate> Rank(const std::set<std::string>& texts,
                                 const NameIndex& targets) const {
    std::multimap<std::pair<std::ptrdiff_t, size_t>, NameTemplate> by_rank;
    for (const std::string& text : texts) {
      const absl::StatusOr<NameTemplate> parsed = NameTemplate::Parse(text);
      const std::ptrdiff_t count = parsed.ok() ? CountNames(*parsed, targets) : 0;
      if (count > 1) by_rank.emplace(std::pair(-count, parsed->fields().size()), *parsed);
    }
    const auto ranked = std::views::values(by_rank);
    return {ranked.begin(), ranked.end()};
  }

  // Returns the last column of numbers that is no field, and is named by some of the `words`, if
  // any are given.
  std::optional<int> ValueColumn(const NameTemplate& one, std::string_view words) const {
    for (auto column = static_cast<int>(table_.columns.size()) - 1; column >= 0; --column) {
      const std::string& name = table_.header[column];
      const bool is_named = absl::StrContains(absl::StrCat("_", FoldName(words), "_"),
                                              absl::StrCat("_", FoldName(name), "_"));
      if ((is_named || words.empty()) && !table_.columns[column].numbers.empty() &&
          std::ranges::count(one.fields(), name, &NameTemplate::Field::name) == 0) {
        return column;
      }
    }
    return std::nullopt;
  }

  // Whether a template names variables whose costs the model file leaves out.
  bool FillsInCosts(const NameTemplate& one) const {
    if (request_.has_cost_map || request_.models.empty() || Entry::Parse(one.text())) return false;
    const v1::Milp& milp = *request_.models[0].program;
    const std::vector<int> variables =
        EntryFinder(milp).variables().FindAll(one.Pattern()).value_or(std::vector<int>());
    return std::ranges::all_of(variables, [&](int j) { return milp.objective(j) == 0; });
  }

  Proposed Choose(const std::vector<NameTemplate>& ranked) const {
    Proposed proposed;
    for (const NameTemplate& one : ranked) {
      std::optional<int> column = ValueColumn(one, one.Pattern());
      if (!column && FillsInCosts(one)) column = ValueColumn(one, "cost price");
      if (column) proposed.try_emplace(*column, &one);
    }
    for (const std::string_view words : {"y value cost price demand sales", ""}) {
      const std::optional<int> column = ValueColumn(ranked.front(), words);
      if (proposed.empty() && column) proposed[*column] = &ranked.front();
    }
    return proposed;
  }

  std::string Describe(const Proposed& proposed) const {
    std::string text =
        "this table seems to have a row for each time and series, so say what its values are: give";
    const auto is_clock = [&](const auto& field) { return clock_fields_.contains(field.name); };
    bool has_clock = false;
    std::optional<std::string> entries;
    for (const auto& [column, one] : proposed) {
      absl::StrAppend(&text, " `bindings` '", table_.header[column], "=", one->text(), "'");
      has_clock |= std::ranges::any_of(one->fields(), is_clock);
      if (Entry::Parse(one->text())) entries = one->Pattern();
    }
    if (has_clock && request_.options.every().empty()) text += " and `every` 1d";
    if (!entries)
      return text +
             ". Without that, a long table needs the columns 'sample', 'variable' and 'cost'";
    if (request_.options.uncertain_columns().empty()) {
      absl::StrAppend(&text, ". If those entries are known only afterwards, add ",
                      "`uncertain_columns` '", *entries, "'");
    }
    return text;
  }

  const Table& table_;
  const TableRequest& request_;
  std::vector<int> rows_;
  std::vector<PossibleField> fields_;
  std::set<std::string> clock_fields_;
  std::vector<std::string> targets_;
  bool has_dates_ = false;
  int steps_ = 0;
};

}  // namespace

std::optional<std::string> ProposeBinding(TableFile file, const TableRequest& request) {
  const NameIndex costs(request.possible_costs);
  const TablePlan plan{
      .is_expected = [](std::string_view name) { return !name.empty() && !ParseNumber(name); },
      .cells = [&](const std::vector<std::string>& header) -> absl::StatusOr<std::vector<Cells>> {
        // A table that is wide or long has failed for some other reason.
        const auto has_part = [&](const std::string& name) {
          return costs.Knows(name) || Entry::Parse(name) ||
                 absl::EqualsIgnoreCase(name, "variable");
        };
        if (header.size() > kMostProposalColumns || std::ranges::any_of(header, has_part))
          return BadInput("the table has no row for each time and series");
        return std::vector(header.size(), Cells::kNumbersOrLabels);
      },
      .max_cells = request.max_values,
      .allows_units_row = true};
  const absl::StatusOr<Table> table = ReadTable(std::move(file), plan);
  if (!table.ok() || table->row_count() == 0) return std::nullopt;
  return Proposer(*table, request).Run();
}

}  // namespace solvent
