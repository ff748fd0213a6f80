#include "trainer/evaluation/live/staleness.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "trainer/evaluation/live/forecast_errors.h"
#include "trainer/evaluation/live/held_out_record.h"
#include "trainer/evaluation/live/usual.h"
#include "trainer/files/quote.h"
#include "trainer/files/tables/table.h"
#include "trainer/models/forecasters/forecaster.h"
#include "trainer/tasks/names.h"

namespace solvent {
namespace {

// Several measures are tried, each morning, so each takes a deviate that one in a thousand reaches.
constexpr double kClearDeviate = 3.3;
// On many samples any change is clear, so it must also be large enough to matter. A bias is in
// root mean square errors, and the others are factors.
constexpr double kLeastBias = 0.5;
constexpr double kLeastErrorGrowth = 1.2;
constexpr double kLeastRegretGrowth = 1.5;
constexpr double kLeastLevelChange = 1.25;
// A change in the latest samples would drown among a year of earlier ones.
constexpr size_t kLatestSamples = 45;

// The deviate that one of so many reaches as seldom as one alone reaches kClearDeviate.
double ClearAmong(size_t count) {
  return std::sqrt(kClearDeviate * kClearDeviate +
                   2 * std::log(std::max(static_cast<double>(count), 1.0)));
}

// Held-out models had fewer samples, so the kept one may have any part of their bias.
bool BiasHasMoved(const v1::Usual& usual, Doubles errors, double deviate, double least) {
  const double mean = MeanOfNumbers(errors);
  const double reference =
      std::clamp(mean, std::min(usual.mean(), 0.0), std::max(usual.mean(), 0.0));
  return std::abs(mean - reference) >= least &&
         std::abs(DeviateOf(usual, errors, reference)) > deviate;
}

bool HasGrown(const v1::Usual& usual, Doubles values, double deviate, double least) {
  return MeanOfNumbers(values) >= least * std::abs(usual.mean()) &&
         DeviateOf(usual, values, usual.mean()) > deviate;
}

v1::Change ChangeOf(std::string_view name, double before, double now, bool moved) {
  v1::Change change;
  change.set_name(name);
  change.set_before(before);
  change.set_now(now);
  change.set_moved(moved);
  return change;
}

// Changes, each with how far it has moved.
using RankedChanges = std::vector<std::pair<double, v1::Change>>;

void KeepLargest(RankedChanges changes, google::protobuf::RepeatedPtrField<v1::Change>& kept) {
  constexpr int kMostKept = 20;
  std::ranges::stable_sort(changes, std::greater(), [](const auto& one) { return one.first; });
  for (int i = 0; i < kMostKept && i < changes.size(); ++i)
    *kept.Add() = std::move(changes[i].second);
}

// Sets some samples, oldest first, against a record.
class StalenessTest {
 public:
  StalenessTest(const v1::StoredModel& model, const Dataset& data, std::span<const int> samples,
                Doubles regrets)
      : record_(model.provenance().held_out()),
        data_(data),
        samples_(samples),
        errors_(data, samples, Forecasts(model)) {
    found_.set_samples(static_cast<int>(samples.size()));
    FindOwnRecords();
    MeasureErrors();
    MeasureLevel();
    if (!regrets.empty() && record_.has_regret()) MeasureRegret(regrets);
    FindMovedSeries();
    FindMovedFeatures();
  }

  const v1::Staleness& found() const { return found_; }
  // Each is a clause. There are none unless the model is stale.
  const std::vector<std::string>& reasons() const { return reasons_; }

 private:
  Predictions Forecasts(const v1::StoredModel& model) const {
    return (record_.of_ridge() ? MakeForecaster(model.baselines().ridge())
                               : MakeMixture(model.forecast(), model.forecast().mean()))
        ->Predict(data_, WithoutTasks(samples_));
  }

  void FindOwnRecords() {
    std::vector<std::string> names;
    names.reserve(record_.costs_size());
    for (const v1::CostErrors& own : record_.costs()) names.push_back(own.signed_errors().name());
    const NameIndex index(std::move(names));
    std::vector<double> scales;
    for (const std::string& name : data_.cost_names) {
      const std::optional<int> place = index.Find(name).value_or(std::nullopt);
      own_records_.push_back(place ? &record_.costs(*place) : nullptr);
      scales.push_back(place ? record_.costs(*place).scale() : record_.other_scale());
    }
    errors_.Standardize(scales);
  }

