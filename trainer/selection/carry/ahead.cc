#include "trainer/selection/carry/ahead.h"

#include <algorithm>
#include <functional>
#include <tuple>
#include <utility>

#include "common/parallel.h"
#include "common/status_macros.h"
#include "trainer/selection/averaging/fitted_forecasters.h"
#include "trainer/selection/averaging/forecaster_specs.h"

namespace solvent {
namespace {

// With the sample's own they make a week of days.
constexpr int kPeriodsAhead = 6;
// A plan follows the difference between the periods' forecasts, in which one forecaster's quirks
// would pass for news. More than these gained nothing.
constexpr size_t kForecastersOfNext = 4;
constexpr size_t kRidgesOfLater = 3;

struct WeighedSpec {
  ForecasterSpec spec;
  double weight;
};

// Returns up to `count` forecasters with the most weight, and their shares of it. The user's
// forecast is of the sample's own period, so none here builds on it.
std::vector<WeighedSpec> HeaviestSpecs(const Dataset& data, std::span<const v1::Candidate> weighed,
                                       size_t count, bool ridge_alone) {
  std::vector<WeighedSpec> specs;
  for (ForecasterSpec& spec : ForecasterSpecs(data)) {
    if (spec.corrects_forecast || (ridge_alone && spec.kind != kRidgeKind)) continue;
    const auto found = std::ranges::find(weighed, spec.name, &v1::Candidate::name);
    specs.push_back({std::move(spec), found == weighed.end() ? 0 : found->weight()});
  }
  std::ranges::stable_sort(specs, std::greater(), [](const WeighedSpec& one) {
    return std::tuple(one.weight, one.spec.kind == kRidgeKind,
                      one.spec.rows == ForecasterSpec::Rows::kForEachSample,
                      one.spec.in_level_units);
  });
  if (specs.front().weight == 0) specs.front().weight = 1;
  specs.resize(std::min(count, specs.size()));
  std::erase_if(specs, [](const WeighedSpec& one) { return one.weight == 0; });
  double total = 0;
  for (const WeighedSpec& one : specs) total += one.weight;
  for (WeighedSpec& one : specs) one.weight /= total;
  return specs;
}

// Gives each of some samples the costs of the one `lead` after it, and returns those that have one.
std::span<const int> Shift(const Dataset& data, std::span<const int> samples, size_t lead,
                           Dataset& shifted) {
  const size_t width = data.cost_names.size();
  const size_t count = samples.size() - std::min(lead, samples.size());
  for (size_t place = 0; place < count; ++place) {
    const size_t now = samples[place];
    const size_t later = samples[place + lead];
    for (size_t k = 0; k < width; ++k) {
      shifted.costs[now * width + k] = data.Costs(later)[k];
      if (!data.absent.empty())
        shifted.absent[now * width + k] = !data.Has(now, k) || !data.Has(later, k);
    }
  }
  return samples.first(count);
}

}  // namespace

AheadForecasters::AheadForecasters(const Dataset& data, std::span<const v1::Candidate> weighed,
                                   FitRequest request)
    : data_(data), folds_(MakeTimeFolds(data)), request_(std::move(request)) {
  for (size_t lead = 1; lead <= kPeriodsAhead; ++lead) {
    // What is carried is worth most to the next period, so only that one gets slow forecasters.
    const bool is_next = lead == 1;
    for (auto& [spec, weight] :
         HeaviestSpecs(data, weighed, is_next ? kForecastersOfNext : kRidgesOfLater,
                       /*ridge_alone=*/!is_next))
      members_.push_back({lead, std::move(spec), weight});
  }
}

absl::Status AheadForecasters::FitOnTrial(v1::Carrying& carrying) {
  return Fit(folds_.FitOf(folds_.tuning), folds_.HeldOutOf(folds_.tuning), carrying);
}

absl::Status AheadForecasters::FitForJudging(v1::Carrying& carrying) {
  return Fit(folds_.FitOf(folds_.folds.back()), {}, carrying);
}

absl::Status AheadForecasters::FitToAll(v1::Carrying& carrying) {
  return Fit(folds_.samples, {}, carrying);
}

absl::Status AheadForecasters::Fit(std::span<const int> samples, std::span<const int> held_out,
                                   v1::Carrying& carrying) {
  std::vector<v1::Forecaster> fitted(members_.size());
  SOLVENT_RETURN_IF_ERROR(
      ForEachInParallel(members_.size(), FitsAtOnce(data_), [&](size_t i) -> absl::Status {
        Member& member = members_[i];
        Dataset shifted = data_;
        FitRequest request = request_;
        // Of a very short history, the farthest period that it has stands in for those beyond.
        request.samples = Shift(data_, samples, std::min(member.lead, samples.size() - 1), shifted);
        request.held_out = Shift(data_, held_out, member.lead, shifted);
        SOLVENT_ASSIGN_OR_RETURN(fitted[i],
                                 FitForecaster(member.spec, shifted, request, member.tuning));
        return absl::OkStatus();
      }));
  google::protobuf::RepeatedPtrField<v1::Forecast> ahead;
  for (size_t i = 0; i < members_.size(); ++i) {
    if (ahead.size() < members_[i].lead) ahead.Add();
    *ahead.rbegin()->add_forecasters() = std::move(fitted[i]);
    ahead.rbegin()->mutable_mean()->add_weights(members_[i].weight);
  }
  *carrying.mutable_ahead() = std::move(ahead);
  return absl::OkStatus();
}

}  // namespace solvent
