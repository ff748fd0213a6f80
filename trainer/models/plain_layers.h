// Layers of one small width as plain loops, forward and backward. A "slope" is the loss's
// derivative in an activation, and a "gradient" is laid out like all the weights.
#ifndef SOLVENT_TRAINER_MODELS_PLAIN_LAYERS_H_
#define SOLVENT_TRAINER_MODELS_PLAIN_LAYERS_H_

#include <array>
#include <span>
#include <vector>

namespace solvent::plain {

inline constexpr int kWidth = 16;

// Four floats that the compiler treats as one register. It does not find them in plain loops.
using Lane = float __attribute__((vector_size(4 * sizeof(float))));
inline constexpr int kLanes = kWidth / 4;
using Row = std::array<Lane, kLanes>;
using Rows = std::vector<Row>;

inline std::span<const float> Flat(const Rows& rows) {
  return {reinterpret_cast<const float*>(rows.data()), rows.size() * kWidth};
}
Rows RowsOf(std::span<const float> flat);

// to += factor * from.
inline void AddScaled(float factor, const Row& from, Row& to) {
  for (int k = 0; k < kLanes; ++k) to[k] += factor * from[k];
}

// `values` where `gates` are positive, and zero elsewhere.
inline Row Gated(const Row& gates, Row values) {
  for (int k = 0; k < kLanes; ++k) values[k] = gates[k] > 0 ? values[k] : 0;
  return values;
}

Rows Rectified(Rows rows);
// Zeroes the slopes where `rectified` is zero.
void MaskSlopes(const Rows& rectified, Rows& slopes);

// A matrix of [inputs, kWidth] and a bias, among all the weights. Its inputs may come in parts,
// each of `count` inputs from `first` on.
struct Linear {
  // The layer that follows this one in the weights.
  Linear Next(int next_inputs) const { return {weights, end(), next_inputs}; }
  size_t RowStart(int input) const { return start + input * size_t{kWidth}; }
  size_t bias() const { return RowStart(inputs); }
  size_t end() const { return bias() + kWidth; }

  Rows Biases(size_t rows) const;
  void AddOutputs(std::span<const float> part, int first, int count, Rows& outputs) const;
  // For a part of kWidth inputs.
  Rows InputSlopes(int first, const Rows& slopes) const;
  void AddMatrixGradient(std::span<const float> part, int first, int count, const Rows& slopes,
                         std::span<float> gradient) const;
  void AddBiasGradient(const Rows& slopes, std::span<float> gradient) const;

  std::span<const float> weights;
  size_t start = 0;
  int inputs = 0;
};

// Some features after two linear layers, with a ReLU between them.
struct Encoding {
  // The features must outlive this.
  Encoding(const Linear& first, std::span<const float> features);

  void Backward(const Rows& slopes, std::span<float> gradient) const;

  Linear first;
  Linear second;
  std::span<const float> features;
  Rows hidden;
  Rows output;
};

}  // namespace solvent::plain

#endif  // SOLVENT_TRAINER_MODELS_PLAIN_LAYERS_H_
