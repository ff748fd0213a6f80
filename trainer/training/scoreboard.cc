#include "trainer/training/scoreboard.h"

#include <algorithm>
#include <utility>

namespace solvent {

Predictor PredictorOf(const v1::StoredModel& model, const Dataset& data, Device device) {
  return [&data, network = Network(model, device),
          weights = DeviceVector(FlattenParameters(model), device)](std::span<const Case> cases) {
    return network.Predict(weights, data, cases);
  };
}

Scoreboard::Scoreboard(const Workload& workload, std::vector<Predictor> predictors,
                       JobSolves& solves, const JobContext& context)
    : workload_(workload),
      predictors_(std::move(predictors)),
      solves_(solves),
      optima_(workload, workload.job().evaluation().solves(), solves, context,
              /*remember=*/false) {}

absl::Status Scoreboard::Add(std::span<const Case> cases, const Listener& listener) {
  constexpr size_t kCasesAtOnce = 128;
  for (size_t start = 0; start < cases.size(); start += kCasesAtOnce) {
    const auto part = cases.subspan(start, std::min(kCasesAtOnce, cases.size() - start));
    std::vector<Predictions> predictions;
    for (const Predictor& predictor : predictors_)
      SOLVENT_RETURN_IF_ERROR(CheckFinite(predictions.emplace_back(predictor(part))));
    in_flight_.push_back({Scoring(workload_, solves_, optima_, {part.begin(), part.end()},
                                  predictions, Urgency::kNow),
                          start, listener});
    SOLVENT_RETURN_IF_ERROR(Flush(/*keep=*/1 + solves_.lane().pool_threads() / 64));
  }
  return absl::OkStatus();
}

absl::Status Scoreboard::Flush(size_t keep) {
  for (; in_flight_.size() > keep; in_flight_.pop_front()) {
    Part& part = in_flight_.front();
    SOLVENT_ASSIGN_OR_RETURN(const std::vector<CaseRegret> regrets, part.scoring.Collect());
    const size_t width = predictors_.size();
    for (size_t i = 0; i * width < regrets.size(); ++i)
      part.listener(part.first_index + i, std::span(regrets).subspan(i * width, width));
  }
  return absl::OkStatus();
}

}  // namespace solvent
