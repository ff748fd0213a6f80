// What a result says of a model that is in use: whether it is stale, and how it was trained again.
#ifndef SOLVENT_TRAINER_REPORT_LIVE_TEXT_H_
#define SOLVENT_TRAINER_REPORT_LIVE_TEXT_H_

#include <string>
#include <vector>

#include "trainer/report/result_text.h"

namespace solvent {

// The measures on the held-out samples and on the new ones. It has only a header if there are none.
TextTable StalenessTable(const v1::Staleness& staleness);
// Sentences on whether the model is stale, and on what has moved.
std::vector<std::string> StalenessSentences(const v1::Staleness& staleness);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_REPORT_LIVE_TEXT_H_
