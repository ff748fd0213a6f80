#include "trainer/models/forecasters/rows/indexed_columns.h"

#include <algorithm>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "trainer/tasks/names.h"

namespace solvent {
namespace {

using Words = std::vector<std::string>;

// With fewer costs, one model for all has little more to learn from than each cost's own.
constexpr int kFewestSeries = 3;

// Splits a name at its punctuation and around its numbers, which lose their leading zeros.
Words WordsAndNumbers(std::string_view name) {
  std::string spaced;
  for (const char c : FoldName(name)) {
    if (!spaced.empty() && absl::ascii_isdigit(c) != absl::ascii_isdigit(spaced.back()))
      spaced += '_';
    if (absl::ascii_isdigit(c) && (spaced == "0" || spaced.ends_with("_0"))) spaced.pop_back();
    spaced += c;
  }
  return absl::StrSplit(spaced, '_', absl::SkipEmpty());
}

// With a mark on each side, a search for some words finds only whole ones.
std::string Marked(std::span<const std::string> words) {
  return absl::StrCat("_", absl::StrJoin(words, "_"), "_");
}

// The costs' names without the words that all begin with.
struct Indices {
  bool Varies(size_t part) const {
    return std::ranges::any_of(parts,
                               [&](const Words& one) { return one[part] != parts[0][part]; });
  }

  bool has_stem = false;
  // As many for each cost. Where the names differ in length, all that is left is one part.
  std::vector<Words> parts;
};

Indices IndicesOf(const std::vector<std::string>& costs) {
  Indices indices;
  for (const std::string& cost : costs) indices.parts.push_back(WordsAndNumbers(cost));
  const Words first = indices.parts.front();
  auto stem = std::ssize(first);
  for (const Words& words : indices.parts)
    stem = std::min(stem, std::ranges::mismatch(first, words).in1 - first.begin());
  // The kind of a task entry, as in rhs:bread, says nothing of what is measured.
  indices.has_stem = stem > (costs.front().find(':') == std::string::npos ? 0 : 1);
  const bool are_even = std::ranges::all_of(
      indices.parts, [&](const Words& words) { return words.size() == first.size(); });
  for (Words& words : indices.parts) {
    words.erase(words.begin(), words.begin() + stem);
    if (!are_even) words = {absl::StrJoin(words, "_")};
  }
  return indices;
}

// Gathers families of features, each with one feature for every cost.
class OwnFeatures {
 public:
  explicit OwnFeatures(const Dataset& data)
      : by_cost_(data.cost_count()), is_own_(data.feature_count()) {
    for (int f = 0; f < data.feature_count(); ++f) {
      if (data.feature_roles.empty() || data.feature_roles[f].kind == FeatureRole::Kind::kColumn) {
        columns_.emplace_back(Marked(WordsAndNumbers(data.feature_names[f])), f);
        continue;
      }
      by_cost_[data.feature_roles[f].cost].push_back(f);
      is_own_[f] = true;
    }
    column_named_.insert(columns_.begin(), columns_.end());
  }

  // Adds the columns whose names differ only in these parts of the index.
  void AddIndexedBy(const Indices& indices, size_t first, size_t count) {
    std::vector<std::string> keys;
    keys.reserve(indices.parts.size());
    for (const Words& words : indices.parts)
      keys.push_back(Marked(std::span(words).subspan(first, count)));
    for (const auto& [name, feature] : columns_) {
      const size_t at = name.rfind(keys[0]);
      if (at == std::string::npos || is_own_[feature]) continue;
      AddFamily(name.substr(0, at), keys, name.substr(at + keys[0].size()));
    }
  }

  void Write(v1::RowForEachCost& layout) const {
    for (int f = 0; f < is_own_.size(); ++f) {
      if (!is_own_[f]) layout.add_shared_features(f);
    }
    for (const std::vector<int>& own : by_cost_)
      layout.mutable_own_features()->Add(own.begin(), own.end());
  }

 private:
  void AddFamily(const std::string& before, const std::vector<std::string>& keys,
                 const std::string& after) {
    std::vector<int> family;
    for (const std::string& key : keys) {
      const auto found = column_named_.find(absl::StrCat(before, key, after));
      if (found == column_named_.end() || is_own_[found->second]) return;
      family.push_back(found->second);
    }
    for (size_t k = 0; k < family.size(); ++k) {
      by_cost_[k].push_back(family[k]);
      is_own_[family[k]] = true;
    }
  }

  std::vector<std::pair<std::string, int>> columns_;
  absl::flat_hash_map<std::string, int> column_named_;
  std::vector<std::vector<int>> by_cost_;
  std::vector<bool> is_own_;
};

}  // namespace

std::optional<v1::RowForEachCost> FindIndexedColumns(const Dataset& data) {
  if (data.features_per_cost || data.cost_count() < kFewestSeries) return std::nullopt;
  const Indices indices = IndicesOf(data.cost_names);
  OwnFeatures own(data);
  const size_t parts = indices.parts[0].size();
  // The whole index comes first, so that a part of it cannot claim the same columns.
  for (size_t count = parts; count > 0; --count) {
    for (size_t first = 0; first + count <= parts; ++first) {
      if (indices.Varies(first) && indices.Varies(first + count - 1))
        own.AddIndexedBy(indices, first, count);
    }
  }
  v1::RowForEachCost layout;
  own.Write(layout);
  if (!indices.has_stem && layout.own_features().empty()) return std::nullopt;
  return layout;
}

std::vector<int> LabelsOfCosts(const std::vector<std::string>& names) {
  const Indices indices = IndicesOf(names);
  std::vector<std::vector<int>> by_cost(names.size());
  for (size_t part = 0; part < indices.parts[0].size(); ++part) {
    absl::flat_hash_map<std::string, int> labels;
    for (const Words& words : indices.parts)
      labels.try_emplace(words[part], static_cast<int>(labels.size()));
    if (labels.size() == 1 || labels.size() == names.size()) continue;
    for (size_t k = 0; k < names.size(); ++k) by_cost[k].push_back(labels[indices.parts[k][part]]);
  }
  std::vector<int> all;
  for (int k = 0; k < names.size(); ++k) {
    all.insert(all.end(), by_cost[k].begin(), by_cost[k].end());
    all.push_back(k);
  }
  return all;
}

}  // namespace solvent
