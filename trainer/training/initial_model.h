#ifndef SOLVENT_TRAINER_TRAINING_INITIAL_MODEL_H_
#define SOLVENT_TRAINER_TRAINING_INITIAL_MODEL_H_

#include "solvent/v1/stored_model.pb.h"
#include "trainer/training/workload.h"

namespace solvent {

// The network that the job describes, with no preprocessing or parameters.
v1::StoredModel Architecture(const Workload& workload);

// The model before training: the job's `initial_model`, or a new one with its preprocessing fitted
// to the training samples.
v1::StoredModel InitialModel(const Workload& workload);

// A trained model as the start of a job, with a new GNN if the job wants one and it has none.
v1::StoredModel StartFrom(v1::StoredModel model, const Workload& workload);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TRAINING_INITIAL_MODEL_H_
