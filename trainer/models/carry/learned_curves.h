#ifndef SOLVENT_TRAINER_MODELS_CARRY_LEARNED_CURVES_H_
#define SOLVENT_TRAINER_MODELS_CARRY_LEARNED_CURVES_H_

#include <vector>

#include "trainer/models/carry/worth_inputs.h"
#include "trainer/tasks/carry/open_program.h"

namespace solvent {

// Returns the nearest numbers that never rise, where each counts by its weight.
std::vector<double> NeverRising(Doubles values, Doubles weights);

// Turns a model's learned values into a curve for each amount. For one thread only.
class LearnedCurves {
 public:
  // What whole runs may change of the curves; see Carrying.
  struct Tuning {
    bool operator==(const Tuning&) const = default;

    double shift = 0;
    double stretch = 0;
  };

  // Both must outlive this.
  LearnedCurves(const v1::Carrying& carrying, const Foresight& foresight);

  std::vector<ValueCurve> For(int sample, Doubles state, Tuning tuning) const;

 private:
  // Returns each amount's worths between its knots, in its units.
  std::vector<std::vector<double>> Predict(int sample, Doubles state) const;

  const v1::Carrying& carrying_;
  const int periods_;
  const WorthInputs inputs_;
  const bool depends_on_state_;
  // Runs that go side by side ask for the same sample in turn, and again for its recourse.
  mutable int last_sample_ = -1;
  mutable std::vector<double> last_state_;
  mutable std::vector<std::vector<double>> last_worths_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_CARRY_LEARNED_CURVES_H_
