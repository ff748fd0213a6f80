#ifndef SOLVENT_TRAINER_LOSSES_ZIGGURAT_H_
#define SOLVENT_TRAINER_LOSSES_ZIGGURAT_H_

#include <span>

#include "common/keyed_random.h"

namespace solvent {

// Draws standard normals by the ziggurat method (Marsaglia and Tsang, 2000). A perturbed loss needs
// hundreds a sample, and those of KeyedRandom would take longer than its knapsacks do.
void FillWithNormals(KeyedRandom& random, std::span<double> normals);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_LOSSES_ZIGGURAT_H_
