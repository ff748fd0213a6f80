#include "trainer/selection/candidate_specs.h"

#include <algorithm>

#include "trainer/models/least_squares.h"

namespace solvent {
namespace {

constexpr int kHiddenUnits = 64;
constexpr double kRegressionRate = 0.01;
// A start that is nearly right wants small steps, and one that is wrong for decisions large ones.
constexpr double kGentleRate = 0.001;
constexpr double kBoldRate = 0.01;

std::vector<v1::Link> LinksToTry(const Dataset& data, bool has_costs, v1::Link given) {
  if (given != v1::LINK_UNSPECIFIED) return {given};
  if (!has_costs || !AllTrainingCostsArePositive(data)) return {v1::LINK_IDENTITY};
  return {v1::LINK_IDENTITY, v1::LINK_LOG};
}

std::string NameOf(const v1::NetworkSpec& network, std::string_view model) {
  return absl::StrCat(network.heads() == v1::HEADS_SHARED ? "shared " : "",
                      network.link() == v1::LINK_LOG ? "log " : "", model);
}

void AddCandidates(const SearchSpace& space, bool has_costs, ModelSettings model,
                   std::vector<CandidateSpec>& candidates) {
  using Fit = CandidateSpec::Fit;
  const v1::NetworkSpec& network = model.network;
  const bool is_mlp = network.hidden_units() > 0;
  if (!has_costs) {
    candidates.push_back({NameOf(network, is_mlp ? "MLP" : "linear model"), Fit::kNone, model});
    return;
  }
  candidates.push_back({NameOf(network, is_mlp ? "MLP" : "least squares"),
                        is_mlp ? Fit::kRegression : Fit::kLeastSquares, model});
  // A shared head cannot tell its variables apart, except by their places in the task.
  if (network.heads() == v1::HEADS_SHARED &&
      network.hidden_units() == space.model.network.hidden_units() && space.model.sees_task) {
    model.sees_task = true;
    candidates.push_back({NameOf(network, "regression with a GNN"), Fit::kRegression, model});
  }
}

}  // namespace

std::vector<v1::Heads> HeadsToTry(const Dataset& data, v1::Heads given) {
  if (given != v1::HEADS_UNSPECIFIED) return {given};
  if (!data.features_per_cost) return {v1::HEADS_PER_COST};
  // Only a shared head can price variables that it was not trained on.
  if (!data.absent.empty()) return {v1::HEADS_SHARED};
  return {v1::HEADS_SHARED, v1::HEADS_PER_COST};
}

std::vector<CandidateSpec> StartingCandidates(const ProblemData& problem,
                                              const SearchSpace& space) {
  ModelSettings model = space.model;
  model.sees_task = false;
  if (space.earlier != nullptr) return {{"earlier model", CandidateSpec::Fit::kEarlier, model}};
  const v1::NetworkSpec& given = space.model.network;
  const bool has_costs = SupervisionOf(problem)->has_costs();
  const std::vector<int> widths =
      given.has_hidden_units() ? std::vector{given.hidden_units()} : std::vector{0, kHiddenUnits};
  std::vector<CandidateSpec> candidates;
  for (const int width : widths) {
    model.network.set_hidden_units(width);
    for (const v1::Heads heads : HeadsToTry(problem.data, given.heads())) {
      model.network.set_heads(heads);
      for (const v1::Link link : LinksToTry(problem.data, has_costs, given.link())) {
        model.network.set_link(link);
        AddCandidates(space, has_costs, model, candidates);
      }
    }
  }
  return candidates;
}

std::vector<double> FineTuningRates(const ProblemData& problem, const SearchSpace& space) {
  if (space.training.loop.learning_rate > 0) return {space.training.loop.learning_rate};
  if (!SupervisionOf(problem)->has_costs() && space.earlier == nullptr) return {kBoldRate};
  return {kGentleRate, kBoldRate};
}

int FineTuningCount(const ProblemData& problem, const SearchSpace& space) {
  if (space.regression_alone && space.earlier == nullptr) return 0;
  const std::vector<CandidateSpec> candidates = StartingCandidates(problem, space);
  // Starts with random weights cannot be compared, so all of them are fine-tuned.
  const size_t starts = candidates.front().fit == CandidateSpec::Fit::kNone
                            ? candidates.size()
                            : HeadsToTry(problem.data, space.model.network.heads()).size();
  return static_cast<int>(starts * FineTuningRates(problem, space).size());
}

CostTraining RegressionTraining(const ProblemData& problem, const SearchSpace& space,
                                const CandidateSpec& candidate) {
  CostTraining training = space.training;
  training.tasks = problem.TrainingTasks(/*samples_tasks=*/candidate.model.sees_task);
  training.loss = *MakeLoss(kMseLoss);
  training.validates_by_error = true;
  // A rate that the job gives is for its last stage.
  if (training.loop.learning_rate == 0 || FineTuningCount(problem, space) > 0)
    training.loop.learning_rate = kRegressionRate;
  // With no solves to wait for, staleness would only cost accuracy, and every epoch is cheap.
  training.loop.staleness = 0;
  training.loop.patience = 0;
  training.loop.keep = LoopSettings::Keep::kFirstBest;
  return training;
}

}  // namespace solvent
