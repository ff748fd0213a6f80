#ifndef SOLVENT_TRAINER_SAMPLES_BINDING_PROPOSAL_H_
#define SOLVENT_TRAINER_SAMPLES_BINDING_PROPOSAL_H_

#include <optional>
#include <string>

#include "trainer/samples/raw_samples.h"

namespace solvent {

// Returns a message that proposes a binding, if a table that was given with none has a row for each
// time and series. That is so if its labels, hours or slots spell the names of costs or entries.
std::optional<std::string> ProposeBinding(TableFile file, const TableRequest& request);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_BINDING_PROPOSAL_H_
