#include "trainer/evaluation/promises.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <string>
#include <vector>

#include "trainer/evaluation/comparison.h"

namespace solvent {
namespace {

using Tested = google::protobuf::RepeatedPtrField<v1::TestedSample>;

// Wilson's interval, for as many independent trials as would give the margin that the samples
// show. Variables fail together, and so do neighbouring days.
v1::Interval IntervalOfShare(double share, double margin, double samples, double trials) {
  constexpr double kSquare = kClearEvidence * kClearEvidence;
  const double count = margin > 0 && share > 0 && share < 1
                           ? std::min(trials, share * (1 - share) * kSquare / (margin * margin))
                           : samples;
  const double centre = (share * count + kSquare / 2) / (count + kSquare);
  const double half =
      std::sqrt(kSquare * (count * share * (1 - share) + kSquare / 4)) / (count + kSquare);
  v1::Interval interval;
  interval.set_low(std::max(centre - half, 0.0));
  interval.set_high(std::min(centre + half, 1.0));
  return interval;
}

void AddService(const Aims::Service& service, int level, const Tested& tested,
                std::span<const int> blocks, v1::JobResult& result) {
  std::vector<double> shares;
  std::vector<int> own_blocks;
  std::map<std::string, int> misses;
  int most_variables = 0;
  for (int i = 0; i < tested.size(); ++i) {
    if (tested[i].service().empty() || tested[i].service(level).variables() == 0) continue;
    const v1::ServiceOutcome& outcome = tested[i].service(level);
    shares.push_back(1 - static_cast<double>(outcome.missed_size()) / outcome.variables());
    if (blocks.size() == tested.size()) own_blocks.push_back(blocks[i]);
    for (const std::string& name : outcome.missed()) ++misses[name];
    most_variables = std::max(most_variables, outcome.variables());
  }
  if (shares.empty()) return;
  const auto samples = static_cast<double>(shares.size());
  v1::ServiceReached& reached = *result.add_service();
  reached.set_variables(service.variables);
  reached.set_asked(service.level);
  reached.set_level(std::accumulate(shares.begin(), shares.end(), 0.0) / samples);
  *reached.mutable_level_interval() = IntervalOfShare(
      reached.level(), MarginOfMean(shares, own_blocks), samples, samples * most_variables);
  if (most_variables == 1 || misses.empty()) return;
  const auto& [name, count] =
      *std::ranges::max_element(misses, {}, [](const auto& one) { return one.second; });
  reached.set_least_variable(name);
  reached.set_least_level(1 - count / samples);
}

}  // namespace

void CheckPromises(const Aims& aims, const Tested& tested, std::span<const int> blocks,
                   v1::JobResult& result) {
  for (int level = 0; level < aims.service.size(); ++level)
    AddService(aims.service[level], level, tested, blocks, result);
  const auto ranked = std::ranges::count_if(tested, &v1::TestedSample::has_covered);
  if (ranked == 0) return;
  result.mutable_calibration()->set_samples(static_cast<int>(ranked));
  result.mutable_calibration()->set_coverage(
      static_cast<double>(std::ranges::count_if(tested, &v1::TestedSample::covered)) /
      static_cast<double>(ranked));
}

}  // namespace solvent
