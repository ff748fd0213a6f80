// A program as a model file states it, before its matrix is put in order.
#ifndef SOLVENT_TRAINER_FILES_PROGRAMS_PARSED_PROGRAM_H_
#define SOLVENT_TRAINER_FILES_PROGRAMS_PARSED_PROGRAM_H_

#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "trainer/files/programs/program_limits.h"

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
    // This is empty if the file gives the row no name.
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

  // Refuses the program so far if it is too large. `steps` counts the terms, bounds and lines that
  // were read, since each takes time even if it leaves nothing in the program.
  absl::Status CheckSize(const ProgramLimits& limits, size_t steps) const;

  // Adds the note "`what`: a, b, c", unless there are no names.
  void NoteNames(std::string_view what, const std::vector<std::string>& names);

  bool maximize = false;
  // Whether the tool that wrote the file never records whether to maximize.
  bool sense_is_lost = false;
  double constant = 0;
  std::vector<Variable> variables;
  std::vector<Row> rows;
  // The matrix's entries, in any order. Entries with the same row and column add up.
  std::vector<Entry> entries;
  // The objective's quadratic terms, in any order. An entry's row is a variable here.
  std::vector<Entry> products;
  // Where solvers read the file differently, these say which reading was taken.
  std::vector<std::string> notes;
};

// Parses a whole word as a number, with or without a sign. It may be infinite, but is never NaN.
std::optional<double> ParseModelNumber(std::string_view word);

// Refuses a coefficient that no solver could work with.
absl::Status CheckCoefficient(double value, bool in_objective);

// The words that refuse a row with quadratic terms. Its name may be empty.
std::string DescribeQuadraticRow(std::string_view name);

// Refuses a lower bound of infinity, and an upper bound of minus infinity.
absl::Status CheckSides(double lower, double upper);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_FILES_PROGRAMS_PARSED_PROGRAM_H_
