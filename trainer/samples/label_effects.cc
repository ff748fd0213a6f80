#include "trainer/samples/label_effects.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <optional>
#include <set>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "trainer/samples/labels.h"
#include "trainer/samples/residuals.h"
#include "trainer/tasks/names.h"

namespace solvent {
namespace {

// An effect is the sum of a label's residuals over their count plus one of these. The strongest
// comes first, and wins ties.
constexpr std::array kPenalties = {kInfinity, 256.0, 64.0, 16.0, 8.0, 4.0, 2.0, 1.0, 0.4, 0.1};

// The training and validation samples, oldest first.
struct KnownSamples {
  explicit KnownSamples(const RawSamples& raw) : samples(raw.samples.data.train) {
    const Dataset& data = raw.samples.data;
    samples.insert(samples.end(), data.validation.begin(), data.validation.end());
    samples = data.timeline.InOrder(samples);
    for (size_t i = 0; i < samples.size(); ++i)
      settled.push_back(data.timeline.KnownAt(samples, i).size());
  }

  std::vector<int> samples;
  // For each, how many of the first samples had their costs known when it was decided.
  std::vector<size_t> settled;
};

// One cost of a known sample, and the group, such as a label, whose effect it tells of.
struct Observation {
  // The sample's place among the known ones.
  int place;
  int cost;
  int group;
};

struct Tally {
  double Effect(double penalty) const { return sum / (count + penalty); }

  double sum = 0;
  double count = 0;
};

// Learns one feature after another, each from what those before it leave unexplained.
class EffectLearner {
 public:
  explicit EffectLearner(RawSamples& raw)
      : raw_(raw),
        data_(raw.samples.data),
        known_(raw),
        residuals_(LinearResiduals(data_, known_.samples)) {}

  void Learn(const EffectColumn& column) {
    v1::LabelEffects& effects = *column.fitted->mutable_effects();
    const std::vector<int> labels =
        FindLabels(*column.cells, effects.labels(), column.fitted->folds_case());
    std::vector<std::vector<Term>> by_cost(effects.labels_size());
    if (data_.features_per_cost) {
      std::vector<Observation> seen = Observe(*column.cells, labels, 0, data_.cost_count());
      const std::vector<double> on_all = LearnFeature(seen, by_cost.size(), column.first_feature);
      effects.mutable_on_all_costs()->Assign(on_all.begin(), on_all.end());
      LearnPairs(std::move(seen), column.first_feature + 1, by_cost);
    }
    for (int cost = 0; cost < data_.cost_count() && !data_.features_per_cost; ++cost) {
      const std::vector<double> on_cost =
          LearnFeature(Observe(*column.cells, labels, cost, cost + 1), by_cost.size(),
                       column.first_feature + cost);
      for (size_t label = 0; label < by_cost.size(); ++label) {
        if (on_cost[label] != 0) by_cost[label].push_back({cost, on_cost[label]});
      }
    }
    effects.clear_by_cost();
    for (const std::vector<Term>& row : by_cost) AppendRow(row, *effects.mutable_by_cost());
  }

  // The samples whose features this does not write.
  std::vector<int> OtherSamples() const {
    std::vector<bool> is_known(raw_.first_rows.size());
    for (const int sample : known_.samples) is_known[sample] = true;
    std::vector<int> others;
    for (int sample = 0; sample < is_known.size(); ++sample) {
      if (!is_known[sample]) others.push_back(sample);
    }
    return others;
  }

 private:
  size_t FeatureRow(int place, int cost) const {
    return size_t{1} * known_.samples[place] * data_.feature_rows() +
           (data_.features_per_cost ? cost : 0);
  }
  double& Residual(const Observation& one) {
    return residuals_[size_t{1} * one.place * data_.cost_count() + one.cost];
  }

  // Returns the costs in [first, end) that have a label, in order of time and grouped by label.
  std::vector<Observation> Observe(const Column& cells, std::span<const int> labels, int first,
                                   int end) const {
    std::vector<Observation> seen;
    for (int place = 0; place < known_.samples.size(); ++place) {
      for (int cost = first; cost < end; ++cost) {
        const int row = raw_.feature_rows()[FeatureRow(place, cost)];
        if (row != kNoRow && labels[cells.codes[row]] != kUnknownLabel)
          seen.push_back({place, cost, labels[cells.codes[row]]});
      }
    }
    return seen;
  }

  // Only the pairs of a label and a cost that occur take any room.
  void LearnPairs(std::vector<Observation> seen, size_t feature,
                  std::vector<std::vector<Term>>& by_cost) {
    absl::flat_hash_map<std::pair<int, int>, int> pairs;
    for (Observation& one : seen)
      one.group = pairs.try_emplace({one.group, one.cost}, pairs.size()).first->second;
    const std::vector<double> effects = LearnFeature(seen, pairs.size(), feature);
    for (const auto& [pair, group] : pairs) {
      if (effects[group] != 0) by_cost[pair.first].push_back({pair.second, effects[group]});
    }
    for (std::vector<Term>& row : by_cost) std::ranges::sort(row, {}, &Term::column);
  }

