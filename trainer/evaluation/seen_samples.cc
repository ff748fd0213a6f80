#include "trainer/evaluation/seen_samples.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "trainer/samples/labels.h"
#include "trainer/samples/value_ranges.h"
#include "trainer/tasks/names.h"

namespace solvent {
namespace {

// Stored models hold the results of these functions, so they must never change.
std::uint64_t AbsorbBits(std::uint64_t hash, std::uint64_t bits) {
  hash = (hash + 1 + bits) * 0x9e3779b97f4a7c15;
  return hash ^ (hash >> 29);
}

// Single precision lets a table that a spreadsheet has saved again give the same.
std::uint64_t Absorb(std::uint64_t hash, double value) {
  return AbsorbBits(hash, std::bit_cast<std::uint32_t>(static_cast<float>(value) + 0.0F));
}

std::uint64_t AbsorbText(std::uint64_t hash, std::string_view text) {
  for (const unsigned char c : text) hash = AbsorbBits(hash, c);
  return AbsorbBits(hash, text.size());
}

// Such a feature differs when its sample is read again with other samples before it.
bool DependsOnTableStart(const Dataset& data, size_t feature) {
  if (feature < data.is_label_effect.size() && data.is_label_effect[feature]) return true;
  return !data.feature_roles.empty() && data.feature_roles[feature].kind > FeatureRole::Kind::kLag;
}

struct Fingerprints {
  std::uint64_t whole = 0;
  std::uint64_t of_features = 0;
  std::uint64_t of_costs = 0;
};

// The costs' hashes are summed, since a long table may give its costs in any order.
Fingerprints FingerprintsOf(const Dataset& data, int sample) {
  Fingerprints prints;
  std::uint64_t features = 0;
  for (int k = 0; k < data.cost_count(); ++k) {
    if (k < data.feature_rows()) {
      features = 0;
      const Doubles values = data.FeaturesOfCost(sample, k);
      for (size_t f = 0; f < values.size(); ++f) {
        if (!DependsOnTableStart(data, f)) features = Absorb(features, values[f]);
      }
    }
    if (!data.Has(sample, k)) continue;
    prints.whole += Absorb(Absorb(features, data.Costs(sample)[k]), 0);
    prints.of_features += features;
    prints.of_costs += Absorb(Absorb(0, data.Costs(sample)[k]), 0);
  }
  return prints;
}

// A time has many spellings, so its columns count by the time that they give.
bool SpellsTime(const v1::TableSchema& schema, const std::string& id) {
  const auto is_it = [folded = FoldName(id)](const std::string& name) {
    return !name.empty() && FoldName(name) == folded;
  };
  return is_it(schema.date_column()) || is_it(schema.options().time_column()) ||
         is_it(schema.options().clock_column());
}

// Returns nothing if the sample has no ids. The order of their columns does not matter.
std::optional<std::uint64_t> HashOfIds(const Dataset& data, int sample) {
  std::optional<std::uint64_t> sum;
  for (size_t i = 0; i < data.id_names.size(); ++i) {
    const std::string& id = data.Ids(sample)[i];
    if (id.empty() || SpellsTime(data.schema, data.id_names[i])) continue;
    sum = sum.value_or(0) + AbsorbText(AbsorbText(0, FoldName(data.id_names[i])), CategoryOf(id));
  }
  return sum;
}

std::uint64_t KeyAt(double time, std::uint64_t ids) {
  return AbsorbBits(AbsorbBits(ids, std::bit_cast<std::uint64_t>(time + 0.0)), 0);
}

std::vector<std::uint64_t> KeysOf(const Dataset& data, int sample, const Fingerprints& prints) {
  const std::optional<std::uint64_t> ids = HashOfIds(data, sample);
  if (!data.timeline.times().empty())
    return {KeyAt(data.timeline.times()[sample], ids.value_or(0))};
  if (!ids) return {};
  return {AbsorbBits(AbsorbBits(*ids, 1), prints.of_features),
          AbsorbBits(AbsorbBits(*ids, 2), prints.of_costs)};
}

void SortDistinct(google::protobuf::RepeatedField<std::uint64_t>& hashes) {
  std::ranges::sort(hashes);
  hashes.erase(std::ranges::unique(hashes).begin(), hashes.end());
}

void RecordFeatureRanges(const Dataset& data, std::span<const int> samples,
                         v1::FeatureRanges& ranges) {
  // Sizes are quantiles, which about this many rows give well enough.
  constexpr size_t kRowsForSizes = 4000;
  auto& lows = *ranges.mutable_lows();
  auto& highs = *ranges.mutable_highs();
  lows.Resize(data.feature_count(), kInfinity);
  highs.Resize(data.feature_count(), -kInfinity);
  const size_t stride = 1 + samples.size() * data.feature_rows() / kRowsForSizes;
  std::vector<Doubles> some;
  size_t rows = 0;
  for (const int sample : samples) {
    for (int row = 0; row < data.feature_rows(); ++row) {
      if (data.features_per_cost && !data.Has(sample, row)) continue;
      const Doubles values = data.FeaturesOfCost(sample, row);
      for (int f = 0; f < values.size(); ++f) {
        lows[f] = std::min(lows[f], values[f]);
        highs[f] = std::max(highs[f], values[f]);
      }
      // A fixed step could fall on the same hour of every day.
      if (AbsorbBits(0, rows++) % stride == 0) some.push_back(values);
    }
  }
  ranges.clear_sizes();
  ranges.clear_small_sizes();
  for (int f = 0; f < data.feature_count(); ++f) {
    std::vector<double> values(some.size());
    std::ranges::transform(some, values.begin(), [&](Doubles row) { return row[f]; });
    const v1::ValueRange range = RangeOf(std::move(values));
    ranges.add_sizes(range.size());
    ranges.add_small_sizes(range.small_size());
  }
}

}  // namespace

void RecordSeenSamples(const Dataset& data, v1::Provenance& provenance) {
  const std::vector<int> samples = data.Fitted();
  RecordFeatureRanges(data, samples, *provenance.mutable_feature_ranges());
  provenance.set_fitted_samples(static_cast<int>(samples.size()));
  // Synthetic samples never come back in a table.
  if (data.file_name.empty()) return;
  const Doubles times = data.timeline.times();
  const bool times_differ =
      !times.empty() &&
      absl::flat_hash_set<double>(times.begin(), times.end()).size() == times.size();
  for (const int sample : samples) {
    const Fingerprints prints = FingerprintsOf(data, sample);
    provenance.add_sample_fingerprints(prints.whole);
    for (const std::uint64_t key : KeysOf(data, sample, prints)) provenance.add_sample_keys(key);
    // A later table need not have the ids.
    if (times_differ) provenance.add_sample_keys(KeyAt(times[sample], 0));
  }
  SortDistinct(*provenance.mutable_sample_fingerprints());
  SortDistinct(*provenance.mutable_sample_keys());
}

bool HasSeenExactly(const v1::Provenance& provenance, const Dataset& data, int sample) {
  return std::ranges::binary_search(provenance.sample_fingerprints(),
                                    FingerprintsOf(data, sample).whole);
}

bool HasSeen(const v1::Provenance& provenance, const Dataset& data, int sample) {
  const Fingerprints prints = FingerprintsOf(data, sample);
  return std::ranges::binary_search(provenance.sample_fingerprints(), prints.whole) ||
         std::ranges::any_of(KeysOf(data, sample, prints), [&](std::uint64_t key) {
           return std::ranges::binary_search(provenance.sample_keys(), key);
         });
}

}  // namespace solvent
