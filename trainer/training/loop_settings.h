#ifndef SOLVENT_TRAINER_TRAINING_LOOP_SETTINGS_H_
#define SOLVENT_TRAINER_TRAINING_LOOP_SETTINGS_H_

#include <cstdint>

namespace solvent {

// All that the training loop is told, for any kind of job.
struct LoopSettings {
  // Which epoch's weights a run that is not cut short ends with.
  enum class Keep : std::uint8_t {
    kLast,
    // The first of those that validate best.
    kFirstBest,
  };

  std::int64_t StepsPerEpoch(std::int64_t samples) const { return (samples - 1) / batch_size + 1; }

  int epochs = 1;
  int batch_size = 1;
  // How many later steps start before a step's gradient is applied.
  int staleness = 0;
  // Training stops after this many epochs without a better score. With 0 it runs every epoch.
  int patience = 0;
  Keep keep = Keep::kLast;
  // Adam's rates for the GNN's parameters, and for all others.
  double gnn_learning_rate = 0;
  double learning_rate = 0;
  // Whether the rates fall to zero along half a cosine wave.
  bool decays = true;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TRAINING_LOOP_SETTINGS_H_
