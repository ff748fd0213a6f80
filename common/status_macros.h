#ifndef SOLVENT_COMMON_STATUS_MACROS_H_
#define SOLVENT_COMMON_STATUS_MACROS_H_

#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"

#define SOLVENT_RETURN_IF_ERROR(expression)                             \
  do {                                                                  \
    if (absl::Status macro_status = (expression); !macro_status.ok()) { \
      return macro_status;                                              \
    }                                                                   \
  } while (false)

#define SOLVENT_JOIN_INNER(a, b) a##b
#define SOLVENT_JOIN(a, b) SOLVENT_JOIN_INNER(a, b)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define SOLVENT_ASSIGN_OR_RETURN(target, expression)        \
  auto SOLVENT_JOIN(macro_value_, __LINE__) = (expression); \
  if (!SOLVENT_JOIN(macro_value_, __LINE__).ok()) {         \
    return SOLVENT_JOIN(macro_value_, __LINE__).status();   \
  }                                                         \
  target = *std::move(SOLVENT_JOIN(macro_value_, __LINE__))
// NOLINTEND(bugprone-macro-parentheses)

namespace solvent {

// An InvalidArgument status whose message is the concatenation of `parts`.
template <typename... Parts>
absl::Status BadInput(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

// Says where an error arose: "context: message".
inline absl::Status Within(std::string_view context, const absl::Status& status) {
  if (status.ok()) return status;
  return {status.code(), absl::StrCat(context, ": ", status.message())};
}

template <typename T>
absl::StatusOr<T> Within(std::string_view context, absl::StatusOr<T> value) {
  if (value.ok()) return value;
  return Within(context, value.status());
}

}  // namespace solvent

#endif  // SOLVENT_COMMON_STATUS_MACROS_H_
