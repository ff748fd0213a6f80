#include "trainer/evaluation/scoreboard.h"

#include <algorithm>
#include <utility>

#include "common/status_macros.h"
#include "trainer/solving/optima_ahead.h"

namespace solvent {

Scoreboard::Scoreboard(const ProblemData& problem, const ScoringSolves& options,
                       std::vector<std::unique_ptr<Policy>> models, JobSolves& solves)
    : data_(problem.data),
      models_(std::move(models)),
      solves_(solves),
      scorer_(problem, options, solves, /*remember=*/false) {}

absl::Status Scoreboard::Add(std::span<const Case> cases, const Listener& listener) {
  if (cases.empty()) return absl::OkStatus();
  const size_t at_once =
      CasesAtOnce(*cases.front().task, 2 * (1 + models_.size()), solves_.lane().pool_threads());
  for (size_t start = 0; start < cases.size(); start += at_once) {
    const auto part = cases.subspan(start, std::min(at_once, cases.size() - start));
    std::vector<Outlook> outlooks;
    for (const std::unique_ptr<Policy>& model : models_)
      SOLVENT_RETURN_IF_ERROR(CheckFinite(outlooks.emplace_back(model->Foresee(data_, part))));
    in_flight_.push_back(
        {scorer_.Start({part.begin(), part.end()}, outlooks, Urgency::kNow), start, listener});
    SOLVENT_RETURN_IF_ERROR(Flush(/*keep=*/1 + solves_.lane().pool_threads() / 64));
  }
  return absl::OkStatus();
}

absl::Status Scoreboard::Flush(size_t keep) {
  for (; in_flight_.size() > keep; in_flight_.pop_front()) {
    Part& part = in_flight_.front();
    SOLVENT_ASSIGN_OR_RETURN(const std::vector<CaseRegret> regrets, scorer_.Collect(part.batch));
    const size_t width = models_.size();
    for (size_t i = 0; i * width < regrets.size(); ++i)
      part.listener(part.first_index + i, std::span(regrets).subspan(i * width, width),
                    part.batch.DecisionOf(i));
  }
  return absl::OkStatus();
}

}  // namespace solvent
