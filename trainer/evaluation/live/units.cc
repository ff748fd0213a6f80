#include "trainer/evaluation/live/units.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_format.h"
#include "trainer/files/quote.h"
#include "trainer/samples/feature_encoder.h"

namespace solvent {
namespace {

// A column's values vary, so a factor of 100 takes most of them only about this far from its size.
constexpr double kLeastFactor = 40;

// Small values are in order of how few of them it takes to show a wrong unit.
enum class Plausibility : std::uint8_t {
  kZero,
  kPlausible,
  kLarge,
  // Like the wind on a calm day.
  kSmall,
  kTiny,
  kFarBelowRange,
};

Plausibility PlausibilityOf(const v1::ValueRange& range, double value) {
  if (value == 0) return Plausibility::kZero;
  const double magnitude = std::abs(value);
  const double largest = std::max(std::abs(range.low()), std::abs(range.high()));
  const double least = std::abs(std::clamp(0.0, range.low(), range.high()));
  // A column with a long tail, such as rain, has rare values of many times its usual size.
  const double size = std::max({range.size(), largest / 6, 1.75 * least});
  if (size > 0 && magnitude > kLeastFactor * size) return Plausibility::kLarge;
  if (kLeastFactor * magnitude > std::max(range.size(), least)) return Plausibility::kPlausible;
  if (10 * magnitude < least && least > (range.high() - range.low()) / 10)
    return Plausibility::kFarBelowRange;
  const bool is_seldom_small = 20 * range.small_size() > range.size();
  if (!is_seldom_small || 5 * magnitude >= range.small_size()) return Plausibility::kPlausible;
  return 70 * magnitude < range.size() && (least == 0 || magnitude < least) ? Plausibility::kTiny
                                                                            : Plausibility::kSmall;
}

// The verdicts on a column's values.
class Tally {
 public:
  void Add(int sample, double value, Plausibility verdict) {
    // A long table repeats a sample's own features in each of its rows.
    if (last_ == std::pair(sample, value)) return;
    samples_ += std::exchange(last_, {sample, value}).first != sample ? 1 : 0;
    // Zero is the same in every unit, so it speaks only weakly against one.
    weight_ += verdict == Plausibility::kZero ? 0.5 : 1;
    large_ += verdict == Plausibility::kLarge ? 1 : 0;
    small_ += verdict >= Plausibility::kSmall ? 1 : 0;
    tiny_ += verdict >= Plausibility::kTiny ? 1 : 0;
    outside_ += verdict == Plausibility::kFarBelowRange ? 1 : 0;
  }

  bool has_few() const { return weight_ < 3; }
  bool ShowsWrongUnit() const {
    // A few values near zero are chance wherever the range comes near zero.
    constexpr int kFewest = 6;
    return 2 * std::max({large_, outside_, tiny_ >= kFewest ? tiny_ : 0,
                         samples_ >= kFewest ? small_ : 0}) >
           weight_;
  }

 private:
  std::pair<int, double> last_ = {-1, 0};
  double weight_ = 0;
  int large_ = 0;
  int small_ = 0;
  int tiny_ = 0;
  int samples_ = 0;
  int outside_ = 0;
};

// Where a value stands. A family is columns that come from one feed, such as load_00 to load_23.
struct UnitSource {
  Tally* column;
  Tally* family;
  // Whether it is made of the costs' values, of which a few may spike together.
  bool may_spike = true;
};

class UnitCheck {
 public:
  UnitCheck(const v1::FeatureRanges& features, std::span<const v1::ValueRange* const> ranges,
            const Dataset& data, bool with_costs)
      : ranges_(ranges), data_(data), with_costs_(with_costs) {
    for (const int f : features.lows().empty() ? std::vector<int>() : NumericFeatures(data.schema))
      AddColumn(features, f);
    for (int f = 0; f < data.feature_roles.size() && !features.lows().empty(); ++f) {
      if (data.feature_roles[f].kind != FeatureRole::Kind::kColumn)
        lags_.push_back({f, RangeOfFeature(features, f)});
    }
    for (const std::string_view part : {"lags", "forecast", "costs"}) {
      std::vector<UnitSource>& sources = of_costs_.emplace_back();
      for (int k = 0; k < data.cost_count(); ++k) {
        const std::string bound = data.bound_columns.empty() ? "" : data.bound_columns[k];
        Tally* family = &tallies_[absl::StrCat("\n", part, " ", bound)];
        sources.push_back(
            {data.features_per_cost ? family : &tallies_[absl::StrCat("\n", part, k)], family});
      }
    }
  }