  void Add(std::string_view name, double before, double now, bool moved, std::string reason) {
    if (!std::isfinite(now)) return;
    moved = moved && samples_.size() >= kFewestWatched;
    *found_.add_measures() = ChangeOf(name, before, now, moved);
    if (moved) reasons_.push_back(std::move(reason));
  }

  void MeasureErrors() {
    Add("bias", record_.mean_bias(), errors_.mean_bias,
        BiasHasMoved(record_.bias(), errors_.biases, kClearDeviate, kLeastBias),
        MeanOfNumbers(errors_.biases) > 0 ? "its forecasts are too low"
                                          : "its forecasts are too high");
    Add("error", record_.mean_error(), errors_.mean_size,
        HasGrown(record_.error(), errors_.sizes, kClearDeviate, kLeastErrorGrowth) &&
            MeanOfNumbers(errors_.sizes) > kLeastBias,
        "its errors have grown");
    constexpr double kCovered = 0.9;
    std::vector<double> hits;
    for (const std::vector<double>& own : errors_.by_cost) {
      for (const double error : own) {
        if (!std::isnan(error)) hits.push_back(std::abs(error) <= record_.usual_error() ? 1 : 0);
      }
    }
    // A sample's errors go together, so each sample counts as one trial.
    const double noise =
        std::sqrt(kCovered * (1 - kCovered) * record_.error().persistence() *
                  (1 / static_cast<double>(samples_.size()) + 1.0 / record_.error().count()));
    const double coverage = MeanOfNumbers(hits);
    Add("coverage", kCovered, coverage, coverage < kCovered - std::max(kClearDeviate * noise, 0.15),
        "large errors have become common");
  }

  // Lags may carry the forecast to a new level, but nothing else in the model has been there.
  void MeasureLevel() {
    const v1::Usual& usual = record_.level();
    const double level = MeanOfNumbers(LevelsOf(data_, samples_));
    const double nearest = std::fmin(std::fmax(level, usual.low()), usual.high());
    const double noise = usual.deviation() / std::sqrt(static_cast<double>(samples_.size()));
    const double ratio = level / nearest;
    Add("level", usual.mean(), level,
        std::abs(level - nearest) > kClearDeviate * noise &&
            !(ratio < kLeastLevelChange && ratio > 1 / kLeastLevelChange),
        "what it predicts is at a level that it never saw");
  }

  void MeasureRegret(Doubles regrets) {
    Add("regret", record_.regret().mean(), MeanOfNumbers(regrets),
        HasGrown(record_.regret(), regrets, kClearDeviate, kLeastRegretGrowth),
        "its regret has grown");
  }

  void FindMovedSeries() {
    const double deviate = ClearAmong(record_.costs_size());
    RankedChanges moved;
    double all_scales = 0;
    double moved_scales = 0;
    for (int k = 0; k < data_.cost_count(); ++k) {
      const v1::CostErrors* own = own_records_[k];
      if (own == nullptr) continue;
      all_scales += own->scale();
      const std::vector<double>& errors = errors_.by_cost[k];
      const std::vector<double> sizes = Magnitudes(errors);
      if (!BiasHasMoved(own->signed_errors(), errors, deviate, 2 * kLeastBias) &&
          !(HasGrown(own->sizes(), sizes, deviate, kLeastErrorGrowth * kLeastErrorGrowth) &&
            MeanOfNumbers(sizes) > 2 * kLeastBias))
        continue;
      moved_scales += own->scale();
      moved.emplace_back(MeanOfNumbers(sizes),
                         ChangeOf(data_.cost_names[k], own->scale() * own->signed_errors().mean(),
                                  own->scale() * MeanOfNumbers(errors), /*moved=*/true));
    }
    // One small series among hundreds is worth a mention, but no new model.
    if (10 * moved_scales > all_scales)
      reasons_.push_back(absl::StrCat(moved.size(), " of its ", data_.cost_count(), " series ",
                                      moved.size() == 1 ? "has" : "have", " moved"));
    KeepLargest(std::move(moved), *found_.mutable_moved_series());
  }

