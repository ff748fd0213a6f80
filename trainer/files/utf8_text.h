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

// In Unicode's composed form, in which each letter has one spelling. The text is UTF-8.
std::string Composed(std::string_view text);

// Composed, in lower case in every script, and with plain letters for full-width ones and the like.
std::string LowerCase(std::string_view text);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_FILES_UTF8_TEXT_H_
