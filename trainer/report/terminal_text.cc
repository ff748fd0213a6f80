#include "trainer/report/terminal_text.h"

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "common/process.h"
#include "trainer/report/live_text.h"
#include "trainer/report/period_text.h"
#include "trainer/report/result_text.h"

namespace solvent {
namespace {

// Counts the characters of UTF-8 text.
int WidthOf(std::string_view text) {
  return static_cast<int>(std::ranges::count_if(text, [](char c) { return (c & 0xC0) != 0x80; }));
}

// The first column is set to the left, and the others to the right.
std::string Aligned(const TextTable& table) {
  std::vector<int> widths(table.front().size());
  for (const std::vector<std::string>& row : table) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], WidthOf(row[i]));
  }
  std::string text = "\n";
  for (const std::vector<std::string>& row : table) {
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - WidthOf(row[i]), ' ');
      absl::StrAppend(&text, "  ", i == 0 ? row[i] + padding : absl::StrCat(" ", padding, row[i]));
    }
    absl::StripTrailingAsciiWhitespace(&text);
    text += "\n";
  }
  return text;
}

}  // namespace

std::string DescribeRegrets(const v1::JobResult& result) {
  std::string text;
  for (TextTable periods : {PeriodTable(result), ChoiceTable(result)}) {
    for (std::vector<std::string>& row : periods) row.front() = Printable(row.front());
    if (periods.size() > 1) text += Aligned(periods);
  }
  if (result.has_regrets() || result.has_graph_scores()) text += Aligned(RegretTable(result));
  for (const std::vector<std::string>& sentences : {Verdicts(result), Caveats(result)}) {
    if (!sentences.empty()) text += "\n";
    for (const std::string& sentence : sentences) absl::StrAppend(&text, Printable(sentence), "\n");
  }
  if (!result.candidates().empty()) text += Aligned(CandidateTable(result));
  if (result.has_trained_on()) text += Aligned(TrainedOnTable(result.trained_on()));
  return text;
}

std::string DescribeEvaluation(const v1::JobResult& result, int new_samples) {
  std::string text = absl::StrCat(new_samples, " samples");
  if (result.has_trained_on()) {
    absl::StrAppend(&text, " that are new to the model, and ", result.trained_on().samples(),
                    " that it was trained on");
  }
  return absl::StrCat(text, "\n", DescribeRegrets(result), DescribeStaleness(result));
}

std::string DescribeStaleness(const v1::JobResult& result) {
  if (!result.has_staleness()) return "";
  const TextTable table = StalenessTable(result.staleness());
  std::string text = absl::StrCat(table.size() > 1 ? Aligned(table) : "", "\n");
  for (const std::string& sentence : StalenessSentences(result.staleness()))
    absl::StrAppend(&text, Printable(sentence), "\n");
  return text;
}

}  // namespace solvent
