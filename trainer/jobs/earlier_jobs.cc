#include "trainer/jobs/earlier_jobs.h"

#include <algorithm>
#include <string_view>

#include "absl/strings/strip.h"
#include "trainer/files/diagnostics.h"

namespace solvent {
namespace {

// Notes were once stored: at first alone, and later with a diagnostic beside each.
void MigrateNotes(v1::Job& job) {
  Diagnostics alone;
  for (int i = 0; i < job.notes_size() - job.diagnostics_size(); ++i) {
    std::string_view text = job.notes(i);
    const bool is_warning = absl::ConsumePrefix(&text, "warning: ");
    (alone.*(is_warning ? &Diagnostics::Warn : &Diagnostics::Note))("earlier-release",
                                                                    std::string(text), {});
  }
  auto& diagnostics = *job.mutable_diagnostics();
  diagnostics.Add(alone.all().begin(), alone.all().end());
  std::ranges::rotate(diagnostics, diagnostics.end() - std::ssize(alone.all()));
  job.clear_notes();
}

// The first release kept no optima, but a mean ratio of over a hundred shows that some were near 0.
void MigrateOptima(v1::JobResult& result) {
  if (!result.has_regrets() || result.regrets().has_mean_optimum()) return;
  const v1::Baselines& baselines = result.baselines();
  for (const v1::Regrets* one : {&result.regrets(), &result.larger_tasks(), &baselines.forecast(),
                                 &baselines.least_squares(), &baselines.log_least_squares()}) {
    if (std::max(one->base_regret(), one->generalization_regret()) > 100)
      result.mutable_regrets()->set_optima_near_zero(true);
  }
}

// The point forecast's scores were once among the candidates' alone.
void MigratePointForecast(v1::JobResult& result) {
  if (result.uncertainty().empty() || result.baselines().has_point_forecast()) return;
  for (const v1::Candidate& one : result.candidates()) {
    if (one.has_regrets() && !one.chosen() && one.name() == "the average")
      *result.mutable_baselines()->mutable_point_forecast() = one.regrets();
  }
}

}  // namespace

void MigrateJob(v1::Job& job) {
  MigrateNotes(job);
  if (!job.has_result()) return;
  MigrateOptima(*job.mutable_result());
  MigratePointForecast(*job.mutable_result());
}

}  // namespace solvent