  void FindMovedFeatures() {
    const NameIndex names(data_.feature_names);
    RankedChanges moved;
    for (const v1::Usual& usual : record_.features()) {
      const std::optional<int> feature = names.FindExactly(usual.name());
      if (!feature) continue;
      const std::vector<double> values = ValuesOfFeature(data_, samples_, *feature);
      const double mean = MeanOfNumbers(values);
      const double distance = std::abs(mean - usual.mean()) / usual.deviation();
      if (distance >= kLeastBias &&
          std::abs(DeviateOf(usual, values, usual.mean())) > ClearAmong(record_.features_size()))
        moved.emplace_back(distance, ChangeOf(usual.name(), usual.mean(), mean, /*moved=*/true));
    }
    KeepLargest(std::move(moved), *found_.mutable_moved_features());
  }

  const v1::HeldOutRecord& record_;
  const Dataset& data_;
  const std::span<const int> samples_;
  ForecastErrors errors_;
  // For each of the data's costs, its own record or null.
  std::vector<const v1::CostErrors*> own_records_;
  v1::Staleness found_;
  std::vector<std::string> reasons_;
};

bool HasRecord(const v1::StoredModel& model) {
  const v1::HeldOutRecord& record = model.provenance().held_out();
  return record.other_scale() > 0 &&
         (record.of_ridge() ? model.baselines().has_ridge()
                            : model.has_forecast() && !model.has_network_alone());
}

void Conclude(const StalenessTest& test, std::string_view which, v1::JobResult& result) {
  v1::Staleness& staleness = *result.mutable_staleness() = test.found();
  result.set_stale(!test.reasons().empty());
  staleness.set_summary(
      result.stale() ? absl::StrCat("The model is stale: on the ", which, staleness.samples(),
                                    " new samples, ", absl::StrJoin(test.reasons(), "; "), ".")
                     : absl::StrCat("The model is not stale: it does about as well on the ",
                                    staleness.samples(), " new samples as on its held-out ones."));
}

}  // namespace

std::vector<double> RegretsBySample(std::span<const MeanRegret> by_sample) {
  std::vector<double> regrets;
  regrets.reserve(by_sample.size());
  for (const MeanRegret& one : by_sample)
    regrets.push_back(one.decided() > 0 && one.failures() == 0 ? one.mean_shortfall() : kMissing);
  return regrets;
}

void JudgeStaleness(const v1::StoredModel& model, const Dataset& data, std::span<const int> samples,
                    Doubles regrets, v1::JobResult& result) {
  if (!HasRecord(model) || data.holds_decisions) {
    result.mutable_staleness()->set_summary(
        "The model holds no held-out errors, so nothing says whether it is stale.");
    return;
  }
  const std::vector<int> in_order = data.timeline.InOrder({samples.begin(), samples.end()});
  std::vector<double> ordered_regrets;
  if (!regrets.empty()) {
    std::vector<double> by_sample(data.sample_count());
    for (size_t i = 0; i < samples.size(); ++i) by_sample[samples[i]] = regrets[i];
    for (const int sample : in_order) ordered_regrets.push_back(by_sample[sample]);
  }
  const StalenessTest all(model, data, in_order, ordered_regrets);
  if (samples.size() < kFewestWatched) {
    *result.mutable_staleness() = all.found();
    result.mutable_staleness()->set_summary(absl::StrCat(
        "It takes ", kFewestWatched, " new samples to say whether the model is stale, and there ",
        samples.size() == 1 ? "is " : "are ", samples.size(), "."));
    return;
  }
  Conclude(all, "", result);
  if (result.stale() || samples.size() < 2 * kLatestSamples) return;
  const StalenessTest latest(model, data, std::span(in_order).last(kLatestSamples),
                             Doubles(ordered_regrets).last(regrets.empty() ? 0 : kLatestSamples));
  if (!latest.reasons().empty()) Conclude(latest, "latest ", result);
}

}  // namespace solvent
