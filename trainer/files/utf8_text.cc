#include "trainer/files/utf8_text.h"

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "common/files.h"
#include "common/status_macros.h"
#include "utf8_validity.h"

namespace solvent {
namespace {

std::string ComposedAfter(std::string_view text, int options, utf8proc_custom_func change) {
  utf8proc_uint8_t* result = nullptr;
  const utf8proc_ssize_t size = utf8proc_map_custom(
      reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &result,
      static_cast<utf8proc_option_t>(UTF8PROC_COMPOSE | options), change, nullptr);
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(result, &std::free);
  return size < 0 ? std::string(text) : std::string(result, result + size);
}

}  // namespace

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

std::string Composed(std::string_view text) {
  if (std::ranges::all_of(text, absl::ascii_isascii)) return std::string(text);
  return ComposedAfter(text, 0, nullptr);
}

std::string LowerCase(std::string_view text) {
  if (std::ranges::all_of(text, absl::ascii_isascii)) return absl::AsciiStrToLower(text);
  return ComposedAfter(text, UTF8PROC_COMPAT,
                       [](utf8proc_int32_t letter, void*) { return utf8proc_tolower(letter); });
}

std::string FoldCase(std::string_view text) {
  std::string lower = LowerCase(text);
  if (std::ranges::all_of(lower, absl::ascii_isascii)) return lower;
  return ComposedAfter(lower, UTF8PROC_COMPAT | UTF8PROC_CASEFOLD, nullptr);
}

}  // namespace solvent