  // Writes the feature of each observation, and returns each group's effect after all of them. The
  // penalty is the one under which the effects so far best predicted the next residuals.
  std::vector<double> LearnFeature(std::span<const Observation> seen, size_t groups,
                                   size_t feature) {
    std::vector<Tally> tallies(groups);
    auto next = seen.begin();
    const auto tally_up_to = [&](size_t settled) {
      for (; next != seen.end() && next->place < settled; ++next) {
        if (std::isnan(Residual(*next))) continue;
        tallies[next->group].sum += Residual(*next);
        ++tallies[next->group].count;
      }
    };
    std::vector<Tally> before;
    before.reserve(seen.size());
    std::array<double, kPenalties.size()> errors{};
    for (const Observation& one : seen) {
      tally_up_to(known_.settled[one.place]);
      before.push_back(tallies[one.group]);
      for (size_t i = 0; i < errors.size() && !std::isnan(Residual(one)); ++i) {
        const double error = Residual(one) - before.back().Effect(kPenalties[i]);
        errors[i] += error * error;
      }
    }
    tally_up_to(known_.samples.size());
    const double penalty = kPenalties[std::ranges::min_element(errors) - errors.begin()];
    for (size_t i = 0; i < seen.size(); ++i) {
      const double effect = before[i].Effect(penalty);
      data_.features[FeatureRow(seen[i].place, seen[i].cost) * data_.feature_count() + feature] =
          effect;
      Residual(seen[i]) -= effect;
    }
    std::vector<double> effects;
    effects.reserve(groups);
    for (const Tally& tally : tallies) effects.push_back(tally.Effect(penalty));
    return effects;
  }

  const RawSamples& raw_;
  Dataset& data_;
  const KnownSamples known_;
  std::vector<double> residuals_;
};

// Returns the place of each of the data's costs among the effects' own, or -1. New samples may have
// other costs, or spell the same ones in another way.
std::vector<int> FindCosts(const Dataset& data, const v1::LabelEffects& effects) {
  const NameIndex names({effects.costs().begin(), effects.costs().end()});
  std::vector<int> places;
  places.reserve(data.cost_names.size());
  for (const std::string& name : data.cost_names)
    places.push_back(names.Find(name).value_or(std::nullopt).value_or(-1));
  return places;
}

double EntryOf(const v1::SparseMatrix& matrix, int row, int column) {
  const auto begin = matrix.columns().begin();
  const auto end = begin + matrix.row_starts(row + 1);
  const auto found = std::lower_bound(begin + matrix.row_starts(row), end, column);
  return found != end && *found == column ? matrix.values(static_cast<int>(found - begin)) : 0;
}

void WriteEffects(const EffectColumn& column, std::span<const int> samples, RawSamples& raw) {
  Dataset& data = raw.samples.data;
  const v1::LabelEffects& effects = column.fitted->effects();
  const std::vector<int> labels =
      FindLabels(*column.cells, effects.labels(), column.fitted->folds_case());
  const std::vector<int> costs = FindCosts(data, effects);
  for (const size_t sample : samples) {
    for (int k = 0; k < data.feature_rows(); ++k) {
      const size_t feature_row = sample * data.feature_rows() + k;
      const int row = raw.feature_rows()[feature_row];
      const int label = row == kNoRow ? kUnknownLabel : labels[column.cells->codes[row]];
      if (label == kUnknownLabel) continue;
      double* out = &data.features[feature_row * data.feature_count() + column.first_feature];
      if (effects.on_all_costs().empty()) {
        ForEachEntry(effects.by_cost(), label, [&](int cost, double value) { out[cost] = value; });
      } else {
        out[0] = effects.on_all_costs(label);
        out[1] = EntryOf(effects.by_cost(), label, costs[k]);
      }
    }
  }
}

}  // namespace

v1::LabelEffects ZeroEffects(const RawSamples& raw, const Column& cells) {
  const Dataset& data = raw.samples.data;
  std::vector<bool> is_seen(cells.labels.size());
  for (const size_t sample : KnownSamples(raw).samples) {
    for (int k = 0; k < data.feature_rows(); ++k) {
      const int row = raw.feature_rows()[sample * data.feature_rows() + k];
      if (row != kNoRow) is_seen[cells.codes[row]] = true;
    }
  }
  std::set<std::string> labels;
  for (size_t code = 0; code < is_seen.size(); ++code) {
    if (is_seen[code] && !cells.labels[code].empty()) labels.insert(CategoryOf(cells.labels[code]));
  }
  v1::LabelEffects effects;
  effects.mutable_labels()->Assign(labels.begin(), labels.end());
  effects.mutable_costs()->Assign(data.cost_names.begin(), data.cost_names.end());
  if (data.features_per_cost) effects.mutable_on_all_costs()->Resize(effects.labels_size(), 0);
  effects.mutable_by_cost()->mutable_row_starts()->Resize(effects.labels_size() + 1, 0);
  return effects;
}

std::vector<std::string> EffectNames(const v1::LabelEffects& effects) {
  if (!effects.on_all_costs().empty()) return {"effect on all costs", "effect on this cost"};
  std::vector<std::string> names;
  for (const std::string& cost : effects.costs()) names.push_back("effect on " + cost);
  return names;
}

void WriteLabelEffects(std::span<const EffectColumn> columns, RawSamples& raw) {
  std::vector<int> samples(raw.first_rows.size());
  std::iota(samples.begin(), samples.end(), 0);
  for (const EffectColumn& column : columns) WriteEffects(column, samples, raw);
}

void LearnLabelEffects(std::vector<EffectColumn> columns, RawSamples& raw) {
  // The effects of few labels are the surest, so those of many are learned from what they leave.
  std::ranges::stable_sort(columns, {}, [](const EffectColumn& column) {
    return column.fitted->effects().labels_size();
  });
  EffectLearner learner(raw);
  const std::vector<int> others = learner.OtherSamples();
  for (const EffectColumn& column : columns) {
    learner.Learn(column);
    WriteEffects(column, others, raw);
  }
}

}  // namespace solvent
