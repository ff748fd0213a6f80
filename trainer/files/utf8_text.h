#ifndef SOLVENT_TRAINER_FILES_UTF8_TEXT_H_
#define SOLVENT_TRAINER_FILES_UTF8_TEXT_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace solvent {

// A user's file without its byte-order mark, or a refusal if it is not UTF-8 text.
absl::StatusOr<std::string_view> Utf8Text(std::string_view bytes);

// The same, with every line ending as '\n'.
absl::StatusOr<std::string> Utf8Lines(std::string_view bytes);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_FILES_UTF8_TEXT_H_
