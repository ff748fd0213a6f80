#ifndef SOLVENT_COMMON_EXCEPTIONS_H_
#define SOLVENT_COMMON_EXCEPTIONS_H_

#include <exception>
#include <new>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace solvent {

// LibTorch and the standard library throw where the rest of Solvent returns a status. `program` is
// "trainer" or "worker".
inline absl::Status StatusOfException(const std::exception& error,
                                      std::string_view program = "trainer") {
  // LibTorch follows its first line with a stack trace.
  std::string_view cause = error.what();
  cause = cause.substr(0, cause.find('\n'));
  // Its allocators throw the same type as its other errors, so only their words tell them apart.
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr ||
      absl::StrContains(cause, "can't allocate memory") ||
      absl::StrContains(cause, "out of memory")) {
    return absl::ResourceExhaustedError(
        absl::StrCat("the ", program, " ran out of memory: ", cause));
  }
  return absl::InternalError(cause);
}

}  // namespace solvent

#endif  // SOLVENT_COMMON_EXCEPTIONS_H_
