#include "common/keyed_random.h"

#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

namespace solvent {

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
  const double radius = std::sqrt(-2 * std::log(1 - Uniform()));
  return mean + stddev * radius * std::cos(Uniform(0, 2 * std::numbers::pi));
}

std::vector<int> KeyedRandom::Permutation(int count) {
  std::vector<int> order(count);
  std::iota(order.begin(), order.end(), 0);
  for (int i = count - 1; i > 0; --i) std::swap(order[i], order[Index(i + 1)]);
  return order;
}

}  // namespace solvent
