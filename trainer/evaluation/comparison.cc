#include "trainer/evaluation/comparison.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <tuple>

#include "boost/math/distributions/normal.hpp"
#include "boost/math/distributions/students_t.hpp"
#include "trainer/evaluation/verdicts.h"
#include "trainer/models/policies/scenarios.h"

namespace solvent {
namespace {

// The mean of paired differences, and how uncertain it is. Differences in one block may depend on
// each other in any way, and only the blocks count as independent.
class PairedTest {
 public:
  // `blocks` has the block of each pair. If it is empty, each pair is a block of its own.
  explicit PairedTest(std::span<const int> blocks) : blocks_(blocks) {}

  void Add(size_t pair, double difference) {
    Block& block = sums_[blocks_.empty() ? pair : blocks_[pair]];
    for (Block* sums : {&block, &all_}) *sums = {sums->sum + difference, sums->count + 1};
  }

  bool empty() const { return sums_.empty(); }
  bool has_spread() const { return sums_.size() > 1; }
  double mean() const { return all_.sum / all_.count; }

  // Half the width of a 95% interval for the mean.
  double Margin() const {
    return has_spread() ? boost::math::quantile(Student(), 0.975) * StandardError() : 0;
  }

  // The normal deviate that is as unlikely as the mean is, if the true one is zero.
  double Deviate() const {
    if (!has_spread() || mean() == 0) return 0;
    const double t = std::abs(mean()) / StandardError();
    const double tail = std::isfinite(t) ? boost::math::cdf(Student(), -t) : 0;
    return std::copysign(tail > 0 ? boost::math::quantile(boost::math::normal(), tail) : kInfinity,
                         mean());
  }

 private:
  struct Block {
    double sum = 0;
    double count = 0;
  };

  double Freedom() const { return static_cast<double>(sums_.size() - 1); }
  boost::math::students_t Student() const { return {Freedom()}; }
  double StandardError() const {
    double squares = 0;
    for (const auto& [number, block] : sums_)
      squares += block.count * std::pow(block.sum / block.count - mean(), 2);
    return std::sqrt(squares / (Freedom() * all_.count));
  }

  std::span<const int> blocks_;
  std::map<size_t, Block> sums_;
  Block all_;
};

struct Differences {
  PairedTest relative;
  PairedTest absolute;
};

Differences Subtract(const std::vector<MeanRegret>& from, const std::vector<MeanRegret>& less,
                     std::span<const int> blocks, const TailMeasure& measure = {}) {
  std::vector<size_t> pairs;
  for (size_t i = 0; i < from.size(); ++i) {
    if (from[i].decided() > 0 && from[i].failures() + less[i].failures() == 0) pairs.push_back(i);
  }
  const auto losses_of = [&](const std::vector<MeanRegret>& all) {
    std::vector<double> values(pairs.size());
    std::ranges::transform(pairs, values.begin(), [&](size_t i) {
      return measure.weight > 0 ? all[i].mean_objective() : all[i].mean_shortfall();
    });
    return measure.weight > 0 ? measure.Losses(values) : values;
  };
  const std::vector<double> from_losses = losses_of(from);
  const std::vector<double> less_losses = losses_of(less);
  Differences differences{PairedTest(blocks), PairedTest(blocks)};
  for (size_t at = 0; at < pairs.size(); ++at) {
    const size_t i = pairs[at];
    const std::optional<double> first = from[i].mean();
    const std::optional<double> second = less[i].mean();
    if (first && second) differences.relative.Add(i, *first - *second);
    differences.absolute.Add(
        i, BeyondRounding(from_losses[at] - less_losses[at], from[i].mean_objective()));
  }
  return differences;
}

v1::Interval IntervalOf(const PairedTest& by_sample, const PairedTest& by_task, bool drawn_tasks) {
  const double margin = std::hypot(by_sample.Margin(), drawn_tasks ? by_task.Margin() : 0);
  v1::Interval interval;
  interval.set_low(by_sample.mean() - margin);
  interval.set_high(by_sample.mean() + margin);
  return interval;
}

std::int64_t FailuresOf(const TestScores& scores) {
  std::int64_t failures = 0;
  for (const MeanRegret& sample : scores.by_sample) failures += sample.failures();
  return failures;
}

}  // namespace

v1::Comparison Compare(const TestScores& challenger, const TestScores& reference,
                       const TestDesign& design) {
  const Differences by_sample =
      Subtract(reference.by_sample, challenger.by_sample, design.blocks, design.measure);
  const Differences by_task = Subtract(reference.by_task, challenger.by_task, {});
  v1::Comparison comparison;
  comparison.set_challenger(challenger.name);
  comparison.set_reference(reference.name);
  comparison.set_measure(design.measure.Name());
  comparison.set_challenger_failures(FailuresOf(challenger));
  comparison.set_reference_failures(FailuresOf(reference));
  if (!by_sample.relative.empty()) comparison.set_gain(by_sample.relative.mean());
  if (by_sample.relative.has_spread())
    *comparison.mutable_gain_interval() =
        IntervalOf(by_sample.relative, by_task.relative, design.drawn_tasks);
  if (!by_sample.absolute.empty()) comparison.set_absolute_gain(by_sample.absolute.mean());
  if (by_sample.absolute.has_spread()) {
    *comparison.mutable_absolute_gain_interval() =
        IntervalOf(by_sample.absolute, by_task.absolute, design.drawn_tasks);
  }
  comparison.set_verdict(VerdictOf(comparison));
  return comparison;
}

double Evidence(std::span<const CaseRegret> challenger, std::span<const CaseRegret> reference,
                std::span<const int> blocks) {
  const auto fewer_failures = std::ranges::count(reference, true, &CaseRegret::failed) -
                              std::ranges::count(challenger, true, &CaseRegret::failed);
  if (fewer_failures != 0) return fewer_failures > 0 ? kInfinity : -kInfinity;
  PairedTest gains(blocks);
  bool differs = false;
  for (size_t i = 0; i < challenger.size(); ++i) {
    if (challenger[i].failed || reference[i].failed) continue;
    const double gain = reference[i].shortfall - challenger[i].shortfall;
    // Only the verdict on all the gains may depend on the objective's size, or a constant in it
    // would change the last digits of the weights.
    differs |= BeyondRounding(gain, reference[i].objective) != 0;
    gains.Add(i, gain);
  }
  return differs ? gains.Deviate() : 0;
}

double MarginOfMean(Doubles values, std::span<const int> blocks) {
  PairedTest test(blocks);
  for (size_t i = 0; i < values.size(); ++i) test.Add(i, values[i]);
  return test.Margin();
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
      std::ranges::min(result.comparisons(), {}, [&](const v1::Comparison& one) {
        // Only the rival aims at a service level too. With carried state it borrows the model's
        // rule.
        const bool is_rival = one.reference() == kRivalName;
        return std::tuple(is_rival ? !result.carrying().empty() : !result.service().empty(),
                          one.reference_failures(), one.absolute_gain());
      });
}

}  // namespace solvent
