#include "trainer/selection/starting_models.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <utility>

#include "common/status_macros.h"
#include "trainer/models/least_squares.h"
#include "trainer/models/policies/policy.h"

namespace solvent {
namespace {

// Returns the problem with the logarithm of each cost over the model's scale for it.
ProblemData OnLogarithms(const ProblemData& problem, const v1::Network& model) {
  ProblemData logarithms{problem.tasks, problem.data};
  std::vector<double>& costs = logarithms.data.costs;
  for (size_t i = 0; i < costs.size(); ++i) {
    const double scale = model.output_scales(static_cast<int>(i % model.output_scales_size()));
    // Only the training costs are known to be positive.
    costs[i] = costs[i] > 0 ? std::log(costs[i] / scale) : 0;
  }
  return logarithms;
}

// If the time runs out first, the candidate is the mean, and its name says so.
absl::Status FitLeastSquares(const Dataset& data, const StopCheck& check, TrainedCandidate& start) {
  v1::Network& network = MutableNetworkOf(start.model);
  const LeastSquares::Options options{network.log_link(), network.shared_head()};
  absl::StatusOr<LeastSquares> fit = LeastSquares::Fit(data, options, check);
  if (absl::IsDeadlineExceeded(fit.status())) {
    fit = LeastSquares::Means(data, options);
    start.summary.set_name("the mean in place of " + start.summary.name());
    start.outcome.out_of_time = true;
  }
  if (fit.ok()) fit->CopyInto(network);
  return fit.status();
}

}  // namespace

absl::StatusOr<std::vector<TrainedCandidate>> FitStartingModels(
    const ProblemData& problem, const SearchSpace& space, std::span<const CandidateSpec> specs,
    const ParallelTrainer::Rules& rules, ParallelTrainer& trainer) {
  std::vector<TrainedCandidate> starts;
  // A regression under a log link is trained as a copy with the identity, on the costs' logarithms,
  // so that its errors are relative ones. The same weights then serve the model as it was.
  std::deque<TrainedCandidate> copies;
  std::deque<ProblemData> logarithms;
  std::vector<Trainee> regressions;
  const StopCheck check = StopSoonAfter(trainer.stop(), rules.deadline);
  for (const CandidateSpec& spec : specs) {
    starts.push_back(
        TrainedCandidate::Named(spec.name, InitialModel(spec.model, problem, space.earlier)));
    if (spec.fit == CandidateSpec::Fit::kLeastSquares)
      SOLVENT_RETURN_IF_ERROR(FitLeastSquares(problem.data, check, starts.back()));
    if (spec.fit != CandidateSpec::Fit::kRegression) continue;
    TrainedCandidate& copy = copies.emplace_back(starts.back());
    const v1::Network& model = *PartsOf(starts.back().model).network;
    if (model.log_link()) {
      logarithms.push_back(OnLogarithms(problem, model));
      MutableNetworkOf(copy.model).set_log_link(false);
      std::ranges::fill(*MutableNetworkOf(copy.model).mutable_output_scales(), 1);
    }
    regressions.push_back({model.log_link() ? logarithms.back() : problem,
                           RegressionTraining(problem, space, spec), copy});
  }
  SOLVENT_RETURN_IF_ERROR(trainer.Train(regressions, rules));
  auto copy = copies.begin();
  for (size_t i = 0; i < specs.size(); ++i) {
    if (specs[i].fit != CandidateSpec::Fit::kRegression) continue;
    *MutableNetworkOf(starts[i].model).mutable_parameters() =
        PartsOf(copy->model).network->parameters();
    starts[i].outcome = std::move((copy++)->outcome);
  }
  return starts;
}

}  // namespace solvent
