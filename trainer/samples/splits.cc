#include "trainer/samples/splits.h"

#include <algorithm>
#include <numeric>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "common/status_macros.h"

namespace solvent {
namespace {

// Moves the samples from `count` on to `later`. Samples of one time stay together.
void MoveTail(size_t count, const Timeline& timeline, std::vector<int>& earlier,
              std::vector<int>& later) {
  count = timeline.StartOfTime(earlier, count);
  later.assign(earlier.begin() + static_cast<int>(count), earlier.end());
  earlier.resize(count);
}

void ValidateOnLastTenth(const Timeline& timeline, SampleSplit& sets) {
  MoveTail(sets.train.size() - sets.train.size() / 10, timeline, sets.train, sets.validation);
  if (sets.train.empty()) std::swap(sets.train, sets.validation);
}

absl::Status SplitInOrder(size_t samples, const Timeline& timeline, SampleSplit& sets) {
  if (samples < 2) return BadInput("there is one sample; training and testing need one each");
  sets.train.resize(samples);
  std::iota(sets.train.begin(), sets.train.end(), 0);
  MoveTail(9 * samples / 10, timeline, sets.train, sets.test);
  MoveTail(std::min(8 * samples / 10, sets.train.size()), timeline, sets.train, sets.validation);
  if (sets.train.empty()) std::swap(sets.train, sets.validation);
  if (sets.train.empty()) return BadInput("too few samples differ in time to train and test on");
  return absl::OkStatus();
}

absl::Status SplitByColumn(const Table& table, int column, std::span<const int> first_rows,
                           const Timeline& timeline, SampleSplit& sets) {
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
  sets.train = timeline.InOrder(sets.train);
  sets.validation = timeline.InOrder(sets.validation);
  if (sets.validation.empty()) ValidateOnLastTenth(timeline, sets);
  return absl::OkStatus();
}

// Every period is laid out, so that a backtest which cannot have them all is refused at once.
absl::Status SplitForFold(int samples, const Timeline& timeline, const TableRequest::Fold& fold,
                          SampleSplit& sets) {
  const std::int64_t tested =
      fold.period > 0 ? std::int64_t{fold.period} * fold.count : samples / 2;
  if (tested >= samples) {
    return BadInput(fold.count, " periods of ", fold.period, " samples leave none of the ", samples,
                    " to train on; give fewer `folds` or a shorter `period`");
  }
  sets.train.resize(samples);
  std::iota(sets.train.begin(), sets.train.end(), 0);
  const std::vector<size_t> starts = timeline.Periods(sets.train, tested, fold.count);
  if (starts.front() == 0 || std::ranges::adjacent_find(starts) != starts.end()) {
    return BadInput("the ", samples, " samples are too few, or too few differ in time, for ",
                    fold.count, " periods after those that are trained on; give fewer `folds`");
  }
  sets.train.resize(starts[fold.index + 1]);
  MoveTail(starts[fold.index], timeline, sets.train, sets.test);
  ValidateOnLastTenth(timeline, sets);
  return absl::OkStatus();
}

absl::Status LeaveGaps(const Timeline& timeline, SampleSplit& sets) {
  for (std::vector<int>* split : {&sets.train, &sets.validation}) {
    if (split->empty() ||
        (sets.test.empty() && (split == &sets.validation || sets.validation.empty())))
      continue;
    const size_t size = split->size();
    split->resize(timeline.KnownAt(*split, size).size());
    if (!split->empty()) continue;
    return BadInput("a time gap of ", timeline.gap(), " leaves none of the ", size,
                    split == &sets.train ? " training" : " validation", " samples");
  }
  return absl::OkStatus();
}

void WarnOfEarlyTest(const RawSamples& raw, const SampleSplit& sets, Diagnostics& notes) {
  const Doubles times = raw.samples.data.timeline.times();
  if (times.empty() || sets.test.empty()) return;
  const auto time_of = [&](int sample) { return times[sample]; };
  const int tested = std::ranges::min(sets.test, {}, time_of);
  int learned = std::ranges::max(sets.train, {}, time_of);
  if (!sets.validation.empty())
    learned =
        std::ranges::max(learned, std::ranges::max(sets.validation, {}, time_of), {}, time_of);
  // Dates that the user did not name as the time may be too coarse to tell two samples apart.
  if (times[tested] > times[learned] || (times[tested] == times[learned] && !raw.layout.time))
    return;
  notes.Warn("test-before-training",
             absl::StrCat("the test sample on ", raw.table.Where(raw.first_rows[tested]),
                          " is no later than the training sample on ",
                          raw.table.Where(raw.first_rows[learned]),
                          ", so the test may flatter the model"));
}

}  // namespace

absl::StatusOr<SampleSplit> SplitSamples(const RawSamples& raw, const TableRequest& request,
                                         Diagnostics& notes) {
  const Table& table = raw.table;
  const Layout& layout = raw.layout;
  const std::vector<int>& first_rows = raw.first_rows;
  const Timeline& timeline = raw.samples.data.timeline;
  const Doubles times = timeline.times();
  if (request.options.time_gap() < 0)
    return BadInput("time_gap is ", request.options.time_gap(), "; it must not be negative");
  SampleSplit sets;
  std::string note;
  if (request.fold) {
    SOLVENT_RETURN_IF_ERROR(
        SplitForFold(static_cast<int>(first_rows.size()), timeline, *request.fold, sets));
    note = absl::StrCat("those are the samples of period ", request.fold->index + 1, " of ",
                        request.fold->count,
                        ". Each period is decided by a model of the samples before it");
  } else if (request.options.no_test()) {
    sets.train.resize(first_rows.size());
    std::iota(sets.train.begin(), sets.train.end(), 0);
    if (request.validates) ValidateOnLastTenth(timeline, sets);
    note = sets.validation.empty() ? "no sample is tested, and all are trained on"
                                   : "no sample is tested, and the last tenth validates";
  } else if (layout.split) {
    SOLVENT_RETURN_IF_ERROR(SplitByColumn(table, *layout.split, first_rows, timeline, sets));
    note = "the split follows the column 'split'";
  } else {
    SOLVENT_RETURN_IF_ERROR(SplitInOrder(first_rows.size(), timeline, sets));
    note = "the split is 80/10/10";
  }
  const size_t before_gaps = sets.train.size() + sets.validation.size();
  SOLVENT_RETURN_IF_ERROR(LeaveGaps(timeline, sets));

  absl::StrAppend(
      &note, ", in ",
      layout.time ? "order of " + Quote(table.header[*layout.time])
                  : (std::ranges::is_sorted(times) ? "file order" : "order of the samples' dates"));
  if (times.empty()) note += ", since no column gives the samples' times";
  if (const size_t left_out = before_gaps - sets.train.size() - sets.validation.size();
      left_out > 0)
    absl::StrAppend(&note, "; the gaps leave out ", left_out, " samples");
  const auto is_split = [](const std::string& name) {
    return absl::EqualsIgnoreCase(name, "split");
  };
  if (!request.follows_split_column() && std::ranges::any_of(table.header, is_split))
    note += "; the column 'split' plays no part";
  notes.Note("split", std::move(note));
  WarnOfEarlyTest(raw, sets, notes);
  return sets;
}

}  // namespace solvent
