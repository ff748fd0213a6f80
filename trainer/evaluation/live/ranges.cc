#include "trainer/evaluation/live/ranges.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_format.h"
#include "trainer/files/quote.h"
#include "trainer/samples/feature_encoder.h"

namespace solvent {
namespace {

// Among many features, one sets a new record on most days. These are in widths of its range.
constexpr double kNotedWidths = 0.1;
constexpr double kFarWidths = 1;

double WidthsBeyond(double low, double high, double value) {
  // A feature that never varied has only its size to go by.
  const bool varied = high - low > 1e-6 * std::abs(high);
  return std::max(low - value, value - high) /
         (varied ? high - low : std::max(std::abs(high), 1.0));
}

}  // namespace

RangeCheck::RangeCheck(const v1::Provenance& provenance, const Dataset& data)
    : ranges_(provenance.feature_ranges()), data_(data) {
  if (ranges_.lows().empty()) return;
  numeric_features_ = NumericFeatures(data.schema);
  for (int f = 0; f < data.feature_roles.size(); ++f) {
    if (data.feature_roles[f].kind == FeatureRole::Kind::kLag) lags_.push_back(f);
  }
}

std::optional<Extrapolation> RangeCheck::Check(int sample) const {
  return CheckAmong(numeric_features_, sample);
}

std::optional<std::string> RangeCheck::FarLag(int sample) const {
  std::optional<Extrapolation> found = CheckAmong(lags_, sample);
  if (!found || !found->far) return std::nullopt;
  return std::move(found->description);
}

std::optional<Extrapolation> RangeCheck::CheckAmong(std::span<const int> features,
                                                    int sample) const {
  struct {
    double widths = 0;
    int feature = 0;
    double value = 0;
  } worst;
  absl::flat_hash_set<int> outside;
  for (int row = 0; row < data_.feature_rows(); ++row) {
    if (data_.features_per_cost && !data_.Has(sample, row)) continue;
    for (const int f : features) {
      const double value = data_.FeaturesOfCost(sample, row)[f];
      const double widths = WidthsBeyond(ranges_.lows(f), ranges_.highs(f), value);
      if (widths > kNotedWidths) outside.insert(f);
      if (widths > worst.widths) worst = {widths, f, value};
    }
  }
  if (outside.empty()) return std::nullopt;
  const bool far = worst.widths > kFarWidths;
  std::string text =
      absl::StrFormat("%s is %.7g, %soutside its training range of %.7g to %.7g",
                      Quote(data_.feature_names[worst.feature]), worst.value, far ? "far " : "",
                      ranges_.lows(worst.feature), ranges_.highs(worst.feature));
  if (outside.size() > 1)
    absl::StrAppend(&text, " (", outside.size(), " features are out of range)");
  return Extrapolation{far, std::move(text)};
}

}  // namespace solvent
