// What a bound table's samples lack of the series that their tasks use.
#ifndef SOLVENT_TRAINER_SAMPLES_BINDING_ABSENCES_H_
#define SOLVENT_TRAINER_SAMPLES_BINDING_ABSENCES_H_

#include <cstdint>
#include <map>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "trainer/samples/raw_samples.h"

namespace solvent {

class Absences {
 public:
  // Takes the samples in order. A cost with no row is of a series that has not started, or has
  // ended. With one, it is an outcome that is not known, and its sample is marked as incomplete.
  void Add(int sample, int cost, bool has_row, Dataset& data);

  void Report(const TableRequest& request, const Dataset& data,
              absl::FunctionRef<std::string(int)> name_of_sample, Diagnostics& notes) const;

 private:
  // For each cost, how many samples lie outside its series' life.
  std::map<int, int> lifeless_;
  std::int64_t outcomes_ = 0;
  int first_sample_ = 0;
  int first_cost_ = 0;
};

// Takes the incomplete samples out of the test. It refuses data of which too few are complete.
absl::Status TestOnCompleteSamples(Dataset& data);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_BINDING_ABSENCES_H_
