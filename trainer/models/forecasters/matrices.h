// The linear algebra that the kinds of forecaster share. LAPACK cannot be interrupted, so large
// matrices are worked through in blocks, with a check between them.
#ifndef SOLVENT_TRAINER_MODELS_FORECASTERS_MATRICES_H_
#define SOLVENT_TRAINER_MODELS_FORECASTERS_MATRICES_H_

#include <cstdint>
#include <span>

#include "ATen/core/Tensor.h"
#include "absl/status/statusor.h"
#include "solvent/v1/forecaster.pb.h"
#include "trainer/models/stop_check.h"

namespace solvent {

// This many multiplications in one matrix product take about a fifth of a second.
inline constexpr std::int64_t kProductsInAStep = 2'000'000'000;

// Returns a copy of row-major values, with this many columns.
at::Tensor MatrixOf(std::span<const float> values, std::int64_t columns);

// `weights` is [inputs, outputs].
v1::Layer LayerOf(const at::Tensor& weights, const at::Tensor& biases);

absl::StatusOr<at::Tensor> MatrixProduct(const at::Tensor& left, const at::Tensor& right,
                                         const StopCheck& check);

// The principal axes of a matrix's rows, without those along which they do not vary.
struct PrincipalAxes {
  // [columns, axes], by falling `squares`.
  at::Tensor axes;
  // The sum of the rows' squares along each axis.
  at::Tensor squares;
};
// Whether a matrix has so few rows, or so few columns, that all its axes are found in one step.
bool HasFewAxes(const at::Tensor& rows);
// The rows must be doubles, and centred. Unless HasFewAxes, it gives only the first few dozen axes,
// and those approximately.
absl::StatusOr<PrincipalAxes> PrincipalAxesOf(const at::Tensor& rows, const StopCheck& check);

// Ridge regression of any size, by Cholesky's method on the smaller of the two Gram matrices.
class NormalEquations {
 public:
  // Both have a row for each observation, in doubles. There is no intercept.
  static absl::StatusOr<NormalEquations> Create(const at::Tensor& inputs, const at::Tensor& targets,
                                                const StopCheck& check);

  // Returns [inputs, targets]. A penalty of zero gives the least squares of least norm.
  absl::StatusOr<at::Tensor> Slopes(double penalty, const StopCheck& check) const;

 private:
  at::Tensor gram_;
  at::Tensor right_sides_;
  // With fewer rows than inputs, the unknowns are weights of these rows. Otherwise it is undefined.
  at::Tensor rows_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_FORECASTERS_MATRICES_H_
