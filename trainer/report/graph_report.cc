#include "trainer/report/graph_report.h"

#include "trainer/report/chart.h"
#include "trainer/report/page.h"

namespace solvent {

std::string GraphReport(const std::string& job_id, const GraphWorkload& workload,
                        const TrainedGraphModel& trained) {
  const bool finds_sets = workload.spec.has_set_prediction();
  Chart chart{
      .x_title = "Epoch",
      .y_title = finds_sets ? "Validation sets, against the greedy rule's" : "Validation error",
      .series = {{.name = "the model", .joined = true}}};
  for (size_t i = 0; i < trained.epochs.size(); i += StrideFor(trained.epochs.size())) {
    const v1::EpochReport& epoch = trained.epochs[i];
    chart.series[0].points.push_back(
        {static_cast<double>(epoch.epoch()),
         finds_sets ? epoch.validation_share_of_greedy() : epoch.validation_value_error()});
  }
  return Page(job_id, workload.spec, trained.result, workload.notes,
              Element("h2", "Verdict") + Table(RegretTable(trained.result)) +
                  List(Caveats(trained.result)) + Element("h2", "Learning curve") +
                  DrawChart(chart));
}

}  // namespace solvent
