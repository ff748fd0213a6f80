#include "trainer/selection/carry/ahead.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "common/status_macros.h"
#include "trainer/selection/averaging/forecaster_specs.h"

namespace solvent {
namespace {

// With the sample's own they make a week of days.
constexpr int kPeriodsAhead = 6;

// The user's forecast is of the sample's own period, so no forecaster here builds on it.
ForecasterSpec HeaviestSpec(const Dataset& data, std::span<const v1::Candidate> weighed,
                            bool ridge_alone) {
  std::vector<ForecasterSpec> specs = ForecasterSpecs(data);
  std::erase_if(specs, [&](const ForecasterSpec& spec) {
    return spec.corrects_forecast || (ridge_alone && spec.kind != kRidgeKind);
  });
  return std::ranges::max(specs, {}, [&](const ForecasterSpec& spec) {
    const auto found = std::ranges::find(weighed, spec.name, &v1::Candidate::name);
    return std::tuple(found == weighed.end() ? 0 : found->weight(), spec.kind == kRidgeKind,
                      spec.rows == ForecasterSpec::Rows::kForEachSample, spec.in_level_units);
  });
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
    : data_(data),
      folds_(MakeTimeFolds(data)),
      request_(std::move(request)),
      specs_(kPeriodsAhead, HeaviestSpec(data, weighed, /*ridge_alone=*/true)),
      tunings_(kPeriodsAhead) {
  // What is carried is worth most to the next period, so only that one gets a slow forecaster.
  specs_.front() = HeaviestSpec(data, weighed, /*ridge_alone=*/false);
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
  Dataset shifted = data_;
  google::protobuf::RepeatedPtrField<v1::Forecaster> ahead;
  for (size_t lead = 1; lead <= kPeriodsAhead; ++lead) {
    FitRequest request = request_;
    // Of a very short history, the farthest period that it has stands in for those beyond.
    request.samples = Shift(data_, samples, std::min(lead, samples.size() - 1), shifted);
    request.held_out = Shift(data_, held_out, lead, shifted);
    SOLVENT_ASSIGN_OR_RETURN(*ahead.Add(),
                             FitForecaster(specs_[lead - 1], shifted, request, tunings_[lead - 1]));
  }
  *carrying.mutable_ahead() = std::move(ahead);
  return absl::OkStatus();
}

}  // namespace solvent
