#ifndef SOLVENT_TRAINER_KINDS_COST_REPORT_FIGURES_H_
#define SOLVENT_TRAINER_KINDS_COST_REPORT_FIGURES_H_

#include "solvent/v1/report.pb.h"
#include "trainer/evaluation/evaluation.h"
#include "trainer/selection/selection.h"

namespace solvent {

inline constexpr size_t kWorstSamples = 10;

v1::PredictorFigures FiguresOf(const ProblemData& problem, const TestScores& scores);

// Gathers what a cost job's report shows beside its result.
v1::JobReport ReportFigures(const ProblemData& problem, const Selection& selection,
                            const Evaluation& evaluation);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_KINDS_COST_REPORT_FIGURES_H_
