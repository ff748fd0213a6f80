#include "trainer/samples/splits.h"

#include <algorithm>
#include <numeric>

#include "absl/strings/ascii.h"
#include "common/status_macros.h"

namespace solvent {
namespace {

// Moves the samples from `count` on to `later`. Samples of one time stay together.
void MoveTail(size_t count, Doubles times, std::vector<int>& earlier, std::vector<int>& later) {
  while (!times.empty() && count > 0 && count < earlier.size() &&
         times[earlier[count - 1]] == times[earlier[count]]) {
    --count;
  }
  later.assign(earlier.begin() + static_cast<int>(count), earlier.end());
  earlier.resize(count);
}

absl::Status SplitInOrder(size_t samples, Doubles times, SampleSplit& sets) {
  if (samples < 2) return BadInput("there is one sample; training and testing need one each");
  sets.train.resize(samples);
  std::iota(sets.train.begin(), sets.train.end(), 0);
  MoveTail(9 * samples / 10, times, sets.train, sets.test);
  MoveTail(std::min(8 * samples / 10, sets.train.size()), times, sets.train, sets.validation);
  if (sets.train.empty()) std::swap(sets.train, sets.validation);
  if (sets.train.empty()) return BadInput("too few samples differ in time to train and test on");
  return absl::OkStatus();
}

absl::Status SplitByColumn(const Table& table, int column, std::span<const int> first_rows,
                           Doubles times, SampleSplit& sets) {
  const Column& cells = table.columns[column];
  std::vector<std::vector<int>*> splits;
  for (const std::string& label : cells.labels) {
    const std::string name = absl::AsciiStrToLower(label);
    if (name != "train" && name != "validation" && name != "test") {
      return BadInput(table.Where(cells.RowOf(static_cast<int>(splits.size())), column), ": ",
                      Quote(label), " is not train, validation or test");
    }
    splits.push_back(name == "train" ? &sets.train : &sets.validation);
    if (name == "test") splits.back() = &sets.test;
  }
  for (int sample = 0; sample < first_rows.size(); ++sample)
    splits[cells.codes[first_rows[sample]]]->push_back(sample);
  if (sets.train.empty() || sets.test.empty()) {
    return BadInput("column 'split' names no '", sets.train.empty() ? "train" : "test", "' rows");
  }
  if (sets.validation.empty())
    MoveTail(sets.train.size() - sets.train.size() / 10, times, sets.train, sets.validation);
  if (sets.train.empty()) std::swap(sets.train, sets.validation);
  return absl::OkStatus();
}

absl::Status LeaveGaps(size_t gap, Doubles times, SampleSplit& sets) {
  for (std::vector<int>* split : {&sets.train, &sets.validation}) {
    if (split->empty()) continue;
    const size_t size = split->size();
    std::vector<int> left_out;
    MoveTail(size - std::min(gap, size), times, *split, left_out);
    if (!split->empty()) continue;
    return BadInput("a time gap of ", gap, " leaves none of the ", size,
                    split == &sets.train ? " training" : " validation", " samples");
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<SampleSplit> SplitSamples(const RawSamples& raw, int gap, Diagnostics& notes) {
  const Table& table = raw.table;
  const Layout& layout = raw.layout;
  const std::vector<int>& first_rows = raw.first_rows;
  const Doubles times = raw.times;
  if (gap < 0) return BadInput("time_gap is ", gap, "; it must not be negative");
  SampleSplit sets;
  SOLVENT_RETURN_IF_ERROR(layout.split
                              ? SplitByColumn(table, *layout.split, first_rows, times, sets)
                              : SplitInOrder(first_rows.size(), times, sets));
  SOLVENT_RETURN_IF_ERROR(LeaveGaps(gap, times, sets));

  std::string note =
      layout.split ? "the split follows the column 'split'" : "the split is 80/10/10";
  absl::StrAppend(&note, ", in ",
                  layout.time ? "order of " + Quote(table.header[*layout.time]) : "file order");
  const size_t used = sets.train.size() + sets.validation.size() + sets.test.size();
  if (gap > 0)
    absl::StrAppend(&note, "; the gaps leave out ", first_rows.size() - used, " samples");
  notes.Note("split", std::move(note));
  if (layout.time && times[sets.test.front()] <= times[sets.train.back()]) {
    notes.Warn("test-before-training",
               absl::StrCat("the test sample on ", table.Where(first_rows[sets.test.front()]),
                            " is no later than the training sample on ",
                            table.Where(first_rows[sets.train.back()]),
                            ", so the test may flatter the model"));
  }
  return sets;
}

}  // namespace solvent
