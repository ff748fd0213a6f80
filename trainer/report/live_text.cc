#include "trainer/report/live_text.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace solvent {
namespace {

std::string ListChanges(const google::protobuf::RepeatedPtrField<v1::Change>& changes) {
  constexpr int kMostShown = 5;
  std::string text;
  for (int i = 0; i < std::min(changes.size(), kMostShown); ++i) {
    absl::StrAppend(&text, i > 0 ? ", " : "", changes[i].name(), " (",
                    Amount(changes[i].before(), 3), " to ", Amount(changes[i].now(), 3), ")");
  }
  return text + (changes.size() > kMostShown ? " and others." : ".");
}

std::string LabelOfMeasure(const std::string& name) {
  if (name == "bias") return "bias (truth less forecast)";
  if (name == "error") return "mean absolute error";
  if (name == "coverage") return "errors of a usual size";
  return name == "level" ? "mean of what is predicted" : "mean " + name;
}

}  // namespace

TextTable StalenessTable(const v1::Staleness& staleness) {
  TextTable table = {{"is it stale?", "on record", "new samples", ""}};
  for (const v1::Change& one : staleness.measures()) {
    const auto cell = [&](double value) {
      return one.name() == "coverage" ? absl::StrFormat("%.0f%%", 100 * value) : Amount(value);
    };
    table.push_back({LabelOfMeasure(one.name()), cell(one.before()), cell(one.now()),
                     one.moved() ? "moved" : ""});
  }
  return table;
}

std::vector<std::string> StalenessSentences(const v1::Staleness& staleness) {
  std::vector<std::string> sentences = {staleness.summary()};
  if (staleness.has_expected_objective()) {
    sentences.push_back(absl::StrCat("Its latest decisions were expected to come to ",
                                     Amount(staleness.expected_objective(), 6), ", and came to ",
                                     Amount(staleness.realized_objective(), 6), "."));
  }
  if (!staleness.moved_series().empty())
    sentences.push_back("These series have moved, with their bias before and now: " +
                        ListChanges(staleness.moved_series()));
  if (!staleness.moved_features().empty())
    sentences.push_back("These features have another mean than in training: " +
                        ListChanges(staleness.moved_features()));
  return sentences;
}

}  // namespace solvent
