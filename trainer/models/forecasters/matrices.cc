#include "trainer/models/forecasters/matrices.h"

#include <algorithm>

#include "ATen/TensorOperators.h"
#include "ATen/ops/empty.h"
#include "ATen/ops/linalg_eigh.h"
#include "trainer/models/transfer.h"

namespace solvent {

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

PrincipalAxes PrincipalAxesOf(const at::Tensor& rows) {
  // The two Gram matrices have the same nonzero eigenvalues, so the smaller one serves.
  const bool is_tall = rows.size(0) >= rows.size(1);
  const auto [values, vectors] = at::linalg_eigh(is_tall ? rows.t().mm(rows) : rows.mm(rows.t()));
  const double least = std::max(1e-11 * values.max().item<double>(), 1e-12);
  const auto count = (values > least).sum().item<std::int64_t>();
  const at::Tensor squares = values.flip({0}).narrow(0, 0, count);
  const at::Tensor kept = vectors.flip({1}).narrow(1, 0, count);
  return {is_tall ? kept : rows.t().mm(kept) / squares.sqrt(), squares};
}

}  // namespace solvent
