// What a stored model remembers of the samples that it was trained and validated on.
#ifndef SOLVENT_TRAINER_EVALUATION_SEEN_SAMPLES_H_
#define SOLVENT_TRAINER_EVALUATION_SEEN_SAMPLES_H_

#include "solvent/v1/stored_model.pb.h"
#include "trainer/samples/dataset.h"

namespace solvent {

// Adds to the model's feature ranges, fingerprints and keys, which may hold an earlier job's.
void RecordSeenSamples(const Dataset& data, v1::Provenance& provenance);

// Whether the model has seen a sample with these features and costs, to single precision.
bool HasSeenExactly(const v1::Provenance& provenance, const Dataset& data, int sample);

// Whether it has seen that, or a sample of this time and these ids. Ids alone may start again in
// each file, so without a time the features or the costs must be the same too.
bool HasSeen(const v1::Provenance& provenance, const Dataset& data, int sample);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_EVALUATION_SEEN_SAMPLES_H_
