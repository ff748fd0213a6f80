// Makes Protobuf messages from the files and words that users write.
#ifndef SOLVENT_CLI_MESSAGE_FILE_H_
#define SOLVENT_CLI_MESSAGE_FILE_H_

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "google/protobuf/message.h"
#include "solvent/v1/job_spec.pb.h"

namespace solvent {

// Reads Protobuf text format or JSON.
absl::Status ReadMessage(const std::string& path, google::protobuf::Message& message);

// Makes the paths that a spec gives relative to the file that it came from.
void ResolvePaths(const std::string& beside, v1::JobSpec& spec);

// Returns the enum's value whose name is `prefix` followed by `word` in capitals. The flag's parser
// has already checked that there is one.
template <typename Enum>
Enum EnumOf(std::string_view prefix, std::string_view word) {
  const auto* values = google::protobuf::GetEnumDescriptor<Enum>();
  return static_cast<Enum>(
      values->FindValueByName(absl::StrCat(prefix, absl::AsciiStrToUpper(word)))->number());
}

}  // namespace solvent

#endif  // SOLVENT_CLI_MESSAGE_FILE_H_
