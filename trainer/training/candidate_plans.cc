#include "trainer/training/candidate_plans.h"

#include <algorithm>

#include "trainer/models/least_squares.h"
#include "trainer/training/job_loss.h"

namespace solvent {
namespace {

constexpr int kHiddenUnits = 64;
constexpr double kRegressionRate = 0.01;
// A start that is nearly right wants small steps; one that is wrong for decisions, large ones.
constexpr double kGentleRate = 0.001;
constexpr double kBoldRate = 0.01;
constexpr int kMostSelectionRounds = 4;

std::vector<v1::Heads> HeadsToTry(const Workload& workload) {
  const v1::Heads given = workload.job().network().heads();
  if (given != v1::HEADS_UNSPECIFIED) return {given};
  if (workload.data.features_per_cost) return {v1::HEADS_SHARED, v1::HEADS_PER_COST};
  return {v1::HEADS_PER_COST};
}

std::vector<v1::Link> LinksToTry(const Workload& workload) {
  const v1::Link given = workload.job().network().link();
  if (given != v1::LINK_UNSPECIFIED) return {given};
  if (workload.data.holds_decisions || !AllTrainingCostsArePositive(workload.data))
    return {v1::LINK_IDENTITY};
  return {v1::LINK_IDENTITY, v1::LINK_LOG};
}

std::string NameOf(const v1::NetworkSpec& network, std::string_view model) {
  return absl::StrCat(network.heads() == v1::HEADS_SHARED ? "shared " : "",
                      network.link() == v1::LINK_LOG ? "log " : "", model);
}

void AddPlans(const Workload& workload, const v1::NetworkSpec& network, std::vector<Plan>& plans) {
  const bool is_mlp = network.hidden_units() > 0;
  if (workload.data.holds_decisions) {
    plans.push_back({NameOf(network, is_mlp ? "MLP" : "linear model"), Plan::Fit::kNone, network});
    return;
  }
  plans.push_back({NameOf(network, is_mlp ? "MLP" : "least squares"),
                   is_mlp ? Plan::Fit::kRegression : Plan::Fit::kLeastSquares, network});
  // A shared head cannot tell its variables apart, except by their places in the task.
  const v1::Method method = workload.job().method();
  if (network.heads() == v1::HEADS_SHARED &&
      network.hidden_units() == workload.job().network().hidden_units() &&
      (method == v1::METHOD_UNSPECIFIED || method == v1::METHOD_EXPLICIT)) {
    plans.push_back({NameOf(network, "regression with a GNN"), Plan::Fit::kRegression, network,
                     /*conditioned=*/true});
  }
}

Workload WithNetwork(Workload workload, const v1::NetworkSpec& network, double rate) {
  v1::CostPrediction& job = *workload.spec.mutable_cost_prediction();
  job.set_recipe(v1::RECIPE_LINEAR);
  job.mutable_network()->MergeFrom(network);
  job.mutable_training()->set_learning_rate(rate);
  return workload;
}

}  // namespace

std::vector<Plan> StartingPlans(const Workload& workload) {
  v1::NetworkSpec network = workload.job().network();
  if (workload.inputs->initial_model) return {{"earlier model", Plan::Fit::kEarlier, network}};
  const std::vector<int> widths = network.has_hidden_units() ? std::vector{network.hidden_units()}
                                                             : std::vector{0, kHiddenUnits};
  std::vector<Plan> plans;
  for (const int width : widths) {
    network.set_hidden_units(width);
    for (const v1::Heads heads : HeadsToTry(workload)) {
      network.set_heads(heads);
      for (const v1::Link link : LinksToTry(workload)) {
        network.set_link(link);
        AddPlans(workload, network, plans);
      }
    }
  }
  return plans;
}

std::vector<double> FineTuningRates(const Workload& workload) {
  if (workload.training().has_learning_rate()) return {workload.training().learning_rate()};
  if (workload.data.holds_decisions && !workload.inputs->initial_model) return {kBoldRate};
  return {kGentleRate, kBoldRate};
}

int FineTuningCount(const Workload& workload) {
  const v1::Method method = workload.job().method();
  const bool regression_alone = LossName(workload) == kMseLoss &&
                                (method == v1::METHOD_UNSPECIFIED || method == v1::METHOD_MSE);
  if (regression_alone && !workload.inputs->initial_model) return 0;
  const std::vector<Plan> plans = StartingPlans(workload);
  const size_t starts =
      plans.front().fit == Plan::Fit::kNone ? plans.size() : HeadsToTry(workload).size();
  return static_cast<int>(starts * FineTuningRates(workload).size());
}

Workload RegressionWorkload(const Workload& workload, const Plan& plan) {
  // A given rate is for the last stage that the job has.
  const bool takes_given_rate =
      workload.training().has_learning_rate() && FineTuningCount(workload) == 0;
  Workload regression =
      WithNetwork(workload, plan.network,
                  takes_given_rate ? workload.training().learning_rate() : kRegressionRate);
  regression.solver_free = true;
  v1::CostPrediction& job = *regression.spec.mutable_cost_prediction();
  job.set_method(plan.conditioned ? v1::METHOD_EXPLICIT : v1::METHOD_MSE);
  job.set_loss(kMseLoss);
  job.clear_loss_options();
  // With nothing to wait for, staleness would only cost accuracy. Every epoch runs, and the best is
  // kept.
  job.mutable_training()->set_staleness(0);
  job.mutable_training()->set_patience(job.training().epochs());
  return regression;
}

Workload FineTuningWorkload(const Workload& workload, const v1::NetworkSpec& network, double rate) {
  Workload tuning = WithNetwork(workload, network, rate);
  if (tuning.job().method() == v1::METHOD_UNSPECIFIED)
    tuning.spec.mutable_cost_prediction()->set_method(v1::METHOD_EXPLICIT);
  return tuning;
}

int SelectionRounds(const Workload& workload) {
  const TaskFamily& family = workload.family;
  if (!family.own.empty()) return 1;
  if (family.generate != nullptr) return kMostSelectionRounds;
  return std::min(kMostSelectionRounds, static_cast<int>(family.listed.size()));
}

}  // namespace solvent
