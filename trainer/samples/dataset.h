#ifndef SOLVENT_TRAINER_SAMPLES_DATASET_H_
#define SOLVENT_TRAINER_SAMPLES_DATASET_H_

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "common/milp.h"
#include "solvent/v1/history.pb.h"
#include "trainer/samples/timeline.h"

namespace solvent {

// What a feature is. All but a column are made of a cost's earlier values, and are in its unit.
struct FeatureRole {
  // The level is the longest of the series' recent means, such as that of its last 28 days.
  enum class Kind : std::uint8_t { kColumn, kLag, kRecentMean, kLevel };

  Kind kind = Kind::kColumn;
  // In a wide table, the cost whose values they are. In a long one it is the row's own, and this 0.
  int cost = 0;
};

// Something about one sample's input that whoever asks for its decision should know.
struct Remark {
  int sample = 0;
  // Whether the sample is not to be decided, unless the user insists.
  bool refuses = false;
  std::string text;
  // Whether an earlier sample will have been warned of the same, so that a note is enough.
  bool is_old = false;
};

// Samples of features and true costs, split three ways.
struct Dataset {
  int feature_count() const { return static_cast<int>(feature_names.size()); }
  int cost_count() const { return static_cast<int>(cost_names.size()); }
  int sample_count() const { return static_cast<int>(costs.size() / cost_names.size()); }
  // How many rows of features one sample has.
  int feature_rows() const { return features_per_cost ? cost_count() : 1; }

  Doubles Features(size_t sample) const {
    const size_t size = feature_names.size() * feature_rows();
    return Doubles(features).subspan(sample * size, size);
  }
  Doubles FeaturesOfCost(size_t sample, size_t cost) const {
    return Features(sample).subspan(features_per_cost ? cost * feature_names.size() : 0,
                                    feature_names.size());
  }
  Doubles Costs(size_t sample) const {
    return Doubles(costs).subspan(sample * cost_names.size(), cost_names.size());
  }
  Doubles Forecast(size_t sample) const {
    return Doubles(forecasts).subspan(sample * cost_names.size(), cost_names.size());
  }
  std::span<const std::string> Ids(size_t sample) const {
    return std::span(ids).subspan(sample * id_names.size(), id_names.size());
  }
  bool Has(size_t sample, size_t cost) const {
    return absent.empty() || !absent[sample * cost_names.size() + cost];
  }

  bool IsCertain(size_t sample, size_t cost) const {
    return !certain.empty() && !std::isnan(certain[sample * cost_names.size() + cost]);
  }
  // The training and validation samples.
  std::vector<int> Fitted() const {
    std::vector<int> samples = train;
    samples.insert(samples.end(), validation.begin(), validation.end());
    return samples;
  }

  // Whether all that the sample's task needs is known, so that a decision for it can be scored.
  bool CanScore(size_t sample) const { return incomplete.empty() || !incomplete[sample]; }
  std::vector<int> Scorable(std::span<const int> samples) const {
    std::vector<int> kept;
    for (const int sample : samples) {
      if (CanScore(sample)) kept.push_back(sample);
    }
    return kept;
  }

  // Says where a user finds a sample, for messages.
  std::string Describe(int sample) const {
    if (lines.empty()) return absl::StrCat("synthetic sample ", sample);
    std::string text = absl::StrCat(file_name, " ", line_word, " ", lines[sample]);
    for (size_t i = 0; i < id_names.size(); ++i) {
      absl::StrAppend(&text, i == 0 ? " (" : ", ", id_names[i], " ", Ids(sample)[i],
                      i + 1 == id_names.size() ? ")" : "");
    }
    return text;
  }

  std::vector<std::string> feature_names;
  std::vector<std::string> cost_names;
  // Whether each cost has its own row of features, as in long data.
  bool features_per_cost = false;
  std::vector<double> features;
  // One for each feature if there are lags, and otherwise empty. Columns come first. Then each lag
  // and each mean has a block, with a feature for each cost of a wide table or one for a long one.
  std::vector<FeatureRole> feature_roles;
  // Marks the features that are effects of labels. A training sample's come from the samples before
  // it, and so differ from those that it gets when it is read again. It may end after the last
  // mark.
  std::vector<bool> is_label_effect;
  std::vector<double> costs;
  // Whether `costs` holds the decisions that were made instead. Each variable is then one cost.
  bool holds_decisions = false;
  // Marks the costs that a sample lacks, and is laid out like `costs`. Such a cost and its features
  // are zero, and the sample's own task does not use it. This is empty if no cost is lacking.
  std::vector<bool> absent;
  // Marks the samples of a bound table that lack an outcome which their task does use. That cost is
  // marked absent, and the others serve for fitting. This is empty if there is no such sample.
  std::vector<bool> incomplete;
  // For each cost of a bound table, the column that gives it, as its binding spells it. A cost that
  // no row gives has an empty name. For other data this is empty.
  std::vector<std::string> bound_columns;
  // The user's own predictions, laid out like `costs`. May be empty.
  std::vector<double> forecasts;
  // The costs that were certain before the decision, laid out like `costs`, with NaN for the
  // others. It is empty if the table has no column known:NAME.
  std::vector<double> certain;
  // Marks the cells that a fill stands in for: one for each of the schema's columns, in each row of
  // features. This is empty if there are none.
  std::vector<bool> missing_cells;
  std::vector<Remark> remarks;
  Timeline timeline;
  // The columns that are carried to the output, and each sample's text in them, sample by sample.
  std::vector<std::string> id_names;
  std::vector<std::string> ids;
  v1::TableSchema schema;
  // These hold indices of samples. In a job, only `validation` may be empty.
  std::vector<int> train;
  std::vector<int> validation;
  std::vector<int> test;
  // The table, and the line on which each sample starts. Both are empty for synthetic data.
  std::string file_name;
  std::vector<int> lines;
  // What messages call a line. For a Parquet file it is "row".
  std::string line_word = "line";
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_DATASET_H_
