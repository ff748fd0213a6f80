// Prints a built-in job's data and tasks as JSON, so that the peer trains on the very same ones.
//
//   export-job SPEC [--gradients]   SPEC is a JobSpec in text format
//
// With --gradients it adds the job's loss on the base task, for random predictions.
#include <cmath>
#include <iostream>

#include "absl/log/absl_check.h"
#include "common/process.h"
#include "google/protobuf/text_format.h"
#include "nlohmann/json.hpp"
#include "trainer/jobs/uploads.h"
#include "trainer/kinds/cost/cost_job.h"
#include "trainer/kinds/cost/defaults.h"
#include "trainer/solving/true_optima.h"
#include "trainer/training/loss_batch.h"

namespace solvent {
namespace {

using Json = nlohmann::json;

Json MatrixToJson(const v1::SparseMatrix& matrix) {
  return {
      {"starts", matrix.row_starts()}, {"columns", matrix.columns()}, {"values", matrix.values()}};
}

// An infinite bound becomes null.
Json TaskToJson(const v1::Task& task) {
  const v1::Milp& milp = task.milp();
  return {{"maximize", milp.sense() == v1::SENSE_MAXIMIZE},
          {"upper", milp.variable_upper()},
          {"integer", milp.integer()},
          {"row_lower", milp.row_lower()},
          {"row_upper", milp.row_upper()},
          {"matrix", MatrixToJson(milp.matrix())},
          {"multipliers", MatrixToJson(task.cost_map().multipliers())},
          {"floor", task.cost_map().has_floor() ? Json(task.cost_map().floor()) : Json()}};
}

// For each training sample. Every cost's scale is 1, and the known solutions are the true optima.
absl::StatusOr<Json> Gradients(const ProblemData& problem, const CostTraining& training) {
  Metrics metrics;
  SOLVENT_ASSIGN_OR_RETURN(const auto pool, SolverPool::Create({}, metrics));
  PoolLane lane(*pool, "gradients", {});
  JobSolves solves(lane);
  const TaskPtr& task = problem.tasks->base();
  std::vector<Case> cases;
  cases.reserve(problem.data.train.size());
  for (const int sample : problem.data.train) cases.push_back({sample, task});
  TrueOptima optima(problem, training.solves, solves,
                    /*remember=*/false);
  ReferenceRequest truth = optima.Start(cases, Urgency::kNow);
  SOLVENT_RETURN_IF_ERROR(optima.Await(truth));

  const std::vector<double> scales(problem.data.cost_count(), 1);
  std::vector<std::vector<double>> predictions(cases.size(), scales);
  KnownSolutions known;
  std::vector<LossBatch::Sample> samples;
  for (int i = 0; i < cases.size(); ++i) {
    KeyedRandom random(training.seed, Purpose::kLoss, 0, i);
    for (double& cost : predictions[i]) cost = random.Normal(1, 0.5);
    known.Add(truth.solution(i));
    samples.push_back(
        {.task = task,
         .true_solution = truth.solution(i),
         .run = training.loss->Start({.task = task->task(),
                                      .predicted_costs = predictions[i],
                                      .true_costs = problem.data.Costs(cases[i].sample),
                                      .true_solution = truth.solution(i),
                                      .cost_scales = scales,
                                      .random = random})});
  }
  LossBatch batch(std::move(samples), training.solves, /*task_changes=*/false, solves);
  SOLVENT_ASSIGN_OR_RETURN(const std::vector<LossOutput> outputs,
                           batch.Finish(known, absl::OkStatus));
  Json gradients = Json::array();
  for (int i = 0; i < cases.size(); ++i)
    gradients.push_back({{"predicted", predictions[i]}, {"gradient", outputs[i].gradient}});
  return gradients;
}

absl::Status Export(const v1::JobSpec& spec, bool gradients) {
  SOLVENT_ASSIGN_OR_RETURN(const CostJob loaded, LoadCostJob(spec, Uploads({}, {}), {}));
  const ProblemData& problem = loaded.problem;
  const CostTraining& training = loaded.settings.training;
  const Dataset& data = problem.data;
  Json job = {{"features", data.features},
              {"costs", data.costs},
              {"samples", data.sample_count()},
              {"train", data.train},
              {"test", data.test},
              {"epochs", training.loop.epochs},
              {"base_task", TaskToJson(problem.tasks->base()->task())},
              {"training_tasks", Json::array()},
              {"test_tasks", Json::array()}};
  const auto draw = [&](const char* key, Purpose purpose, int epoch, int sample) -> absl::Status {
    SOLVENT_ASSIGN_OR_RETURN(
        const TaskPtr task,
        problem.tasks->ForScoring(sample, KeyedRandom(spec.seed(), purpose, epoch, sample)));
    job[key].push_back(TaskToJson(task->task()));
    return absl::OkStatus();
  };
  for (int epoch = 0;
       epoch < training.loop.epochs && SamplesTasks(loaded.spec.cost_prediction().method());
       ++epoch) {
    for (const int sample : data.train)
      SOLVENT_RETURN_IF_ERROR(draw("training_tasks", Purpose::kTrainingTask, epoch, sample));
  }
  for (int i = 0; i < loaded.settings.evaluation.test_tasks && problem.tasks->varies(); ++i) {
    SOLVENT_RETURN_IF_ERROR(draw("test_tasks", Purpose::kTestTask, 0, i));
  }
  if (gradients) {
    SOLVENT_ASSIGN_OR_RETURN(job["gradients"], Gradients(problem, training));
  }
  std::cout << job << '\n';
  return absl::OkStatus();
}

}  // namespace
}  // namespace solvent

int main(int argc, char** argv) {
  solvent::v1::JobSpec spec;
  const bool gradients = argc == 3 && argv[2] == std::string_view("--gradients");
  ABSL_CHECK((argc == 2 || gradients) &&
             google::protobuf::TextFormat::ParseFromString(argv[1], &spec))
      << "usage: export-job SPEC [--gradients]";
  return solvent::ExitCodeFor("export-job", solvent::Export(spec, gradients));
}
