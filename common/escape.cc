#include "common/escape.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "common/process.h"

namespace solvent {

std::string HtmlText(std::string_view text) {
  return absl::StrReplaceAll(
      Printable(text),
      {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&#39;"}});
}

std::string CsvText(std::string_view text) {
  const bool is_formula = !text.empty() && absl::StrContains("=+-@\t\r", text.front());
  std::string cell = absl::StrCat(is_formula ? "'" : "", text);
  // Some spreadsheets split on semicolons and tabs.
  if (cell.find_first_of(",;\t\"\r\n") == std::string::npos) return cell;
  return absl::StrCat("\"", absl::StrReplaceAll(cell, {{"\"", "\"\""}}), "\"");
}

// Adding zero drops the sign of -0.
std::string CsvNumber(double value) { return absl::StrFormat("%.15g", value + 0.0); }

std::string MarkdownText(std::string_view text) {
  std::string escaped;
  for (const char c : Printable(text)) {
    if (absl::StrContains("\\`*_[]<>|&~$!", c)) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

}  // namespace solvent
