#include "trainer/models/forecasters/matrices.h"

#include <algorithm>

#include "ATen/TensorOperators.h"
#include "ATen/ops/empty.h"
#include "ATen/ops/linalg_cholesky.h"
#include "ATen/ops/linalg_eigh.h"
#include "ATen/ops/linalg_qr.h"
#include "ATen/ops/linalg_solve_triangular.h"
#include "common/keyed_random.h"
#include "common/status_macros.h"
#include "trainer/models/transfer.h"

namespace solvent {
namespace {

// Subspace iteration, from a start that is the same on every run.
absl::StatusOr<at::Tensor> LeadingSubspace(const at::Tensor& rows, const StopCheck& check) {
  constexpr std::int64_t kDimensions = 48;
  constexpr int kIterations = 6;
  at::Tensor basis = at::empty({rows.size(1), kDimensions}, at::kDouble);
  KeyedRandom random(0, Purpose::kForecaster);
  for (double& value : std::span(basis.mutable_data_ptr<double>(), basis.numel()))
    value = random.Normal();
  for (int i = 0; i < kIterations; ++i) {
    SOLVENT_ASSIGN_OR_RETURN(const at::Tensor along, MatrixProduct(rows, basis, check));
    SOLVENT_ASSIGN_OR_RETURN(basis, MatrixProduct(rows.t(), along, check));
    basis = std::get<0>(at::linalg_qr(basis));
  }
  return basis;
}

absl::StatusOr<PrincipalAxes> AllPrincipalAxes(const at::Tensor& rows, const StopCheck& check) {
  // The two Gram matrices have the same nonzero eigenvalues, so the smaller one serves.
  const bool is_tall = rows.size(0) >= rows.size(1);
  const at::Tensor flat = is_tall ? rows.t() : rows;
  SOLVENT_ASSIGN_OR_RETURN(const at::Tensor gram, MatrixProduct(flat, flat.t(), check));
  SOLVENT_RETURN_IF_ERROR(check());
  const auto [values, vectors] = at::linalg_eigh(gram);
  const double least = std::max(1e-11 * values.max().item<double>(), 1e-12);
  const auto count = (values > least).sum().item<std::int64_t>();
  const at::Tensor squares = values.flip({0}).narrow(0, 0, count);
  const at::Tensor kept = vectors.flip({1}).narrow(1, 0, count);
  if (is_tall) return PrincipalAxes{kept, squares};
  SOLVENT_ASSIGN_OR_RETURN(const at::Tensor axes, MatrixProduct(rows.t(), kept, check));
  return PrincipalAxes{axes / squares.sqrt(), squares};
}

// Puts the Cholesky factor of a positive definite matrix into its lower triangle.
absl::Status Factorize(const at::Tensor& matrix, const StopCheck& check) {
  constexpr std::int64_t kBlock = 256;
  for (std::int64_t first = 0; first < matrix.size(0); first += kBlock) {
    SOLVENT_RETURN_IF_ERROR(check());
    const std::int64_t width = std::min(kBlock, matrix.size(0) - first);
    const at::Tensor done = matrix.slice(0, first).narrow(1, 0, first);
    const at::Tensor panel = matrix.slice(0, first).narrow(1, first, width);
    panel.sub_(done.mm(done.narrow(0, 0, width).t()));
    const at::Tensor corner = at::linalg_cholesky(panel.narrow(0, 0, width));
    panel.narrow(0, 0, width).copy_(corner);
    const at::Tensor below = panel.slice(0, width);
    below.copy_(at::linalg_solve_triangular(corner.t(), below, /*upper=*/true, /*left=*/false));
  }
  return absl::OkStatus();
}

}  // namespace

at::Tensor MatrixOf(std::span<const float> values, std::int64_t columns) {
  at::Tensor matrix = at::empty({std::ssize(values) / columns, columns}, at::kFloat);
  std::ranges::copy(values, matrix.mutable_data_ptr<float>());
  return matrix;
}

v1::Layer LayerOf(const at::Tensor& weights, const at::Tensor& biases) {
  const auto copy = [](const at::Tensor& from, google::protobuf::RepeatedField<float>& to) {
    const at::Tensor floats = from.to(at::kFloat).contiguous();
    to.Assign(FloatsOf(floats).begin(), FloatsOf(floats).end());
  };
  v1::Layer layer;
  copy(weights, *layer.mutable_weights());
  copy(biases, *layer.mutable_biases());
  return layer;
}

absl::StatusOr<at::Tensor> MatrixProduct(const at::Tensor& left, const at::Tensor& right,
                                         const StopCheck& check) {
  const std::int64_t block = 1 + kProductsInAStep / std::max<std::int64_t>(right.numel(), 1);
  SOLVENT_RETURN_IF_ERROR(check());
  if (left.size(0) <= block) return left.mm(right);
  at::Tensor product = at::empty({left.size(0), right.size(1)}, left.options());
  for (std::int64_t first = 0; first < left.size(0); first += block) {
    product.slice(0, first, first + block).copy_(left.slice(0, first, first + block).mm(right));
    SOLVENT_RETURN_IF_ERROR(check());
  }
  return product;
}

bool HasFewAxes(const at::Tensor& rows) {
  // The eigenvectors of a matrix of this size take about a third of a second.
  constexpr std::int64_t kMostAxes = 1000;
  return std::min(rows.size(0), rows.size(1)) <= kMostAxes;
}

absl::StatusOr<PrincipalAxes> PrincipalAxesOf(const at::Tensor& rows, const StopCheck& check) {
  if (HasFewAxes(rows)) return AllPrincipalAxes(rows, check);
  SOLVENT_ASSIGN_OR_RETURN(const at::Tensor basis, LeadingSubspace(rows, check));
  SOLVENT_ASSIGN_OR_RETURN(const at::Tensor along, MatrixProduct(rows, basis, check));
  SOLVENT_ASSIGN_OR_RETURN(const PrincipalAxes within, AllPrincipalAxes(along, check));
  return PrincipalAxes{basis.mm(within.axes), within.squares};
}

absl::StatusOr<NormalEquations> NormalEquations::Create(const at::Tensor& inputs,
                                                        const at::Tensor& targets,
                                                        const StopCheck& check) {
  NormalEquations equations;
  if (inputs.size(0) >= inputs.size(1)) {
    SOLVENT_ASSIGN_OR_RETURN(equations.gram_, MatrixProduct(inputs.t(), inputs, check));
    SOLVENT_ASSIGN_OR_RETURN(equations.right_sides_, MatrixProduct(inputs.t(), targets, check));
  } else {
    SOLVENT_ASSIGN_OR_RETURN(equations.gram_, MatrixProduct(inputs, inputs.t(), check));
    equations.right_sides_ = targets;
    equations.rows_ = inputs;
  }
  return equations;
}

absl::StatusOr<at::Tensor> NormalEquations::Slopes(double penalty, const StopCheck& check) const {
  // This much keeps the matrix positive definite in spite of rounding.
  const double least_penalty = 1e-11 * std::max(gram_.trace().item<double>(), 1.0);
  const at::Tensor factor = gram_.clone();
  factor.diagonal().add_(std::max(penalty, least_penalty));
  SOLVENT_RETURN_IF_ERROR(Factorize(factor, check));
  at::Tensor solution = right_sides_.clone();
  for (const at::Tensor& some : solution.split(1 + kProductsInAStep / factor.numel(), 1)) {
    SOLVENT_RETURN_IF_ERROR(check());
    const at::Tensor half = at::linalg_solve_triangular(factor, some, /*upper=*/false);
    some.copy_(at::linalg_solve_triangular(factor.t(), half, /*upper=*/true));
  }
  if (!rows_.defined()) return solution;
  return MatrixProduct(rows_.t(), solution, check);
}

}  // namespace solvent
