#include "trainer/samples/resolution.h"

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "common/status_macros.h"

namespace solvent {
namespace {

// The names that differ only in the number at their end.
struct NumberedNames {
  // Each number's name, and whether the model predicts it.
  std::map<int, std::pair<std::string, bool>> by_number;

  // How many there are for each predicted one, if those are the first few and the rest follow on.
  int Ratio() const {
    const auto is_predicted = [](const auto& one) { return one.second.second; };
    const auto predicted = std::ranges::count_if(by_number, is_predicted);
    const int span = by_number.rbegin()->first - by_number.begin()->first + 1;
    if (predicted < 2 || span != by_number.size() || span % predicted != 0 ||
        !std::ranges::is_partitioned(by_number, is_predicted)) {
      return 0;
    }
    return static_cast<int>(span / predicted);
  }
};

std::map<std::string, NumberedNames> GroupByStem(const std::vector<std::string>& names,
                                                 const NameIndex& predicted) {
  std::map<std::string, NumberedNames> groups;
  for (const std::string& name : names) {
    const std::string folded = FoldName(name);
    const size_t digits = folded.find_last_not_of("0123456789") + 1;
    if (int number = 0; absl::SimpleAtoi(folded.substr(digits), &number) && number < 100'000)
      groups[folded.substr(0, digits)].by_number[number] = {name, predicted.Knows(name)};
  }
  return groups;
}

// A market that went over to quarter-hours leaves the later columns blank in the earlier rows.
std::optional<int> RowThatChanges(const Table& table, const std::string& name) {
  const auto column = std::ranges::find(table.header, name) - table.header.begin();
  if (column == table.header.size()) return std::nullopt;
  const std::vector<double>& numbers = table.columns[column].numbers;
  const auto is_blank = [](double number) { return std::isnan(number); };
  if (numbers.empty() || !is_blank(numbers.front()) ||
      !std::ranges::is_partitioned(numbers, is_blank))
    return std::nullopt;
  const auto row = std::ranges::partition_point(numbers, is_blank) - numbers.begin();
  return row < numbers.size() ? std::optional<int>(row) : std::nullopt;
}

}  // namespace

absl::Status CheckResolution(const TableRequest& request, const Table& table, const Layout& layout,
                             Diagnostics& notes) {
  // Without a map or a stored model, a column that is named like a cost is refused as a leak.
  if (!request.has_cost_map && request.schema == nullptr) return absl::OkStatus();
  const std::vector<std::string>& names =
      layout.is_long() ? table.columns[*layout.variable].labels : table.header;
  for (const auto& [stem, group] : GroupByStem(names, NameIndex(request.possible_costs))) {
    // These cut an hour into halves, quarters, ten minutes and five.
    const int ratio = group.Ratio();
    if (ratio != 2 && ratio != 4 && ratio != 6 && ratio != 12) continue;
    const std::string& last = group.by_number.rbegin()->second.first;
    const std::string text = absl::StrCat(
        "the table has ", group.by_number.begin()->second.first, " to ", last, ", which is ", ratio,
        " for each that the model predicts. If they have a finer resolution, such as quarter-hours "
        "for hours, then the first few are misread as the whole: give the means of each ",
        ratio, " instead");
    if (const std::optional<int> row = RowThatChanges(table, last); row && !request.is_accepted)
      return BadInput("from ", table.Where(*row), " on, ", text);
    notes.Warn("finer-resolution", text);
  }
  return absl::OkStatus();
}

}  // namespace solvent
