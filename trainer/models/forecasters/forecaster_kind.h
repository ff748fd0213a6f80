// A kind of forecaster is one file that defines it, and one line of forecaster_table.cc.
#ifndef SOLVENT_TRAINER_MODELS_FORECASTERS_FORECASTER_KIND_H_
#define SOLVENT_TRAINER_MODELS_FORECASTERS_FORECASTER_KIND_H_

#include <span>
#include <string_view>

#include "trainer/models/cost_model.h"
#include "trainer/models/forecasters/design.h"

namespace solvent {

// What a kind is fitted to.
struct FitRows {
  const Design& design;
  // It has no rows if the tuning is to be followed.
  const Design& held_out;
  const FitRequest& request;
};

struct ForecasterKind {
  // What its fit makes of its inputs, which decides how those are scaled.
  enum class Response : std::uint8_t {
    // Its design has one input, which is zero.
    kNone,
    kLinear,
    kSmooth,
    // It sees only the order of each input's values.
    kOrdinal,
  };

  std::string_view name;
  Response response = Response::kSmooth;
  // Adds the message of its `stored_as` to a forecaster that has its scaling. The design has at
  // least one row. It is null for a kind that is not fitted here.
  absl::Status (*fit)(const FitRows& rows, Tuning& tuning, v1::Forecaster& forecaster) = nullptr;

  // Kinds that are stored alike have the same two functions below.
  v1::Forecaster::KindCase stored_as;
  absl::Status (*check)(const v1::Forecaster& forecaster, const v1::Inputs& inputs);
  // As PredictGiven.
  Predictions (*predict)(const v1::Forecaster& forecaster, const Dataset& data,
                         std::span<const Case> cases, const Predictions& given);
};

std::span<const ForecasterKind> AllForecasterKinds();
// There must be one of that name.
const ForecasterKind& ForecasterKindNamed(std::string_view name);
// Returns null if the forecaster is of no known kind.
const ForecasterKind* KindOf(const v1::Forecaster& forecaster);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_FORECASTERS_FORECASTER_KIND_H_
