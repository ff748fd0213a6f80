#include "trainer/evaluation/comparison.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "boost/math/distributions/students_t.hpp"
#include "trainer/evaluation/verdicts.h"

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
    if (from[i].decided() == 0 || from[i].failures() + less[i].failures() > 0) continue;
    const std::optional<double> first = from[i].mean();
    const std::optional<double> second = less[i].mean();
    if (first && second) differences.relative.push_back(*first - *second);
    differences.absolute.push_back(BeyondRounding(
        from[i].mean_shortfall() - less[i].mean_shortfall(), from[i].mean_objective()));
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
  const boost::math::students_t student(static_cast<double>(blocks - 1));
  return boost::math::quantile(student, 0.975) *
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

std::int64_t FailuresOf(const TestScores& scores) {
  std::int64_t failures = 0;
  for (const MeanRegret& sample : scores.by_sample) failures += sample.failures();
  return failures;
}

}  // namespace

v1::Comparison Compare(const TestScores& challenger, const TestScores& reference,
                       TestDesign design) {
  const Differences by_sample = Subtract(reference.by_sample, challenger.by_sample);
  const Differences by_task = Subtract(reference.by_task, challenger.by_task);
  v1::Comparison comparison;
  comparison.set_challenger(challenger.name);
  comparison.set_reference(reference.name);
  comparison.set_challenger_failures(FailuresOf(challenger));
  comparison.set_reference_failures(FailuresOf(reference));
  if (!by_sample.relative.empty()) comparison.set_gain(Mean(by_sample.relative));
  if (by_sample.relative.size() > 1)
    *comparison.mutable_gain_interval() = IntervalOf(by_sample.relative, by_task.relative, design);
  if (!by_sample.absolute.empty()) comparison.set_absolute_gain(Mean(by_sample.absolute));
  if (by_sample.absolute.size() > 1) {
    *comparison.mutable_absolute_gain_interval() =
        IntervalOf(by_sample.absolute, by_task.absolute, design);
  }
  comparison.set_verdict(VerdictOf(comparison));
  return comparison;
}

double BeyondRounding(double difference, double objective) {
  return std::abs(difference) <= 1e-12 * std::abs(objective) ? 0 : difference;
}

int Advantage(const v1::Comparison& comparison) {
  if (comparison.challenger_failures() != comparison.reference_failures())
    return comparison.challenger_failures() < comparison.reference_failures() ? 1 : -1;
  if (comparison.absolute_gain_interval().low() > 0) return 1;
  return comparison.absolute_gain_interval().high() < 0 ? -1 : 0;
}

void SetVerdict(v1::JobResult& result) {
  if (result.comparisons().empty()) return;
  *result.mutable_verdict() =
      std::ranges::min(result.comparisons(), {}, [](const v1::Comparison& one) {
        return std::pair(one.reference_failures(), one.absolute_gain());
      });
}

}  // namespace solvent
