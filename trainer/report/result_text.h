// A result in words and tables, for the terminal and the report alike.
#ifndef SOLVENT_TRAINER_REPORT_RESULT_TEXT_H_
#define SOLVENT_TRAINER_REPORT_RESULT_TEXT_H_

#include <string>
#include <vector>

#include "solvent/v1/job.pb.h"

namespace solvent {

// Cells of text, with the header first.
using TextTable = std::vector<std::vector<std::string>>;

std::string Percent(double fraction);

// A number in the objective's units, with an exponent only where it is very large or very small.
std::string Amount(double value, int digits = 4);

// How the model, hindsight and the baselines did on the test samples, or their scores on graphs.
TextTable RegretTable(const v1::JobResult& result);
// The same for the samples of an evaluation that the model was trained on.
TextTable TrainedOnTable(const v1::TrainedOnScores& scores);
// This has only a header unless the recipe was auto.
TextTable CandidateTable(const v1::JobResult& result);
std::string DescribeDistance(const v1::TaskDistance& task);
// Sentences on whether the model is better than the others.
std::vector<std::string> Verdicts(const v1::JobResult& result);
// Sentences on what the regrets leave out or depend on.
std::vector<std::string> Caveats(const v1::JobResult& result);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_REPORT_RESULT_TEXT_H_
