#include "common/keyed_random.h"

#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

namespace solvent {
namespace {

// Draws the radius and angle of a point whose two coordinates are independent standard normals, by
// the method of Box and Muller.
template <typename Real>
std::pair<Real, Real> DrawNormalPoint(KeyedRandom& random) {
  const Real radius = std::sqrt(-2 * std::log(static_cast<Real>(1 - random.Uniform())));
  return {radius, static_cast<Real>(random.Uniform(0, 2 * std::numbers::pi))};
}

}  // namespace

KeyedRandom::KeyedRandom(std::uint64_t seed, Purpose purpose, std::uint64_t epoch,
                         std::uint64_t sample)
    : state_(seed) {
  for (const std::uint64_t part : {static_cast<std::uint64_t>(purpose), epoch, sample}) {
    state_ = Bits() ^ part;
  }
  state_ = Bits();
}

// SplitMix64.
std::uint64_t KeyedRandom::Bits() {
  std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

double KeyedRandom::Uniform(double low, double high) {
  return low + (high - low) * (static_cast<double>(Bits() >> 11) * 0x1p-53);
}

int KeyedRandom::Index(int count) { return static_cast<int>(Bits() % count); }

double KeyedRandom::Normal(double mean, double stddev) {
  const auto [radius, angle] = DrawNormalPoint<double>(*this);
  return mean + stddev * radius * std::cos(angle);
}

void KeyedRandom::FillWithNormals(std::span<double> normals) {
  for (size_t i = 0; i < normals.size(); i += 2) {
    const auto [radius, angle] = DrawNormalPoint<float>(*this);
    const float second = radius * std::sin(angle);
    normals[i] = radius * std::cos(angle);
    if (i + 1 < normals.size()) normals[i + 1] = second;
  }
}

std::vector<int> KeyedRandom::Permutation(int count) {
  std::vector<int> order(count);
  std::iota(order.begin(), order.end(), 0);
  for (int i = count - 1; i > 0; --i) std::swap(order[i], order[Index(i + 1)]);
  return order;
}

}  // namespace solvent
