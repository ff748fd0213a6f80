#ifndef SOLVENT_TRAINER_MODELS_PARAMETER_SHAPES_H_
#define SOLVENT_TRAINER_MODELS_PARAMETER_SHAPES_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "solvent/v1/stored_model.pb.h"

namespace solvent {

inline constexpr std::string_view kGainWeight = "head.gain_weight";
// A network for sets adds these to each node's features, to tell symmetric nodes apart.
inline constexpr int kRandomFeatures = 4;

struct ParameterShape {
  std::string name;
  std::vector<std::int64_t> shape;
  // How many inputs its layer has. That sets the scale of its first values.
  std::int64_t fan_in = 1;

  std::int64_t size() const;
  bool in_gnn() const { return name.starts_with("gnn."); }
};

// The parameters that a model's architecture calls for, in their stored order.
std::vector<ParameterShape> ParameterShapes(const v1::StoredModel& model);
std::int64_t ParameterCount(const v1::StoredModel& model);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_PARAMETER_SHAPES_H_
