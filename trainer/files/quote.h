// Users' names and cells, as messages show them.
#ifndef SOLVENT_TRAINER_FILES_QUOTE_H_
#define SOLVENT_TRAINER_FILES_QUOTE_H_

#include <span>
#include <string>
#include <string_view>

namespace solvent {

// Lists the first few names and counts the rest, as in "a, b, c and 7 more".
std::string ListSome(std::span<const std::string> names);

// Returns a user's text in quotes, cut short if it is long.
std::string Quote(std::string_view text);

// Whether a byte of UTF-8 text is not the first of its character.
inline bool ContinuesCharacter(unsigned char c) { return (c & 0xC0) == 0x80; }

}  // namespace solvent

#endif  // SOLVENT_TRAINER_FILES_QUOTE_H_
