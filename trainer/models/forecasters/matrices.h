// The linear algebra that the kinds of forecaster share.
#ifndef SOLVENT_TRAINER_MODELS_FORECASTERS_MATRICES_H_
#define SOLVENT_TRAINER_MODELS_FORECASTERS_MATRICES_H_

#include <cstdint>
#include <span>

#include "ATen/core/Tensor.h"
#include "solvent/v1/forecaster.pb.h"

namespace solvent {

// Returns a copy of row-major values, with this many columns.
at::Tensor MatrixOf(std::span<const float> values, std::int64_t columns);

// `weights` is [inputs, outputs].
v1::Layer LayerOf(const at::Tensor& weights, const at::Tensor& biases);

// The principal axes of a matrix's rows, without those along which they do not vary.
struct PrincipalAxes {
  // [columns, axes], by falling `squares`.
  at::Tensor axes;
  // The sum of the rows' squares along each axis.
  at::Tensor squares;
};
// The rows must be doubles, and centred.
PrincipalAxes PrincipalAxesOf(const at::Tensor& rows);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_FORECASTERS_MATRICES_H_
