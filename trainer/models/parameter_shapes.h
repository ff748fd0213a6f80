#ifndef SOLVENT_TRAINER_MODELS_PARAMETER_SHAPES_H_
#define SOLVENT_TRAINER_MODELS_PARAMETER_SHAPES_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "solvent/v1/job_spec.pb.h"
#include "solvent/v1/network.pb.h"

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
};

inline bool IsInGnn(std::string_view parameter) { return parameter.starts_with("gnn."); }

using Parameters = google::protobuf::RepeatedPtrField<v1::Parameter>;

// These return the parameters that an architecture calls for, in their stored order.
std::vector<ParameterShape> ParameterShapes(const v1::Network& network);
std::vector<ParameterShape> ParameterShapes(const v1::GraphPredictor& graph,
                                            const v1::JobSpec& spec);
std::int64_t ParameterCount(std::span<const ParameterShape> shapes);

// Draws each parameter from U(-1, 1) / sqrt(fan_in), as PyTorch's linear layers do, but for
// the gains, which start at zero.
Parameters InitialParameters(std::span<const ParameterShape> shapes, std::uint64_t seed);
absl::Status CheckParameters(const Parameters& parameters, std::span<const ParameterShape> shapes);

std::vector<float> FlattenParameters(const Parameters& parameters);
// Returns the same as little-endian floats.
std::string BytesOf(const Parameters& parameters);
// `flat` has a number for each of their values.
void SetParameters(std::span<const float> flat, Parameters& parameters);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_PARAMETER_SHAPES_H_
