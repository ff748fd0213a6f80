#include "trainer/report/tested_table.h"

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "common/escape.h"

namespace solvent {

std::string TestedTable(const v1::JobReport& report) {
  std::vector<std::string> header;
  for (const std::string& name : report.id_names()) header.push_back(CsvText(name));
  // No variable's name has a space, so these clash with none.
  header.insert(header.end(), {"decision failed", "true objective", "hindsight objective"});
  const size_t first_state = header.size();
  for (const std::string& name : report.state_names()) header.push_back(CsvText(name));
  absl::flat_hash_map<std::string_view, size_t> columns;
  for (const v1::TestedSample& sample : report.tested()) {
    for (const std::string& name : sample.variable_names()) {
      if (columns.emplace(name, header.size()).second) header.push_back(CsvText(name));
    }
  }
  std::string text = absl::StrJoin(header, ",") + "\n";
  std::vector<size_t> places;
  for (const v1::TestedSample& sample : report.tested()) {
    if (!sample.variable_names().empty()) places.clear();
    for (const std::string& name : sample.variable_names()) places.push_back(columns.at(name));
    std::vector<std::string> row;
    for (const std::string& id : sample.ids()) row.push_back(CsvText(id));
    row.resize(header.size());
    row[first_state - 3] = sample.failed() ? "1" : "0";
    if (sample.has_objective()) row[first_state - 2] = CsvNumber(sample.objective());
    if (sample.has_hindsight()) row[first_state - 1] = CsvNumber(sample.hindsight());
    for (int i = 0; i < sample.state_size(); ++i) row[first_state + i] = CsvNumber(sample.state(i));
    for (int j = 0; j < sample.values_size(); ++j) row[places[j]] = CsvNumber(sample.values(j));
    absl::StrAppend(&text, absl::StrJoin(row, ","), "\n");
  }
  return text;
}

}  // namespace solvent
