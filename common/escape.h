// Keeps a user's text as text in the formats that Solvent writes.
#ifndef SOLVENT_COMMON_ESCAPE_H_
#define SOLVENT_COMMON_ESCAPE_H_

#include <string>
#include <string_view>

namespace solvent {

// For the content or a quoted attribute of HTML or SVG.
std::string HtmlText(std::string_view text);

// Quoted where it must be. What a spreadsheet would run as a formula gets an apostrophe before it.
std::string CsvText(std::string_view text);

// Has the 15 digits that a spreadsheet keeps.
std::string CsvNumber(double value);

// For a heading or a table's cell.
std::string MarkdownText(std::string_view text);

}  // namespace solvent

#endif  // SOLVENT_COMMON_ESCAPE_H_
