#ifndef SOLVENT_TRAINER_DATA_DATASET_H_
#define SOLVENT_TRAINER_DATA_DATASET_H_

#include <cstddef>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "common/milp.h"

namespace solvent {

// Samples of features and true costs, split three ways.
struct Dataset {
  int feature_count() const { return static_cast<int>(feature_names.size()); }
  int cost_count() const { return static_cast<int>(cost_names.size()); }
  int sample_count() const { return static_cast<int>(costs.size() / cost_names.size()); }
  // Rows of features in one sample.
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

  // Where a user finds a sample, for messages.
  std::string Describe(int sample) const {
    return lines.empty() ? absl::StrCat("synthetic sample ", sample)
                         : absl::StrCat(file_name, " line ", lines[sample]);
  }

  std::vector<std::string> feature_names;
  std::vector<std::string> cost_names;
  // Whether each cost has its own row of features, as in long data.
  bool features_per_cost = false;
  std::vector<double> features;
  std::vector<double> costs;
  // Indices of samples. Only `validation` may be empty.
  std::vector<int> train;
  std::vector<int> validation;
  std::vector<int> test;
  // Each sample's first line. Both are empty for synthetic data.
  std::string file_name;
  std::vector<int> lines;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_DATA_DATASET_H_
