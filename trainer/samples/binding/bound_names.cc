#include "trainer/samples/binding/bound_names.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "common/status_macros.h"
#include "trainer/samples/binding/model_names.h"
#include "trainer/samples/labels.h"
#include "trainer/samples/uncertain_columns.h"

namespace solvent {
namespace {

// What a name takes in memory until the table has been rewritten.
constexpr size_t kBoundNameBytes = 400;
// A column named `hour` has no period to say how many hours there are.
constexpr int kLastHourOfDay = 24;
// A larger number in such a column counts from some distant start, and not within a sample.
constexpr int kLastPosition = 100'000;

// A column of hours may give them as 08:00.
std::optional<int> PositionOf(std::string_view label) {
  const std::optional<int> number = WholeNumberOf(absl::StripSuffix(label, ":00"));
  return number && *number >= 0 && *number <= kLastPosition ? number : std::nullopt;
}

std::optional<int> FindClockField(const Table& table, const BoundColumn& bound) {
  std::optional<int> found;
  for (int field = 0; field < bound.fields.size(); ++field) {
    const std::string name = FoldName(table.header[bound.fields[field]]);
    const auto counts = [](const std::string& label) { return label.empty() || PositionOf(label); };
    if ((name != kHourField && name != kSlotField) ||
        !std::ranges::all_of(table.columns[bound.fields[field]].labels, counts)) {
      continue;
    }
    if (found) return std::nullopt;
    found = field;
  }
  return found;
}

// Writes a field as a template does, with a further shift and another width.
std::string FieldText(const NameTemplate::Field& field, int shift, int width) {
  shift += field.shift;
  return absl::StrCat("{", field.name, shift == 0 ? "" : absl::StrFormat("%+d", shift),
                      width == 0 ? "" : absl::StrCat(width == 1 ? ":" : ":0", width), "}");
}

// The rows of one column that have the same labels in its template's fields.
struct LabelledRows {
  std::vector<std::string> labels;
  int position = 0;
  // These are the labels but for the hour or slot, in one spelling.
  std::vector<std::string> series;
  // The rows' index in order of first sight. A name that no row gives has none.
  std::optional<int> group;
};

// Names the rows of one bound column.
class ColumnNamer {
 public:
  ColumnNamer(const Table& table, const Bindings& bindings, int column, ModelNames& model,
              BoundNames& found)
      : table_(table),
        bound_(bindings.columns[column]),
        column_(column),
        clock_(FindClockField(table, bound_)),
        model_(model),
        found_(found) {}

  absl::Status Run(int most_slots, const TableRequest& request, Diagnostics& notes) && {
    SOLVENT_RETURN_IF_ERROR(GroupRows());
    name_of_group_.assign(groups_.size(), BoundNames::kNone);
    const bool is_stored = request.schema != nullptr;
    if (clock_ && is_stored) SOLVENT_RETURN_IF_ERROR(AddOtherPositions(most_slots));
    std::ranges::sort(groups_, [](const LabelledRows& a, const LabelledRows& b) {
      return std::tie(a.series, a.position, a.labels) < std::tie(b.series, b.position, b.labels);
    });
    for (const LabelledRows& group : groups_) SOLVENT_RETURN_IF_ERROR(AddName(group));
    SOLVENT_RETURN_IF_ERROR(CheckSomeFit(is_stored));
    if (!unknown_.empty()) {
      notes.Warn("unbound-rows",
                 absl::StrCat("the model lacks these names, so their rows of ", Quote(bound_.name),
                              " are left out: ", ListSome(unknown_)),
                 "bindings");
    }
    if (clock_ && !is_stored) SOLVENT_RETURN_IF_ERROR(CheckPositions());
    for (int& row : group_of_row_) row = row == BoundNames::kNone ? row : name_of_group_[row];
    found_.name_of_row.push_back(std::move(group_of_row_));
    found_.clock_fields.push_back(clock_);
    return absl::OkStatus();
  }

 private:
  bool HasValue(int row) const {
    return bound_.values && !table_.columns[*bound_.values].numbers.empty() &&
           !std::isnan(table_.columns[*bound_.values].numbers[row]);
  }

  absl::Status GroupRows() {
    absl::flat_hash_map<std::vector<int>, int> group_of_codes;
    std::vector<int> codes;
    group_of_row_.assign(table_.row_count(), BoundNames::kNone);
    for (int row = 0; row < table_.row_count(); ++row) {
      const auto blank = std::ranges::find_if(
          bound_.fields, [&](int field) { return table_.columns[field].Label(row).empty(); });
      // A row of prices names no store, and gives no demand either.
      if (blank != bound_.fields.end() && !HasValue(row)) continue;
      if (blank != bound_.fields.end()) {
        return BadInput(table_.Where(row, *blank), ": the cell is empty, so nothing says which of ",
                        Quote(bound_.name_template.text()), " the row gives");
      }
      codes.clear();
      for (const int field : bound_.fields) codes.push_back(table_.columns[field].codes[row]);
      const auto [group, is_new] = group_of_codes.try_emplace(codes, groups_.size());
      group_of_row_[row] = group->second;
      if (!is_new) continue;
      SOLVENT_RETURN_IF_ERROR(table_.budget.CheckRoom(groups_.size(), kBoundNameBytes));
      AddGroup(row);
    }
    return absl::OkStatus();
  }

