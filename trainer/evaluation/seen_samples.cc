#include "trainer/evaluation/seen_samples.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <tuple>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_format.h"
#include "trainer/tasks/names.h"

namespace solvent {
namespace {

// A value is far once it lies this many widths of its range beyond that range.
constexpr double kFarWidths = 5;
// A trend takes lags a little out of their range every day, which is worth no warning.
constexpr double kFarWidthsOfLags = 1;
// A value in too large a unit shrinks towards zero, which may be only a width away.
constexpr double kFarShrinkage = 100;
// An excess under this share of a value may come from saving the table with fewer digits.
constexpr double kRoundingShare = 1e-6;

// Stored models hold the results of this function, so it must never change. Single precision lets a
// table that a spreadsheet has saved again give the same.
std::uint64_t Absorb(std::uint64_t hash, double value) {
  hash = (hash + 1 + std::bit_cast<std::uint32_t>(static_cast<float>(value) + 0.0F)) *
         0x9e3779b97f4a7c15;
  return hash ^ (hash >> 29);
}

// Such a feature differs when its sample is read again with other samples before it.
bool DependsOnTableStart(const Dataset& data, size_t feature) {
  if (feature < data.is_label_effect.size() && data.is_label_effect[feature]) return true;
  return !data.feature_roles.empty() && data.feature_roles[feature].kind > FeatureRole::Kind::kLag;
}

// The costs' hashes are summed, since a long table may give its costs in any order.
std::uint64_t FingerprintOf(const Dataset& data, int sample) {
  std::uint64_t fingerprint = 0;
  std::uint64_t features = 0;
  for (int k = 0; k < data.cost_count(); ++k) {
    if (k < data.feature_rows()) {
      features = 0;
      const Doubles values = data.FeaturesOfCost(sample, k);
      for (size_t f = 0; f < values.size(); ++f) {
        if (!DependsOnTableStart(data, f)) features = Absorb(features, values[f]);
      }
    }
    if (data.Has(sample, k)) fingerprint += Absorb(Absorb(features, data.Costs(sample)[k]), 0);
  }
  return fingerprint;
}

template <typename Visit>
void ForEachFeatureRow(const Dataset& data, int sample, Visit visit) {
  for (int row = 0; row < data.feature_rows(); ++row) {
    if (!data.features_per_cost || data.Has(sample, row)) visit(data.FeaturesOfCost(sample, row));
  }
}

struct Excess {
  bool far = false;
  // Zero within the range.
  double widths = 0;
  int feature = 0;
  double value = 0;
};

Excess ExcessOf(const v1::FeatureRanges& ranges, int feature, double value) {
  const double low = ranges.lows(feature);
  const double high = ranges.highs(feature);
  const double distance = std::max(low - value, value - high);
  if (distance <= kRoundingShare * std::abs(value)) return {};
  // A feature that never varied has only its size to go by.
  const bool varied = high - low > kRoundingShare * std::abs(high);
  const double widths = distance / (varied ? high - low : std::max(std::abs(high), 1.0));
  const double nearest_to_zero = std::abs(std::clamp(0.0, low, high));
  const bool shrunk =
      value != 0 && kFarShrinkage * std::abs(value) < nearest_to_zero && widths > 0.1;
  return {widths > kFarWidths || shrunk, widths, feature, value};
}

}  // namespace

void RecordSeenSamples(const Dataset& data, v1::Provenance& provenance) {
  auto& lows = *provenance.mutable_feature_ranges()->mutable_lows();
  auto& highs = *provenance.mutable_feature_ranges()->mutable_highs();
  lows.Resize(data.feature_count(), kInfinity);
  highs.Resize(data.feature_count(), -kInfinity);
  auto& fingerprints = *provenance.mutable_sample_fingerprints();
  for (const std::vector<int>* split : {&data.train, &data.validation}) {
    for (const int sample : *split) {
      ForEachFeatureRow(data, sample, [&](Doubles values) {
        for (int f = 0; f < values.size(); ++f) {
          lows[f] = std::min(lows[f], values[f]);
          highs[f] = std::max(highs[f], values[f]);
        }
      });
      // Synthetic samples never come back in a table.
      if (!data.file_name.empty()) fingerprints.Add(FingerprintOf(data, sample));
    }
  }
  std::ranges::sort(fingerprints);
  fingerprints.erase(std::ranges::unique(fingerprints).begin(), fingerprints.end());
}

bool HasSeen(const v1::Provenance& provenance, const Dataset& data, int sample) {
  return std::ranges::binary_search(provenance.sample_fingerprints(), FingerprintOf(data, sample));
}

RangeCheck::RangeCheck(const v1::Provenance& provenance, const Dataset& data)
    : ranges_(provenance.feature_ranges()), data_(data) {
  absl::flat_hash_set<std::string_view> numeric;
  for (const v1::FeatureColumn& column : data.schema.columns()) {
    if (column.kind() == v1::COLUMN_KIND_UNSPECIFIED) numeric.insert(column.name());
  }
  for (int f = 0; f < ranges_.lows_size(); ++f) {
    if (numeric.contains(data.feature_names[f])) numeric_features_.push_back(f);
    if (!data.feature_roles.empty() && data.feature_roles[f].kind == FeatureRole::Kind::kLag)
      lags_.push_back(f);
  }
}

std::optional<Extrapolation> RangeCheck::Check(int sample) const {
  return CheckAmong(numeric_features_, sample);
}

std::optional<std::string> RangeCheck::FarLag(int sample) const {
  std::optional<Extrapolation> found = CheckAmong(lags_, sample);
  if (!found || found->widths < kFarWidthsOfLags) return std::nullopt;
  return std::move(found->description);
}

std::optional<Extrapolation> RangeCheck::CheckAmong(std::span<const int> features,
                                                    int sample) const {
  Excess worst;
  absl::flat_hash_set<int> outside;
  ForEachFeatureRow(data_, sample, [&](Doubles values) {
    for (const int f : features) {
      const Excess excess = ExcessOf(ranges_, f, values[f]);
      if (excess.widths > 0) outside.insert(f);
      if (std::tie(excess.far, excess.widths) > std::tie(worst.far, worst.widths)) worst = excess;
    }
  });
  if (outside.empty()) return std::nullopt;
  std::string text = absl::StrFormat("%s is %.7g, %soutside its training range of %.7g to %.7g",
                                     Quote(data_.feature_names[worst.feature]), worst.value,
                                     worst.far ? "far " : "", ranges_.lows(worst.feature),
                                     ranges_.highs(worst.feature));
  if (outside.size() > 1)
    absl::StrAppend(&text, " (", outside.size(), " features are out of range)");
  return Extrapolation{worst.far, worst.widths, std::move(text)};
}

}  // namespace solvent
