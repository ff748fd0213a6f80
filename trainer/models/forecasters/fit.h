// Fitting a forecaster by weighted squared error.
#ifndef SOLVENT_TRAINER_MODELS_FORECASTERS_FIT_H_
#define SOLVENT_TRAINER_MODELS_FORECASTERS_FIT_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "solvent/v1/forecaster.pb.h"
#include "trainer/models/stop_check.h"
#include "trainer/samples/dataset.h"

namespace solvent {

// The names of the kinds that jobs ask for. Each kind's file says what it is.
inline constexpr std::string_view kConstantKind = "constant";
inline constexpr std::string_view kRidgeKind = "ridge";
inline constexpr std::string_view kMlpKind = "mlp";
inline constexpr std::string_view kTreesKind = "trees";
inline constexpr std::string_view kExtraTreesKind = "extra-trees";

struct ForecasterSpec {
  // Whether each cost has a row, as in a long table, or each sample, as in a wide one.
  enum class Rows : std::uint8_t { kAsInTable, kForEachCost, kForEachSample };

  std::string name;
  // The name of a kind that can be fitted.
  std::string_view kind = kRidgeKind;
  // TRANSFORM_LOG needs costs that are nearly all positive, and does not go with
  // `corrects_forecast`.
  v1::Transform transform = v1::TRANSFORM_UNSPECIFIED;
  // Whether a sample's weight halves with each quarter of the samples that comes after it.
  bool favours_recent = false;
  bool corrects_forecast = false;
  // Whether to leave out of a long table's costs the error that all of a sample's costs share. It
  // is often the largest part of the noise, and seldom changes a decision.
  bool fits_contrasts = false;
  // Whether it is the textbook's regression: on the features as they are, with no smearing, and
  // with one model for all costs if some are absent.
  bool is_plain = false;
  Rows rows = Rows::kAsInTable;
  // Whether each cost's row is in units of its series' level, and weighs as much as that unit. It
  // does not go with TRANSFORM_LOG.
  bool in_level_units = false;
  // Whether the sample's time is an input.
  bool has_trend = false;
  // With this, from FindRecentLevel, it follows the costs to a level that it was not fitted at.
  std::optional<v1::RecentLevel> recent_level;
  // Whether it takes every sample relative to that level, and not only the unusual ones.
  bool is_relative = false;
};

// How strongly a forecaster is regularized. Each kind has fields of its own.
struct Tuning {
  // Ridge: on the slopes, and on each cost's own departure from them. MLP: the weight decay.
  double penalty = 1;
  double cost_penalty = kInfinity;
  // The MLP's gradient steps.
  int steps = 200;
  // The number of trees for each principal component. Components past its end get none.
  std::vector<int> rounds = {20};
};

v1::ForecasterTuning StoredTuning(const Tuning& tuning);
// Returns nothing unless the forecaster holds a tuning that is within its ranges.
std::optional<Tuning> RecordedTuning(const v1::Forecaster& forecaster);

struct FitRequest {
  // The samples to fit to, oldest first. At least one.
  std::span<const int> samples;
  // If there are any, the tuning is chosen by the squared error on these.
  std::span<const int> held_out;
  std::uint64_t seed = 0;
  // How many MLPs are averaged. Their first weights and batches differ.
  int networks = 1;
  StopCheck check = NeverStop;
  // Boosted trees with one output fit this quantile in place of the mean, if it is above 0.
  double quantile = 0;
};

// Fits a forecaster, on the CPU. With held-out samples it sets `tuning`, and otherwise follows it.
// A fit that the request's check stops gives that error.
absl::StatusOr<v1::Forecaster> FitForecaster(const ForecasterSpec& spec, const Dataset& data,
                                             const FitRequest& request, Tuning& tuning);

// Fits plain ridge with no penalty to the training samples. Where features are collinear, it is the
// fit of least norm. For `logarithm`, AllTrainingCostsArePositive must hold.
absl::StatusOr<v1::Forecaster> FitLeastSquares(const Dataset& data, bool logarithm,
                                               const StopCheck& check = NeverStop);

bool AllTrainingCostsArePositive(const Dataset& data);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_FORECASTERS_FIT_H_
