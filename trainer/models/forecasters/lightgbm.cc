#include "trainer/models/forecasters/lightgbm.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <limits>
#include <ranges>
#include <utility>
#include <vector>

#include "LightGBM/c_api.h"
#include "absl/container/flat_hash_map.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "common/keyed_random.h"
#include "common/status_macros.h"

namespace solvent {
namespace {

// Early stopping waits for this many trees.
constexpr int kPatience = 15;
// A tree sees a random half of the inputs, or random thresholds, and may find nothing to split
// where the next one will. After this many empty trees in a row, nothing is left.
constexpr int kMostEmptyTrees = 30;
// LightGBM chooses bins for this many values in about a third of a second.
constexpr std::int64_t kValuesInAStep = 3'000'000;

absl::Status Checked(int code) {
  if (code == 0) return absl::OkStatus();
  return absl::InternalError(absl::StrCat("LightGBM failed: ", LGBM_GetLastError()));
}

std::string ParametersFor(const Design& design, bool extra, const FitRequest& request) {
  const std::int64_t rows = design.rows();
  // One model for many series has more to tell apart.
  const int most_leaves = design.label_inputs.empty() ? 31 : 63;
  const std::string labels =
      design.label_inputs.empty()
          ? ""
          : absl::StrCat(" categorical_feature=", absl::StrJoin(design.label_inputs, ","));
  const std::string aim =
      request.quantile > 0
          ? absl::StrCat(" objective=quantile metric=quantile alpha=", request.quantile)
          : " objective=regression metric=l2";
  // The first three settings make the trees the same on every run. The targets are centred already.
  return absl::StrCat(
      "deterministic=true force_col_wise=true num_threads=1 verbosity=-1 "
      "boost_from_average=false use_missing=false feature_pre_filter=false "
      "learning_rate=0.08 lambda_l2=5 min_data_in_bin=1 extra_trees=",
      extra ? "true" : "false", " max_bin=", design.shape.outputs > 1 ? 31 : 127,
      " num_leaves=", std::clamp<std::int64_t>(std::llround(std::sqrt(rows) / 5), 4, most_leaves),
      " min_data_in_leaf=", std::clamp<std::int64_t>(std::llround(std::sqrt(rows) / 2), 2, 100),
      " feature_fraction=", design.shape.inputs > 8 ? 0.5 : 1, " seed=", request.seed % 1'000'000,
      labels, aim);
}

absl::Status SetField(void* rows, const char* name, std::span<const float> values) {
  return Checked(LGBM_DatasetSetField(rows, name, values.data(), static_cast<int>(values.size()),
                                      C_API_DTYPE_FLOAT32));
}

// Inputs are floats, so the greatest float that is at most a threshold splits them as it does.
float RoundedDown(double threshold) {
  const double most = std::numeric_limits<float>::max();
  const auto nearest = static_cast<float>(std::clamp(threshold, -most, most));
  return nearest > threshold ? std::nextafter(nearest, std::numeric_limits<float>::lowest())
                             : nearest;
}

// The lists of numbers that LightGBM writes for one tree, by their names.
using TreeFields = absl::flat_hash_map<std::string_view, std::vector<double>>;

// A node on labels has, in the place of its threshold, the number of a set. Each set is some words
// of 32 bits, with a bit for each label that goes left.
void AddLabels(TreeFields& fields, v1::Tree& tree) {
  constexpr int kBitsInWord = 32;
  for (int node = 0; node < tree.inputs_size(); ++node) {
    if (static_cast<int>(fields["decision_type"][node]) % 2 == 1) {
      const auto set = static_cast<size_t>(tree.thresholds(node));
      const auto first = static_cast<int>(fields["cat_boundaries"][set]);
      const int words = static_cast<int>(fields["cat_boundaries"][set + 1]) - first;
      for (int label = 0; label < words * kBitsInWord; ++label) {
        const auto word =
            static_cast<std::uint32_t>(fields["cat_threshold"][first + label / kBitsInWord]);
        if ((word >> label % kBitsInWord) % 2 == 1) tree.add_labels(label);
      }
    }
    tree.add_label_ends(tree.labels_size());
  }
}

// LightGBM numbers nodes and leaves as v1::Tree does.
v1::Tree TreeOf(TreeFields& fields) {
  v1::Tree tree;
  for (const double input : fields["split_feature"]) tree.add_inputs(static_cast<int>(input));
  for (const double threshold : fields["threshold"]) tree.add_thresholds(RoundedDown(threshold));
  for (const double child : fields["left_child"]) tree.add_left(static_cast<int>(child));
  for (const double child : fields["right_child"]) tree.add_right(static_cast<int>(child));
  for (const double leaf : fields["leaf_value"]) tree.add_leaves(static_cast<float>(leaf));
  if (fields.contains("cat_threshold")) AddLabels(fields, tree);
  return tree;
}

absl::StatusOr<v1::TreeSum> TreesOf(std::string_view text) {
  constexpr std::array<std::string_view, 8> kKeys = {
      "split_feature", "threshold",     "left_child",     "right_child",
      "leaf_value",    "decision_type", "cat_boundaries", "cat_threshold"};
  std::vector<TreeFields> trees;
  for (const std::string_view line : absl::StrSplit(text, '\n')) {
    if (line == "end of trees") break;
    const std::pair<std::string_view, std::string_view> field = absl::StrSplit(line, '=');
    const std::string_view key = field.first;
    if (key == "Tree") trees.emplace_back();
    if (trees.empty() || std::ranges::count(kKeys, key) == 0) continue;
    std::vector<double>& numbers = trees.back()[key];
    for (const std::string_view word : absl::StrSplit(field.second, ' ', absl::SkipEmpty())) {
      if (!absl::SimpleAtod(word, &numbers.emplace_back()))
        return absl::InternalError(absl::StrCat("LightGBM wrote ", word, " for ", key));
    }
  }
  v1::TreeSum sum;
  for (TreeFields& fields : trees) *sum.add_trees() = TreeOf(fields);
  return sum;
}

absl::StatusOr<v1::TreeSum> SomeTrees(void* booster, int first, int count) {
  // To LightGBM, a count of zero means all.
  if (count == 0) return v1::TreeSum();
  std::string text(8192 * (count + 16), '\0');
  for (std::int64_t needed = 0;; text.resize(needed)) {
    SOLVENT_RETURN_IF_ERROR(
        Checked(LGBM_BoosterSaveModelToString(booster, first, count, C_API_FEATURE_IMPORTANCE_SPLIT,
                                              std::ssize(text), &needed, text.data())));
    if (needed <= std::ssize(text)) return TreesOf(text);
  }
}

}  // namespace

absl::StatusOr<Booster::Handle> Booster::Bin(std::span<const float> inputs, int width,
                                             const std::string& parameters, void* like) {
  void* rows = nullptr;
  if (!inputs.empty()) {
    SOLVENT_RETURN_IF_ERROR(Checked(LGBM_DatasetCreateFromMat(
        inputs.data(), C_API_DTYPE_FLOAT32, static_cast<int>(inputs.size() / width), width,
        /*is_row_major=*/1, parameters.c_str(), like, &rows)));
  }
  return Handle(rows, LGBM_DatasetFree);
}

absl::StatusOr<Booster::Handle> Booster::BinInBlocks(const Design& design,
                                                     const std::string& parameters, void* like,
                                                     const StopCheck& check) {
  const int width = design.shape.inputs;
  const std::int64_t block = 1 + kValuesInAStep / width;
  Handle bins(nullptr, LGBM_DatasetFree);
  if (like == nullptr) {
    // Rows at even steps could all be those of one cost.
    KeyedRandom random(0, Purpose::kForecaster);
    const std::vector<int> order = random.Permutation(static_cast<int>(design.rows()));
    std::vector<float> sample;
    for (const std::int64_t row : order | std::views::take(block))
      std::copy_n(&design.inputs[row * width], width, std::back_inserter(sample));
    SOLVENT_ASSIGN_OR_RETURN(bins, Bin(sample, width, parameters, nullptr));
    like = bins.get();
  }
  void* created = nullptr;
  SOLVENT_RETURN_IF_ERROR(Checked(LGBM_DatasetCreateByReference(like, design.rows(), &created)));
  Handle rows(created, LGBM_DatasetFree);
  for (std::int64_t first = 0; first < design.rows(); first += block) {
    SOLVENT_RETURN_IF_ERROR(check());
    SOLVENT_RETURN_IF_ERROR(Checked(LGBM_DatasetPushRows(
        created, &design.inputs[first * width], C_API_DTYPE_FLOAT32,
        static_cast<int>(std::min(block, design.rows() - first)), width, static_cast<int>(first))));
  }
  return rows;
}

absl::StatusOr<Booster> Booster::Create(const Design& design, const Design& held_out, bool extra,
                                        const FitRequest& request) {
  std::string parameters = ParametersFor(design, extra, request);
  const auto bin = [&](const Design& some, void* like) -> absl::StatusOr<Handle> {
    SOLVENT_RETURN_IF_ERROR(request.check());
    return some.inputs.size() <= kValuesInAStep
               ? Bin(some.inputs, some.shape.inputs, parameters, like)
               : BinInBlocks(some, parameters, like, request.check);
  };
  SOLVENT_ASSIGN_OR_RETURN(Handle rows, bin(design, nullptr));
  SOLVENT_RETURN_IF_ERROR(SetField(rows.get(), "weight", design.weights));
  SOLVENT_ASSIGN_OR_RETURN(Handle held_out_rows, bin(held_out, rows.get()));
  if (held_out_rows != nullptr)
    SOLVENT_RETURN_IF_ERROR(SetField(held_out_rows.get(), "weight", held_out.weights));
  return Booster(std::move(parameters), std::move(rows), std::move(held_out_rows), held_out.weights,
                 request.quantile);
}

absl::StatusOr<v1::TreeSum> Booster::Boost(std::span<const float> targets,
                                           std::span<const float> held_out_targets, int most_trees,
                                           const StopCheck& check) {
  SOLVENT_RETURN_IF_ERROR(SetField(rows_.get(), "label", targets));
  void* created = nullptr;
  SOLVENT_RETURN_IF_ERROR(Checked(LGBM_BoosterCreate(rows_.get(), parameters_.c_str(), &created)));
  const Handle booster(created, LGBM_BoosterFree);
  double least_error = 0;
  if (held_out_ != nullptr) {
    SOLVENT_RETURN_IF_ERROR(SetField(held_out_.get(), "label", held_out_targets));
    SOLVENT_RETURN_IF_ERROR(Checked(LGBM_BoosterAddValidData(created, held_out_.get())));
    for (size_t row = 0; row < held_out_targets.size(); ++row) {
      const double target = held_out_targets[row];
      const double slope = quantile_ == 0 ? target : quantile_ - (target < 0 ? 1 : 0);
      least_error +=
          held_out_weights_[row] * slope * target / static_cast<double>(held_out_targets.size());
    }
  }
  int trees = 0;
  int kept = 0;
  // LightGBM drops an empty tree, unless it is the very first.
  bool first_is_empty = false;
  for (int empty = 0; trees < std::min(most_trees, kept + kPatience) && empty < kMostEmptyTrees;) {
    SOLVENT_RETURN_IF_ERROR(check());
    int cannot_split = 0;
    SOLVENT_RETURN_IF_ERROR(Checked(LGBM_BoosterUpdateOneIter(created, &cannot_split)));
    if (cannot_split != 0) {
      first_is_empty |= trees == 0;
      ++empty;
      continue;
    }
    empty = 0;
    ++trees;
    if (held_out_ != nullptr) {
      double error = 0;
      int metrics = 0;
      SOLVENT_RETURN_IF_ERROR(Checked(LGBM_BoosterGetEval(created, 1, &metrics, &error)));
      if (error >= 0.999 * least_error) continue;
      least_error = error;
    }
    kept = trees;
  }
  return SomeTrees(created, first_is_empty ? 1 : 0, kept);
}

}  // namespace solvent
