// A linear program as a model file states it, before its matrix is put in order.
#ifndef SOLVENT_TRAINER_FILES_PROGRAMS_PARSED_PROGRAM_H_
#define SOLVENT_TRAINER_FILES_PROGRAMS_PARSED_PROGRAM_H_

#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"

namespace solvent {

// The names refer to the file's text, which must outlive this.
struct ParsedProgram {
  static constexpr double kNoBound = std::numeric_limits<double>::infinity();

  struct Variable {
    std::string_view name;
    double lower = 0;
    double upper = kNoBound;
    double objective = 0;
    bool integer = false;
  };
  struct Row {
    // Empty if the file gives none.
    std::string_view name;
    double lower = -kNoBound;
    double upper = kNoBound;
    int line = 0;
  };
  struct Entry {
    int row;
    int column;
    double value;
  };

  // Adds the note "`what`: a, b, c", unless there are no names.
  void NoteNames(std::string_view what, const std::vector<std::string>& names);

  bool maximize = false;
  // Whether the file comes from a writer that never says whether to maximize.
  bool sense_is_lost = false;
  double constant = 0;
  std::vector<Variable> variables;
  std::vector<Row> rows;
  // In any order. Entries in the same place add up.
  std::vector<Entry> entries;
  // Where solvers read the file differently, these say which reading was taken.
  std::vector<std::string> notes;
};

// A whole word as a number, with or without a sign. It may be infinite, but is never NaN.
std::optional<double> ParseModelNumber(std::string_view word);

// Modelling tools write 1e20, 1e30 or the like where they mean no bound.
double AsBound(double value);

// Refuses a coefficient that no solver could work with.
absl::Status CheckCoefficient(double value, bool in_objective);

// Refuses a lower bound of infinity, and an upper bound of minus infinity.
absl::Status CheckSides(double lower, double upper);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_FILES_PROGRAMS_PARSED_PROGRAM_H_
