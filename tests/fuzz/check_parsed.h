// What must hold of anything that a model reader returns, whatever bytes it was given.
#ifndef SOLVENT_TESTS_FUZZ_CHECK_PARSED_H_
#define SOLVENT_TESTS_FUZZ_CHECK_PARSED_H_

#include <cmath>
#include <cstdlib>
#include <set>
#include <string_view>

#include "absl/status/statusor.h"
#include "trainer/files/programs/parsed_program.h"

namespace solvent {

// Aborts unless the result is a sound program, or a refusal that names a line.
inline void CheckParsed(const absl::StatusOr<ParsedProgram>& program) {
  const auto require = [](bool holds) {
    if (!holds) std::abort();
  };
  if (!program.ok()) {
    const std::string_view message = program.status().message();
    require(message.starts_with("line ") || message == "the file is empty");
    return;
  }
  const auto require_sides = [&](double lower, double upper) {
    require(lower < ParsedProgram::kNoBound && upper > -ParsedProgram::kNoBound);
  };
  require(std::isfinite(program->constant));
  std::set<std::string_view> names;
  for (const ParsedProgram::Variable& variable : program->variables) {
    require(!variable.name.empty() && names.insert(variable.name).second);
    require(std::isfinite(variable.objective));
    require_sides(variable.lower, variable.upper);
  }
  for (const ParsedProgram::Row& row : program->rows) require_sides(row.lower, row.upper);
  for (const ParsedProgram::Entry& entry : program->entries) {
    require(entry.row >= 0 && entry.row < std::ssize(program->rows));
    require(entry.column >= 0 && entry.column < std::ssize(program->variables));
    require(std::isfinite(entry.value));
  }
}

}  // namespace solvent

#endif  // SOLVENT_TESTS_FUZZ_CHECK_PARSED_H_
