#ifndef SOLVENT_COMMON_KEYED_RANDOM_H_
#define SOLVENT_COMMON_KEYED_RANDOM_H_

#include <cstdint>
#include <span>
#include <vector>

namespace solvent {

// What a random stream is for. The numbers are part of every job's weights: never change one.
enum class Purpose : std::uint8_t {
  kBaseTask = 1,
  kCostMatrix = 2,
  kSample = 3,
  kTrainingTask = 4,
  kValidationTask = 5,
  kTestTask = 6,
  kInitialWeights = 7,
  kSampleOrder = 8,
  kLoss = 9,
  kSolveRatio = 10,
  kNoiseMatrix = 11,
  kRegressionOrder = 12,
  kNearbySolutions = 13,
  kTaskSample = 14,
  kGraphSplit = 15,
  kNodeNoise = 16,
  kForecaster = 17,
  kFeatureShuffle = 18,
  kScenarios = 19,
  kCarriedState = 20,
};

// A random stream that depends on its key alone, so no draw depends on the order of other work.
// The standard distributions are avoided because they differ between standard libraries.
class KeyedRandom {
 public:
  KeyedRandom(std::uint64_t seed, Purpose purpose, std::uint64_t epoch = 0,
              std::uint64_t sample = 0);

  std::uint64_t Bits();
  // In [low, high).
  double Uniform(double low = 0, double high = 1);
  // In [0, count).
  int Index(int count);
  double Normal(double mean = 0, double stddev = 1);
  // Draws many standard normals, each in single precision, several times faster than Normal does.
  void FillWithNormals(std::span<double> normals);
  // 0 to count - 1, shuffled.
  std::vector<int> Permutation(int count);

 private:
  std::uint64_t state_;
};

}  // namespace solvent

#endif  // SOLVENT_COMMON_KEYED_RANDOM_H_
