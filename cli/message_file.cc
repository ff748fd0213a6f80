#include "cli/message_file.h"

#include "common/files.h"
#include "common/job_files.h"
#include "common/status_macros.h"
#include "google/protobuf/io/tokenizer.h"
#include "google/protobuf/json/json.h"
#include "google/protobuf/text_format.h"
#include "trainer/files/utf8_text.h"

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

}  // namespace

absl::Status ReadMessage(const std::string& path, google::protobuf::Message& message) {
  const absl::StatusOr<std::string> bytes = ReadFile(path);
  if (!bytes.ok()) return BadInput(bytes.status().message());
  return Within(path, ParseMessage(*bytes, message));
}

void ResolvePaths(const std::string& beside, v1::JobSpec& spec) {
  for (v1::FileSource* file : FilesOf(spec)) {
    if (file->has_path()) file->set_path((Path(beside).parent_path() / file->path()).string());
  }
}

}  // namespace solvent
