#include "trainer/losses/ziggurat.h"

#include <array>
#include <cmath>
#include <cstdint>

namespace solvent {
namespace {

// Layers of equal area cover the density's right half. The lowest also holds the tail.
constexpr int kLayers = 256;
constexpr double kTailStart = 3.6541528853610088;
constexpr double kLayerArea = 0.004928673233974658;

double Bell(double x) { return std::exp(-x * x / 2); }

// From the lowest layer up, and then 0.
std::array<double, kLayers + 1> LayerWidths() {
  std::array<double, kLayers + 1> widths = {kLayerArea / Bell(kTailStart), kTailStart};
  for (int i = 2; i < kLayers; ++i)
    widths[i] = std::sqrt(-2 * std::log(Bell(widths[i - 1]) + kLayerArea / widths[i - 1]));
  return widths;
}

double DrawFromTail(KeyedRandom& random) {
  while (true) {
    const double excess = -std::log(1 - random.Uniform()) / kTailStart;
    if (-2 * std::log(1 - random.Uniform()) > excess * excess) return kTailStart + excess;
  }
}

}  // namespace

void FillWithNormals(KeyedRandom& random, std::span<double> normals) {
  static const std::array<double, kLayers + 1> widths = LayerWidths();
  for (double& normal : normals) {
    while (true) {
      const std::uint64_t bits = random.Bits();
      const size_t layer = bits % kLayers;
      const double signed_share =
          static_cast<double>(static_cast<std::int64_t>(bits >> 11)) * 0x1p-52 - 1;
      normal = signed_share * widths[layer];
      if (std::abs(normal) < widths[layer + 1]) break;
      if (layer == 0) {
        normal = std::copysign(DrawFromTail(random), normal);
        break;
      }
      if (random.Uniform(Bell(widths[layer]), Bell(widths[layer + 1])) < Bell(normal)) break;
    }
  }
}

}  // namespace solvent
