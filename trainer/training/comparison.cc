#include "trainer/training/comparison.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"

namespace solvent {
namespace {

// The means of a few long runs of samples are nearly independent, even if neighbours are not.
constexpr size_t kSerialBlocks = 10;

struct Differences {
  std::vector<double> relative;
  std::vector<double> absolute;
};

Differences Subtract(const std::vector<MeanRegret>& from, const std::vector<MeanRegret>& less) {
  Differences differences;
  for (size_t i = 0; i < from.size(); ++i) {
    const std::optional<double> first = from[i].mean();
    const std::optional<double> second = less[i].mean();
    if (first && second) differences.relative.push_back(*first - *second);
    differences.absolute.push_back(from[i].absolute_mean() - less[i].absolute_mean());
  }
  return differences;
}

double Mean(Doubles values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

// Half the width of a 95% interval for the mean, from the means of contiguous blocks.
double Margin(Doubles values, size_t most_blocks) {
  const size_t blocks = std::min(most_blocks, values.size());
  if (blocks < 2) return 0;
  const double mean = Mean(values);
  double squares = 0;
  for (size_t block = 0; block < blocks; ++block) {
    const size_t start = block * values.size() / blocks;
    const size_t size = (block + 1) * values.size() / blocks - start;
    squares += static_cast<double>(size) * std::pow(Mean(values.subspan(start, size)) - mean, 2);
  }
  return StudentQuantile(static_cast<int>(blocks) - 1) *
         std::sqrt(squares / static_cast<double>((blocks - 1) * values.size()));
}

v1::Interval IntervalOf(Doubles by_sample, Doubles by_task, TestDesign design) {
  const double margin =
      std::hypot(Margin(by_sample, design.serial ? kSerialBlocks : by_sample.size()),
                 design.drawn_tasks ? Margin(by_task, by_task.size()) : 0);
  v1::Interval interval;
  interval.set_low(Mean(by_sample) - margin);
  interval.set_high(Mean(by_sample) + margin);
  return interval;
}

std::string VerdictOf(const v1::Comparison& comparison) {
  std::string subject = comparison.challenger();
  subject.front() = absl::ascii_toupper(subject.front());
  const v1::Interval& interval = comparison.gain_interval();
  std::string_view relation = "cannot be told apart from";
  if (interval.low() > 0) relation = "beats";
  if (interval.high() < 0) relation = "loses to";
  const std::string range = comparison.has_gain_interval()
                                ? absl::StrFormat("95%% interval %+.3g to %+.3g",
                                                  100 * interval.low(), 100 * interval.high())
                                : "one sample gives no interval";
  return absl::StrFormat(
      "%s %s %s: it gains %+.3g points of regret (%s), or %+.3g in the objective's units a "
      "decision.",
      subject, relation, comparison.reference(), 100 * comparison.gain(), range,
      comparison.absolute_gain());
}

}  // namespace

double StudentQuantile(int degrees_of_freedom) {
  constexpr auto kFirst = std::to_array({12.706, 4.303, 3.182, 2.776, 2.571});
  if (degrees_of_freedom <= kFirst.size()) return kFirst[degrees_of_freedom - 1];
  // The Cornish-Fisher expansion about the normal's.
  const double inverse = 1.0 / degrees_of_freedom;
  return 1.95996 + inverse * (2.37227 + inverse * (2.82250 + inverse * 2.55585));
}

std::optional<v1::Comparison> Compare(const TestScores& challenger, const TestScores& reference,
                                      TestDesign design) {
  const Differences by_sample = Subtract(reference.by_sample, challenger.by_sample);
  const Differences by_task = Subtract(reference.by_task, challenger.by_task);
  if (by_sample.relative.empty()) return std::nullopt;
  v1::Comparison comparison;
  comparison.set_challenger(challenger.name);
  comparison.set_reference(reference.name);
  comparison.set_gain(Mean(by_sample.relative));
  comparison.set_absolute_gain(Mean(by_sample.absolute));
  if (by_sample.relative.size() > 1) {
    *comparison.mutable_gain_interval() = IntervalOf(by_sample.relative, by_task.relative, design);
    *comparison.mutable_absolute_gain_interval() =
        IntervalOf(by_sample.absolute, by_task.absolute, design);
  }
  comparison.set_verdict(VerdictOf(comparison));
  return comparison;
}

}  // namespace solvent