  void AddGroup(int row) {
    LabelledRows group{.group = static_cast<int>(groups_.size())};
    for (int field = 0; field < bound_.fields.size(); ++field) {
      const std::string& label = table_.columns[bound_.fields[field]].Label(row);
      if (field == clock_) {
        group.position = *PositionOf(label);
        group.labels.emplace_back(absl::StripSuffix(label, ":00"));
      } else {
        group.labels.push_back(label);
        group.series.push_back(CategoryOf(label));
      }
    }
    groups_.push_back(std::move(group));
  }

  std::vector<std::string> LabelsAt(const LabelledRows& group, int position) const {
    std::vector<std::string> labels = group.labels;
    labels[*clock_] = absl::StrCat(position);
    return labels;
  }

  // A day of 23 hours is decided on a task of 24.
  absl::Status AddOtherPositions(int most_slots) {
    std::map<std::vector<std::string>, int> examples;
    for (int i = 0; i < groups_.size(); ++i) examples.try_emplace(groups_[i].series, i);
    const int last = std::max(most_slots - 1, kLastHourOfDay);
    SOLVENT_RETURN_IF_ERROR(table_.budget.CheckRoom(examples.size() * last, kBoundNameBytes));
    for (const auto& [series, example] : examples) {
      for (int position = 0; position <= last; ++position) {
        std::vector<std::string> labels = LabelsAt(groups_[example], position);
        if (model_.IsStored(bound_.name_template.Expand(labels)))
          groups_.push_back({std::move(labels), position, series});
      }
    }
    return absl::OkStatus();
  }

  absl::Status AddName(const LabelledRows& group) {
    const std::string text = bound_.name_template.Expand(group.labels);
    SOLVENT_ASSIGN_OR_RETURN(const std::optional<std::string> spelling, model_.Find(text));
    if (!spelling) {
      constexpr size_t kMostTried = 20;
      if (unknown_.size() < kMostTried) SOLVENT_RETURN_IF_ERROR(CheckPadding(group, text));
      unknown_.push_back(text);
      return absl::OkStatus();
    }
    const auto [name, is_new] = name_of_text_.try_emplace(*spelling, found_.names.size());
    if (group.group) name_of_group_[*group.group] = name->second;
    if (!is_new) return absl::OkStatus();
    if (last_series_ == nullptr || *last_series_ != group.series) ++found_.series_count;
    last_series_ = &group.series;
    found_.names.push_back(
        {*spelling, column_, found_.series_count - 1, group.position, group.labels});
    return absl::OkStatus();
  }

  // price_10 to price_23 fit whether or not the hour is padded, so the rest would only be left out.
  absl::Status CheckPadding(const LabelledRows& group, const std::string& text) {
    constexpr int kWidest = 6;
    const NameTemplate& given = bound_.name_template;
    for (int field = 0; field < group.labels.size(); ++field) {
      for (int width = 1; width <= kWidest && WholeNumberOf(group.labels[field]); ++width) {
        const std::string other = given.Padded(field, width).Expand(group.labels);
        if (!model_.Find(other).value_or(std::nullopt)) continue;
        return BadInput("`bindings`: ", Quote(given.text()), " gives ", Quote(text),
                        " where the model has ", Quote(other), "; train with the field ",
                        FieldText(given.fields()[field], 0, width));
      }
    }
    return absl::OkStatus();
  }

  absl::Status CheckSomeFit(bool is_stored) const {
    // New samples may be for a task that needs nothing of this column.
    if (!name_of_text_.empty() || (is_stored && column_ > 0)) return absl::OkStatus();
    if (unknown_.empty()) {
      return BadInput("no row fills in all the fields of ", Quote(bound_.name_template.text()));
    }
    return BadInput("`bindings`: ", Quote(bound_.name_template.text()), " gives ",
                    ListSome(unknown_), ", but ", model_.Lacks(unknown_.front()));
  }

  bool Fits(const LabelledRows& group, int position) {
    const std::string name = bound_.name_template.Expand(LabelsAt(group, position));
    return model_.Find(name).value_or(std::nullopt).has_value();
  }

