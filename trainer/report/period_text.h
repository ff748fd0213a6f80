// What the terminal and the report say of a backtest, and of a job with no test.
#ifndef SOLVENT_TRAINER_REPORT_PERIOD_TEXT_H_
#define SOLVENT_TRAINER_REPORT_PERIOD_TEXT_H_

#include <string_view>

#include "solvent/v1/job.pb.h"
#include "trainer/report/result_text.h"

namespace solvent {

inline constexpr std::string_view kWhichModelIsKept =
    "The job's model is the last period's, which never saw that period. For a model to go live "
    "with, train with `no_test`.";
inline constexpr std::string_view kNothingWasTested =
    "Nothing was tested: the model learned from the whole table, so this job cannot say how good "
    "it is. A backtest can.";

// A row for each period of a backtest, with the model beside the baseline that did best over all.
TextTable PeriodTable(const v1::JobResult& result);
// What each period chose, and what it gained by training for decisions or allowing for uncertainty.
// This has only a header unless the periods had candidates.
TextTable ChoiceTable(const v1::JobResult& result);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_REPORT_PERIOD_TEXT_H_
