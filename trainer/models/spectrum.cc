#include "trainer/models/spectrum.h"

#include <vector>

#include "ATen/TensorOperators.h"
#include "ATen/ops/cat.h"
#include "ATen/ops/where.h"

namespace solvent {
namespace {

constexpr int kPowerIterations = 5;
// Keeps a zero vector zero, and its gradient finite.
constexpr double kTinySquare = 1e-20;

}  // namespace

Spectrum LeadingEigenpairs(const at::Tensor& embeddings, const Grouping& graphs,
                           const at::Tensor& starts) {
  const auto total = [&](const at::Tensor& rows) {
    return Aggregate(rows, graphs, v1::AGGREGATION_SUM);
  };
  const auto at_nodes = [&](const at::Tensor& by_graph) {
    return by_graph.index_select(0, graphs.group_of_row);
  };
  // The deflated matrix is F diag(scales) F', so it is never formed.
  at::Tensor factors =
      embeddings * (embeddings.square().sum(1, /*keepdim=*/true) + kTinySquare).rsqrt();
  at::Tensor scales = factors.new_ones({graphs.inverse_sizes.size(0), factors.size(1)});
  const auto multiply = [&](const at::Tensor& vector) {
    return (factors * at_nodes(total(factors * vector) * scales)).sum(1, /*keepdim=*/true);
  };
  std::vector<at::Tensor> points;
  std::vector<at::Tensor> values;
  for (at::Tensor vector : starts.split(1, 1)) {
    for (int i = 0; i < kPowerIterations; ++i) {
      vector = multiply(vector);
      vector = vector * at_nodes((total(vector.square()) + kTinySquare).rsqrt());
    }
    values.push_back(total(vector * multiply(vector)));
    factors = at::cat({factors, vector}, 1);
    scales = at::cat({scales, -values.back()}, 1);
    const at::Tensor turned = at::where(at_nodes(total(vector)) < 0, -vector, vector);
    const at::Tensor peak = Aggregate(vector.square(), graphs, v1::AGGREGATION_MAX);
    points.push_back(turned.relu().square() / at_nodes(peak + kTinySquare));
  }
  const at::Tensor weights = at::cat(values, 1).relu();
  return {at::cat(points, 1), weights / (weights.sum(1, /*keepdim=*/true) + kTinySquare)};
}

}  // namespace solvent
