// What the trainer tells its users about their input. A text names a field of the request in
// backquotes, as in "give `time_column`", and never a flag: each client has its own word for it.
#ifndef SOLVENT_TRAINER_FILES_DIAGNOSTICS_H_
#define SOLVENT_TRAINER_FILES_DIAGNOSTICS_H_

#include <string>
#include <string_view>
#include <vector>

#include "solvent/v1/diagnostic.pb.h"

namespace solvent {

v1::Diagnostic MakeWarning(std::string_view code, std::string text, std::string_view field = {});

// Returns a diagnostic's text, with "warning: " before it if it is one.
std::string AsNote(const v1::Diagnostic& diagnostic);

// Diagnostics in the order in which a user should read them.
class Diagnostics {
 public:
  void Note(std::string_view code, std::string text, std::string_view field = {});
  void Warn(std::string_view code, std::string text, std::string_view field = {});
  void Append(const Diagnostics& later);

  const std::vector<v1::Diagnostic>& all() const { return all_; }
  std::vector<std::string> AsNotes() const;

  // Appends to the fields `notes` and `diagnostics` of a response.
  template <typename Message>
  void AddTo(Message& message) const {
    for (const std::string& note : AsNotes()) message.add_notes(note);
    message.mutable_diagnostics()->Add(all_.begin(), all_.end());
  }

 private:
  std::vector<v1::Diagnostic> all_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_FILES_DIAGNOSTICS_H_
