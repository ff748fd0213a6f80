#include "trainer/files/diagnostics.h"

#include <utility>

namespace solvent {

v1::Diagnostic MakeWarning(std::string_view code, std::string text, std::string_view field) {
  v1::Diagnostic diagnostic;
  diagnostic.set_severity(v1::SEVERITY_WARNING);
  diagnostic.set_code(code);
  diagnostic.set_field(field);
  diagnostic.set_text(std::move(text));
  return diagnostic;
}

std::string AsNote(const v1::Diagnostic& diagnostic) {
  return (diagnostic.severity() == v1::SEVERITY_WARNING ? "warning: " : "") + diagnostic.text();
}

void Diagnostics::Note(std::string_view code, std::string text, std::string_view field) {
  Warn(code, std::move(text), field);
  all_.back().set_severity(v1::SEVERITY_NOTE);
}

void Diagnostics::Warn(std::string_view code, std::string text, std::string_view field) {
  all_.push_back(MakeWarning(code, std::move(text), field));
}

void Diagnostics::Append(const Diagnostics& later) {
  all_.insert(all_.end(), later.all_.begin(), later.all_.end());
}

std::vector<std::string> Diagnostics::AsNotes() const {
  std::vector<std::string> notes;
  notes.reserve(all_.size());
  for (const v1::Diagnostic& one : all_) notes.push_back(AsNote(one));
  return notes;
}

}  // namespace solvent
