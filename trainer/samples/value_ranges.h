// The values that training saw, by which a later one is judged.
#ifndef SOLVENT_TRAINER_SAMPLES_VALUE_RANGES_H_
#define SOLVENT_TRAINER_SAMPLES_VALUE_RANGES_H_

#include <span>
#include <vector>

#include "solvent/v1/history.pb.h"
#include "trainer/samples/dataset.h"

namespace solvent {

v1::ValueRange RangeOf(std::vector<double> values);
bool IsValidRange(const v1::ValueRange& range);

// Gives the data's schema the range of each cost that some of these samples have.
void FitCostRanges(std::span<const int> fitted, Dataset& data);

// Returns a schema's range for each of the data's costs, or null where it has none.
std::vector<const v1::ValueRange*> CostRanges(const v1::TableSchema& schema, const Dataset& data);

// The values that a series has been known to take: those of training, and some of its own lately.
class Envelope {
 public:
  explicit Envelope(const v1::ValueRange& range) : low_(range.low()), high_(range.high()) {}

  // It passes over NaN.
  void Add(double value);
  // Returns the value or, if it is a spike, the nearest that is none. NaN stays.
  double Damp(double value) const;
  bool IsSpike(double value) const { return std::abs(Damp(value) - value) > 0; }

 private:
  double low_;
  double high_;
};

// Says that a value of this feature or cost was damped, for a Remark.
std::string DescribeSpike(std::string_view what, double value, double damped);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_VALUE_RANGES_H_
