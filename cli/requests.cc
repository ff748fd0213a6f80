#include "cli/requests.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "common/files.h"
#include "common/job_files.h"
#include "common/status_macros.h"
#include "google/protobuf/io/tokenizer.h"
#include "google/protobuf/json/json.h"
#include "google/protobuf/text_format.h"
#include "trainer/data/utf8_text.h"

namespace solvent {
namespace {

class FirstError : public google::protobuf::io::ErrorCollector {
 public:
  void RecordError(int line, int column, std::string_view message) override {
    status.Update(BadInput("line ", line + 1, ", column ", column + 1, ": ", message));
  }

  absl::Status status;
};

absl::Status ParseMessage(std::string_view bytes, google::protobuf::Message& message) {
  SOLVENT_ASSIGN_OR_RETURN(const std::string text, Utf8Lines(bytes));
  if (absl::StripLeadingAsciiWhitespace(text).starts_with('{')) {
    const absl::Status parsed = google::protobuf::json::JsonStringToMessage(text, &message);
    return parsed.ok() ? parsed : BadInput(parsed.message());
  }
  FirstError errors;
  google::protobuf::TextFormat::Parser parser;
  parser.RecordErrorsTo(&errors);
  if (!parser.ParseFromString(text, &message))
    errors.status.Update(BadInput("it cannot be parsed"));
  return errors.status;
}

absl::Status ReadMessage(const std::string& path, google::protobuf::Message& message) {
  const absl::StatusOr<std::string> bytes = ReadFile(path);
  if (!bytes.ok()) return BadInput(bytes.status().message());
  return Within(path, ParseMessage(*bytes, message));
}

// The flag's parser has already checked the word.
template <typename Enum>
Enum EnumOf(std::string_view prefix, std::string_view word) {
  const auto* values = google::protobuf::GetEnumDescriptor<Enum>();
  return static_cast<Enum>(
      values->FindValueByName(absl::StrCat(prefix, absl::AsciiStrToUpper(word)))->number());
}

// All but --relax, which is not for evaluation.
void Apply(const SolveFlags& flags, v1::SolveOptions& options) {
  if (!flags.engine.empty()) options.set_engine(EnumOf<v1::Engine>("ENGINE_", flags.engine));
  if (flags.relative_gap) options.set_relative_gap(*flags.relative_gap);
  if (flags.absolute_gap) options.set_absolute_gap(*flags.absolute_gap);
  if (flags.node_limit) options.set_node_limit(*flags.node_limit);
  if (flags.time_limit) options.set_time_limit_seconds(*flags.time_limit);
}

void Apply(const TrainFlags& flags, v1::TrainingSpec& training) {
  if (flags.epochs) training.set_epochs(*flags.epochs);
  if (flags.batch_size) training.set_batch_size(*flags.batch_size);
  if (flags.staleness) training.set_staleness(*flags.staleness);
  if (flags.expected_workers) training.set_expected_workers(*flags.expected_workers);
  if (flags.solve_ratio) training.set_solve_ratio(*flags.solve_ratio);
  if (flags.solves.relax) training.mutable_solves()->set_relax(true);
  Apply(flags.solves, *training.mutable_solves());
}

void SetPath(const std::string& path, v1::FileSource& file) {
  file.Clear();
  file.set_name(path);
  file.set_path(path);
}

}  // namespace

absl::StatusOr<v1::JobSpec> SpecFromFlags(const TrainFlags& flags) {
  if (flags.job_file.empty() && flags.models.empty())
    return BadInput("give a job file, or --model and --data");
  v1::JobSpec spec;
  if (!flags.job_file.empty()) SOLVENT_RETURN_IF_ERROR(ReadMessage(flags.job_file, spec));
  for (v1::FileSource* file : FilesOf(spec)) {
    if (file->has_path())
      file->set_path((Path(flags.job_file).parent_path() / file->path()).string());
  }

  if (!flags.name.empty()) spec.set_name(flags.name);
  if (flags.seed) spec.set_seed(*flags.seed);
  v1::CostPrediction& job = *spec.mutable_cost_prediction();
  if (!flags.models.empty()) job.mutable_models()->Clear();
  for (const std::string& model : flags.models) SetPath(model, *job.mutable_models()->add_files());
  if (!flags.data.empty()) SetPath(flags.data, *job.mutable_table());
  if (!flags.method.empty()) job.set_method(EnumOf<v1::Method>("METHOD_", flags.method));
  if (!flags.recipe.empty()) job.set_recipe(EnumOf<v1::Recipe>("RECIPE_", flags.recipe));
  if (!flags.loss.empty()) job.set_loss(flags.loss);
  Apply(flags, *job.mutable_training());
  v1::EvaluationSpec& evaluation = *job.mutable_evaluation();
  Apply(flags.solves, *evaluation.mutable_solves());
  if (evaluation.has_decisions()) Apply(flags.solves, *evaluation.mutable_decisions());
  return spec;
}

absl::StatusOr<v1::SolveRequest> SolveRequestFromFlags(const std::string& file,
                                                       const SolveFlags& flags) {
  v1::SolveRequest request;
  if (absl::EndsWithIgnoreCase(file, ".txtpb") || absl::EndsWithIgnoreCase(file, ".json")) {
    SOLVENT_RETURN_IF_ERROR(ReadMessage(file, request));
  } else {
    SetPath(file, *request.mutable_file());
  }
  Apply(flags, *request.mutable_options());
  if (flags.relax) request.mutable_options()->set_relax(true);
  return request;
}

}  // namespace solvent
