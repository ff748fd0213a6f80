// Tells a rare sample, which is decided, from one whose input is broken.
#ifndef SOLVENT_TRAINER_EVALUATION_LIVE_SAMPLE_CHECKS_H_
#define SOLVENT_TRAINER_EVALUATION_LIVE_SAMPLE_CHECKS_H_

#include <string>
#include <vector>

#include "solvent/v1/stored_model.pb.h"
#include "trainer/files/diagnostics.h"
#include "trainer/samples/dataset.h"

namespace solvent {

// What there is to say of one sample, the gravest first.
struct SampleCheck {
  // Why it is not to be decided, unless the user insists.
  std::vector<std::string> faults;
  // What deserves a look.
  std::vector<std::string> warnings;
  std::vector<std::string> notes;
};

// Returns a check for each of the data's samples, which is empty unless it is among `data.test`.
// `with_costs` says that their true costs are there to be checked too.
std::vector<SampleCheck> CheckSamples(const v1::StoredModel& model, const Dataset& data,
                                      bool with_costs);

// Sums the checks up. `refuses` says whether samples with faults are left undecided.
void NoteChecks(std::span<const SampleCheck> checks, const Dataset& data, bool refuses,
                Diagnostics& notes);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_EVALUATION_LIVE_SAMPLE_CHECKS_H_
