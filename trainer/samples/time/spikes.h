#ifndef SOLVENT_TRAINER_SAMPLES_TIME_SPIKES_H_
#define SOLVENT_TRAINER_SAMPLES_TIME_SPIKES_H_

#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "trainer/samples/time/earlier_values.h"

namespace solvent {

// The earlier values that neither training nor the values before them come near. Such a value is
// damped until a later one shows that the series has moved, so a lasting shift loses one period
// and a trend none.
class Spikes {
 public:
  using Moment = EarlierValues::Moment;

  struct Spike {
    int cost = 0;
    double value = 0;
    double damped = 0;
    // The place of the first later period that comes near it.
    std::int64_t confirmed_at = INT64_MAX;
  };

  // `earlier` must outlive this.
  Spikes(const EarlierValues& earlier, const Dataset& data);

  // Returns a moment's spikes that still stand alone when `sample` is decided. Each cost's values
  // are known only after its delay.
  std::vector<Spike> SeenBy(int sample, const Moment& moment, std::span<const int> delays) const;

 private:
  const EarlierValues& earlier_;
  absl::flat_hash_map<const Moment*, std::vector<Spike>> by_moment_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_TIME_SPIKES_H_
