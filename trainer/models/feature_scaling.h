#ifndef SOLVENT_TRAINER_MODELS_FEATURE_SCALING_H_
#define SOLVENT_TRAINER_MODELS_FEATURE_SCALING_H_

#include <vector>

#include "trainer/samples/dataset.h"

namespace solvent {

struct FeatureScaling {
  std::vector<double> means;
  // The standard deviations, or 1 for a constant feature.
  std::vector<double> scales;
};

// Fits it to the training samples.
FeatureScaling FitFeatureScaling(const Dataset& data);

// A constant that was computed, or stored in single precision, differs in its last digits. Scaled
// up, those would be a feature of pure noise. This says whether a feature's spread is no more.
bool IsRounding(double spread, double mean);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_FEATURE_SCALING_H_
