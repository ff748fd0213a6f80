#include "trainer/files/utf8_text.h"

#include <algorithm>

#include "absl/strings/str_replace.h"
#include "common/files.h"
#include "common/status_macros.h"
#include "utf8_validity.h"

namespace solvent {

absl::StatusOr<std::string_view> Utf8Text(std::string_view bytes) {
  const size_t valid = std::min(utf8_range::SpanStructurallyValid(bytes), bytes.find('\0'));
  if (valid == bytes.size()) return WithoutByteOrderMark(bytes);
  return BadInput("line ", 1 + std::ranges::count(bytes.substr(0, valid), '\n'),
                  " is not UTF-8 text; save the file as UTF-8");
}

absl::StatusOr<std::string> Utf8Lines(std::string_view bytes) {
  SOLVENT_ASSIGN_OR_RETURN(const std::string_view text, Utf8Text(bytes));
  return absl::StrReplaceAll(text, {{"\r\n", "\n"}, {"\r", "\n"}});
}

}  // namespace solvent
