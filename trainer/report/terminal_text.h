// Results as lines of text with aligned tables, which every client prints alike.
#ifndef SOLVENT_TRAINER_REPORT_TERMINAL_TEXT_H_
#define SOLVENT_TRAINER_REPORT_TERMINAL_TEXT_H_

#include <string>

#include "solvent/v1/job.pb.h"

namespace solvent {

// Returns a result's tables and verdicts.
std::string DescribeRegrets(const v1::JobResult& result);

// The same, after a count of an evaluation's samples. `new_samples` are those that the model was
// not trained on.
std::string DescribeEvaluation(const v1::JobResult& result, int new_samples);

// The figures and sentences on whether the model is stale. It is empty if the result has none.
std::string DescribeStaleness(const v1::JobResult& result);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_REPORT_TERMINAL_TEXT_H_
