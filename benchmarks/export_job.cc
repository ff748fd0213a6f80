// Prints a built-in job's data and tasks as JSON, so that the peer trains on the very same ones.
//
//   export-job SPEC   SPEC is a JobSpec in text format
#include <cmath>
#include <iostream>

#include "absl/log/absl_check.h"
#include "common/process.h"
#include "google/protobuf/text_format.h"
#include "nlohmann/json.hpp"
#include "trainer/jobs/uploads.h"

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

absl::Status Export(const v1::JobSpec& spec) {
  SOLVENT_ASSIGN_OR_RETURN(const Workload workload, LoadWorkload(spec, Uploads({}, {}), {}));
  const Dataset& data = workload.data;
  Json job = {{"features", data.features},
              {"costs", data.costs},
              {"samples", data.sample_count()},
              {"train", data.train},
              {"test", data.test},
              {"epochs", workload.training().epochs()},
              {"base_task", TaskToJson(workload.family.base()->task())},
              {"training_tasks", Json::array()},
              {"test_tasks", Json::array()}};
  const auto draw = [&](const char* key, Purpose purpose, int epoch, int sample) -> absl::Status {
    SOLVENT_ASSIGN_OR_RETURN(
        const TaskPtr task, workload.family.Draw(KeyedRandom(spec.seed(), purpose, epoch, sample)));
    job[key].push_back(TaskToJson(task->task()));
    return absl::OkStatus();
  };
  for (int epoch = 0; epoch < workload.training().epochs() && workload.samples_tasks(); ++epoch) {
    for (const int sample : data.train)
      SOLVENT_RETURN_IF_ERROR(draw("training_tasks", Purpose::kTrainingTask, epoch, sample));
  }
  for (int i = 0; i < workload.job().evaluation().test_tasks() && workload.family.varies(); ++i) {
    SOLVENT_RETURN_IF_ERROR(draw("test_tasks", Purpose::kTestTask, 0, i));
  }
  std::cout << job << '\n';
  return absl::OkStatus();
}

}  // namespace
}  // namespace solvent

int main(int argc, char** argv) {
  solvent::v1::JobSpec spec;
  ABSL_CHECK(argc == 2 && google::protobuf::TextFormat::ParseFromString(argv[1], &spec))
      << "usage: export-job SPEC";
  return solvent::ExitCodeFor("export-job", solvent::Export(spec));
}