  // Refuses hours or slots that the model counts otherwise, since most of their names would fit.
  absl::Status CheckPositions() {
    const auto is_used = [&](const LabelledRows& one) {
      return name_of_group_[*one.group] != BoundNames::kNone;
    };
    const LabelledRows& example = *std::ranges::find_if(groups_, is_used);
    std::set<int> given;
    std::set<int> used;
    for (const LabelledRows& group : groups_) {
      given.insert(group.position);
      if (is_used(group)) used.insert(group.position);
    }
    const int first = *given.begin();
    const int last = *given.rbegin();
    const NameTemplate::Field& field = bound_.name_template.fields()[*clock_];
    const std::string lead = absl::StrCat("`bindings`: ", Quote(bound_.name_template.text()),
                                          " gives ", ListSome(unknown_), ", which the model lacks");
    for (const auto& [lacked, spare, shift] :
         {std::tuple(first, last + 1, 1), std::tuple(last, first - 1, -1)}) {
      if (used.contains(lacked) || spare + field.shift < 0 || !Fits(example, spare)) continue;
      return BadInput(lead, ". It seems to count from ", first + field.shift + shift, ", so write ",
                      FieldText(field, shift, field.width));
    }
    if (FoldName(field.name) != kSlotField) return absl::OkStatus();
    const int count = last - first + 1;
    if (count > 1 && used.size() == count && Fits(example, last + count)) {
      return BadInput("`bindings`: the table has ", count, " slots in a sample, and the model at ",
                      "least twice as many, so they seem to differ in length");
    }
    const bool are_first = *used.begin() == first && *used.rbegin() - first + 1 == used.size();
    if (!are_first || given.size() < 2 * used.size()) return absl::OkStatus();
    return BadInput(lead, ". The table has ", given.size(), " slots in a sample, and the model ",
                    used.size(), ", so they seem to differ in length; give a row for each of the ",
                    "model's");
  }

  const Table& table_;
  const BoundColumn& bound_;
  const int column_;
  const std::optional<int> clock_;
  ModelNames& model_;
  BoundNames& found_;
  std::vector<LabelledRows> groups_;
  std::vector<int> group_of_row_;
  std::vector<int> name_of_group_;
  absl::flat_hash_map<std::string, int> name_of_text_;
  const std::vector<std::string>* last_series_ = nullptr;
  std::vector<std::string> unknown_;
};

void WarnOfUnboundEntries(const Bindings& bindings, const ModelNames& model, Diagnostics& notes) {
  for (const BoundColumn& bound : bindings.columns) {
    if (bound.fields.empty()) continue;
    const std::vector<std::string> unasked = model.UnaskedEntries(bound.name_template.Pattern());
    if (unasked.empty()) continue;
    notes.Warn("unbound-entries",
               absl::StrCat("no row gives these entries, so they keep the model file's number: ",
                            ListSome(unasked)),
               "bindings");
  }
}

absl::Status CheckBoundOnce(const Bindings& bindings, const BoundNames& found) {
  absl::flat_hash_map<std::string_view, int> columns;
  for (const BoundName& name : found.names) {
    const auto [first, is_new] = columns.try_emplace(name.text, name.column);
    if (is_new) continue;
    return BadInput("`bindings`: columns ", Quote(bindings.columns[first->second].name), " and ",
                    Quote(bindings.columns[name.column].name), " both give ", Quote(name.text));
  }
  return absl::OkStatus();
}

// A row that fills in no template would otherwise vanish unseen.
absl::Status CheckFieldsAreFilled(const Table& table, const Bindings& bindings) {
  for (int row = 0; row < table.row_count(); ++row) {
    const auto is_blank = [&](int field) { return table.columns[field].Label(row).empty(); };
    const auto has_blank = [&](const BoundColumn& bound) {
      return std::ranges::any_of(bound.fields, is_blank);
    };
    if (!std::ranges::all_of(bindings.columns, has_blank)) continue;
    return BadInput(table.Where(row, *std::ranges::find_if(bindings.columns[0].fields, is_blank)),
                    ": the cell is empty, so nothing says which series the row is of");
  }
  return absl::OkStatus();
}

absl::Status MarkKnownEntries(TableRequest& request, BoundNames& found) {
  std::vector<std::string> entries;
  for (const BoundName& name : found.names) {
    if (Entry::Parse(name.text)) entries.push_back(name.text);
  }
  SOLVENT_RETURN_IF_ERROR(AddUncertainColumns(entries, request));
  const NameIndex predicted(request.possible_costs);
  for (BoundName& name : found.names)
    name.is_predicted = !Entry::Parse(name.text) || predicted.FindExactly(name.text);
  if (std::ranges::any_of(found.names, &BoundName::is_predicted)) return absl::OkStatus();
  if (request.schema != nullptr) return BadInput("no row gives anything that the model predicts");
  return BadInput("there is nothing to predict: the table sets entries of the task (",
                  ListSome(entries), "), but no column is bound to a cost. If some entries are ",
                  "known only afterwards, give them to `uncertain_columns`");
}

}  // namespace

absl::StatusOr<BoundNames> FindBoundNames(const Table& table, const Bindings& bindings,
                                          int most_slots, TableRequest& request,
                                          Diagnostics& notes) {
  SOLVENT_RETURN_IF_ERROR(CheckFieldsAreFilled(table, bindings));
  ModelNames model(request);
  BoundNames found;
  for (int column = 0; column < bindings.columns.size(); ++column) {
    SOLVENT_RETURN_IF_ERROR(
        ColumnNamer(table, bindings, column, model, found).Run(most_slots, request, notes));
  }
  SOLVENT_RETURN_IF_ERROR(CheckBoundOnce(bindings, found));
  SOLVENT_RETURN_IF_ERROR(MarkKnownEntries(request, found));
  WarnOfUnboundEntries(bindings, model, notes);
  return found;
}

}  // namespace solvent
