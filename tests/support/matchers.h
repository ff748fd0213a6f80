#ifndef SOLVENT_TESTS_SUPPORT_MATCHERS_H_
#define SOLVENT_TESTS_SUPPORT_MATCHERS_H_

#include <string>
#include <string_view>

#include "absl/log/absl_check.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "gmock/gmock.h"
#include "google/protobuf/text_format.h"
#include "gtest/gtest.h"

namespace solvent {

inline absl::Status StatusOf(const absl::Status& status) { return status; }
template <typename T>
absl::Status StatusOf(const absl::StatusOr<T>& value) {
  return value.status();
}

MATCHER(IsOk, "is OK") {
  *result_listener << StatusOf(arg);
  return StatusOf(arg).ok();
}

MATCHER_P2(FailsWith, code, words, "") {
  *result_listener << StatusOf(arg);
  return StatusOf(arg).code() == code && StatusOf(arg).message().find(words) != std::string::npos;
}

inline auto IsRefused(const std::string& words) {
  return FailsWith(absl::StatusCode::kInvalidArgument, words);
}

// Makes the name of a parameterized test from the words and numbers of a text.
inline std::string NameFromText(std::string_view text) {
  std::string name;
  for (const char c : text) {
    if (absl::ascii_isalnum(c)) {
      name += c;
    } else if (!name.empty() && name.back() != '_') {
      name += '_';
    }
  }
  if (name.ends_with('_')) name.pop_back();
  return name;
}

template <typename Message>
Message Parse(const std::string& text) {
  Message message;
  ABSL_CHECK(google::protobuf::TextFormat::ParseFromString(text, &message)) << text;
  return message;
}

}  // namespace solvent

#endif  // SOLVENT_TESTS_SUPPORT_MATCHERS_H_
