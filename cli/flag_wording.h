#ifndef SOLVENT_CLI_FLAG_WORDING_H_
#define SOLVENT_CLI_FLAG_WORDING_H_

#include <string>
#include <string_view>

namespace solvent {

// The trainer names a field of a request in backquotes, as in "give `time_column`". This puts the
// flag that sets the field in its place.
std::string InFlags(std::string_view message);

}  // namespace solvent

#endif  // SOLVENT_CLI_FLAG_WORDING_H_
