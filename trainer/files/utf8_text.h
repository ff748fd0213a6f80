#ifndef SOLVENT_TRAINER_FILES_UTF8_TEXT_H_
#define SOLVENT_TRAINER_FILES_UTF8_TEXT_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace solvent {

// Returns a user's file without its byte-order mark, or a refusal if it is not UTF-8 text.
absl::StatusOr<std::string_view> Utf8Text(std::string_view bytes);

// Does the same as Utf8Text, and also makes every line end in '\n'.
absl::StatusOr<std::string> Utf8Lines(std::string_view bytes);

// Returns UTF-8 text in Unicode's composed form, in which each letter has one spelling.
std::string Composed(std::string_view text);

// Returns a form of the text for comparing names. It is composed and in lower case, in every
// script, and variants such as full-width letters become plain ones.
std::string LowerCase(std::string_view text);

// Does the same, and then applies Unicode's case folding, under which Straße equals STRASSE.
std::string FoldCase(std::string_view text);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_FILES_UTF8_TEXT_H_
