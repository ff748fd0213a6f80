#include "trainer/models/plain_layers.h"

#include <algorithm>
#include <utility>

namespace solvent::plain {
namespace {

// outputs += inputs * matrix.
void AddProduct(std::span<const float> inputs, const Rows& matrix, Rows& outputs) {
  const float* input = inputs.data();
  for (Row& output : outputs) {
    Row sum = output;
    for (const Row& weights : matrix) AddScaled(*input++, weights, sum);
    output = sum;
  }
}

void AddTo(const Row& row, std::span<float> gradient) {
  for (int k = 0; k < kWidth; ++k) gradient[k] += row[k / 4][k % 4];
}

}  // namespace

Rows RowsOf(std::span<const float> flat) {
  Rows rows(flat.size() / kWidth);
  std::ranges::copy(flat, reinterpret_cast<float*>(rows.data()));
  return rows;
}

Rows Rectified(Rows rows) {
  for (Row& row : rows) row = Gated(row, row);
  return rows;
}

void MaskSlopes(const Rows& rectified, Rows& slopes) {
  for (size_t r = 0; r < slopes.size(); ++r) slopes[r] = Gated(rectified[r], slopes[r]);
}

Rows Linear::Biases(size_t rows) const {
  return Rows(rows, RowsOf(weights.subspan(bias(), kWidth)).front());
}

void Linear::AddOutputs(std::span<const float> part, int first, int count, Rows& outputs) const {
  AddProduct(part, RowsOf(weights.subspan(RowStart(first), count * size_t{kWidth})), outputs);
}

Rows Linear::InputSlopes(int first, const Rows& slopes) const {
  Rows transposed(kWidth);
  for (int i = 0; i < kWidth; ++i) {
    for (int k = 0; k < kWidth; ++k) transposed[k][i / 4][i % 4] = weights[RowStart(first + i) + k];
  }
  Rows input_slopes(slopes.size());
  AddProduct(Flat(slopes), transposed, input_slopes);
  return input_slopes;
}

void Linear::AddMatrixGradient(std::span<const float> part, int first, int count,
                               const Rows& slopes, std::span<float> gradient) const {
  // A block stays in the cache for all its inputs, and a sum of blocks loses little precision.
  constexpr size_t kBlock = 128;
  for (size_t begin = 0; begin < slopes.size(); begin += kBlock) {
    const size_t stop = std::min(begin + kBlock, slopes.size());
    for (int i = 0; i < count; ++i) {
      Row sum{};
      for (size_t r = begin; r < stop; ++r) AddScaled(part[r * count + i], slopes[r], sum);
      AddTo(sum, gradient.subspan(RowStart(first + i)));
    }
  }
}

void Linear::AddBiasGradient(const Rows& slopes, std::span<float> gradient) const {
  Row sum{};
  for (const Row& slope : slopes) AddScaled(1, slope, sum);
  AddTo(sum, gradient.subspan(bias()));
}

Encoding::Encoding(const Linear& first, std::span<const float> features)
    : first(first),
      second(first.Next(kWidth)),
      features(features),
      hidden(first.Biases(features.size() / first.inputs)),
      output(second.Biases(hidden.size())) {
  first.AddOutputs(features, 0, first.inputs, hidden);
  hidden = Rectified(std::move(hidden));
  second.AddOutputs(Flat(hidden), 0, kWidth, output);
}

void Encoding::Backward(const Rows& slopes, std::span<float> gradient) const {
  second.AddMatrixGradient(Flat(hidden), 0, kWidth, slopes, gradient);
  second.AddBiasGradient(slopes, gradient);
  Rows hidden_slopes = second.InputSlopes(0, slopes);
  MaskSlopes(hidden, hidden_slopes);
  first.AddMatrixGradient(features, 0, first.inputs, hidden_slopes, gradient);
  first.AddBiasGradient(hidden_slopes, gradient);
}

}  // namespace solvent::plain
