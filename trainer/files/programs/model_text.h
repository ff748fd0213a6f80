// Checks on the text of LP and MPS files, for the mistakes that HiGHS reads past or cannot place.
// Lines end in '\n'.
#ifndef SOLVENT_TRAINER_FILES_PROGRAMS_MODEL_TEXT_H_
#define SOLVENT_TRAINER_FILES_PROGRAMS_MODEL_TEXT_H_

#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

namespace solvent {

absl::Status CheckLpText(std::string_view text);
absl::Status CheckMpsText(std::string_view text);

// Names the lines where an LP file that does not parse goes wrong, by trying its beginnings.
absl::Status LocateLpError(std::string_view text, absl::FunctionRef<bool(std::string_view)> parses);

// HiGHS misses `OBJSENSE MAXIMIZE` on one line, and the comment in which PuLP gives the sense.
bool MpsSaysMaximize(std::string_view text);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_FILES_PROGRAMS_MODEL_TEXT_H_