  std::vector<Remark> Run(std::span<const int> samples) {
    for (const int sample : samples) {
      ForEachValue(sample,
                   [&](const UnitSource& source, const v1::ValueRange& range, double value, Name) {
                     const Plausibility verdict = PlausibilityOf(range, value);
                     source.column->Add(sample, value, verdict);
                     if (source.family != source.column) source.family->Add(sample, value, verdict);
                   });
    }
    std::vector<Remark> refusals;
    for (const int sample : samples) {
      ForEachValue(sample, [&](const UnitSource& source, const v1::ValueRange& range, double value,
                               Name name) {
        if ((!refusals.empty() && refusals.back().sample == sample) ||
            PlausibilityOf(range, value) < Plausibility::kLarge || !IsInWrongUnit(source))
          return;
        refusals.push_back(
            {sample, /*refuses=*/true,
             absl::StrFormat("%s is %.7g, far outside what training had (%.7g to "
                             "%.7g), as most of its column is. Is it in another unit?",
                             Quote(name()), value, range.low(), range.high())});
      });
    }
    return refusals;
  }

 private:
  using Name = absl::FunctionRef<std::string()>;
  using Visit = absl::FunctionRef<void(const UnitSource&, const v1::ValueRange&, double, Name)>;
  struct Feature {
    int index;
    v1::ValueRange range;
    UnitSource source;
  };

  static bool IsInWrongUnit(const UnitSource& source) {
    const bool needs_family = source.may_spike && source.column->has_few();
    return source.family->ShowsWrongUnit() || (!needs_family && source.column->ShowsWrongUnit());
  }

  v1::ValueRange RangeOfFeature(const v1::FeatureRanges& features, int f) const {
    v1::ValueRange range;
    range.set_low(features.lows(f));
    range.set_high(features.highs(f));
    // An earlier release recorded no sizes, but has the means.
    if (f < data_.schema.fills_size()) range.set_size(std::abs(data_.schema.fills(f)));
    if (features.sizes().empty()) return range;
    range.set_size(features.sizes(f));
    range.set_small_size(features.small_sizes(f));
    return range;
  }

  void AddColumn(const v1::FeatureRanges& features, int f) {
    const std::string& name = data_.feature_names[f];
    const std::string stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
    const bool is_earlier =
        std::ranges::count(data_.schema.earlier_columns(), f, &v1::EarlierColumn::feature) > 0;
    columns_.push_back({f,
                        RangeOfFeature(features, f),
                        {&tallies_[absl::StrCat("\n", f)], &tallies_[stem], is_earlier}});
  }

  void ForEachValue(int sample, Visit visit) const {
    for (int row = 0; row < data_.feature_rows(); ++row) {
      if (data_.features_per_cost && !data_.Has(sample, row)) continue;
      const Doubles values = data_.FeaturesOfCost(sample, row);
      for (const Feature& one : columns_)
        visit(one.source, one.range, values[one.index],
              [&] { return data_.feature_names[one.index]; });
      for (const Feature& one : lags_) {
        const int k = data_.features_per_cost ? row : data_.feature_roles[one.index].cost;
        const std::string& name = data_.feature_names[one.index];
        visit(of_costs_[0][k], ranges_[k] != nullptr ? *ranges_[k] : one.range, values[one.index],
              [&] {
                // A long table's lags are named after its column of costs.
                return data_.features_per_cost ? data_.cost_names[k] + name.substr(name.find(','))
                                               : name;
              });
      }
    }
    for (int k = 0; k < data_.cost_count(); ++k) {
      if (ranges_[k] == nullptr || !data_.Has(sample, k)) continue;
      const std::string& name = data_.cost_names[k];
      if (!data_.forecasts.empty())
        visit(of_costs_[1][k], *ranges_[k], data_.Forecast(sample)[k],
              [&] { return "forecast:" + name; });
      if (with_costs_)
        visit(of_costs_[2][k], *ranges_[k], data_.Costs(sample)[k], [&] { return name; });
    }
  }

  const std::span<const v1::ValueRange* const> ranges_;
  const Dataset& data_;
  const bool with_costs_;
  // By stem or, after a line break that no stem has, by any other key.
  std::map<std::string, Tally> tallies_;
  std::vector<Feature> columns_;
  std::vector<Feature> lags_;
  // Each cost's source among the lags, the forecasts and the costs.
  std::vector<std::vector<UnitSource>> of_costs_;
};

}  // namespace

std::vector<Remark> FindWrongUnits(const v1::FeatureRanges& features,
                                   std::span<const v1::ValueRange* const> ranges,
                                   const Dataset& data, std::span<const int> samples,
                                   bool with_costs) {
  return UnitCheck(features, ranges, data, with_costs).Run(samples);
}

}  // namespace solvent
