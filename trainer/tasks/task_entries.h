// The numbers of a program that a table or a distribution may set, by name.
#ifndef SOLVENT_TRAINER_TASKS_TASK_ENTRIES_H_
#define SOLVENT_TRAINER_TASKS_TASK_ENTRIES_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "solvent/v1/task.pb.h"
#include "trainer/tasks/names.h"

namespace solvent {

// The name of one number: rhs:ROW, lower:NAME, upper:NAME, coef:ROW:VARIABLE or objective:VARIABLE.
struct Entry {
  enum class Kind : std::uint8_t { kRhs, kLower, kUpper, kCoefficient, kObjective };

  // Returns nothing if the text does not start like an entry.
  static std::optional<Entry> Parse(std::string_view text);

  Kind kind;
  std::string name;
  // Only a coefficient has this. Its `name` is then that of its row.
  std::string variable;
};

// Where a program keeps an entry.
struct Place {
  enum class Field : std::uint8_t {
    kRowLower,
    kRowUpper,
    kRowBoth,
    kVariableLower,
    kVariableUpper,
    kCoefficient,
    kObjective,
  };

  double Get(const v1::Milp& milp) const;
  void Set(double value, v1::Milp& milp) const;
  // Whether a program stays valid with this value.
  bool Takes(double value) const;

  auto operator<=>(const Place&) const = default;

  Field field;
  int row = -1;
  int variable = -1;
  // Pyomo writes a range as two rows, with the same coefficients.
  int twin_row = -1;
};

// A row's name without the c_u_ and the like that Pyomo puts around it.
std::string_view PlainRowName(std::string_view name);

// Looks entries up in one program.
class EntryFinder {
 public:
  // The program must outlive this.
  explicit EntryFinder(const v1::Milp& milp);

  const NameIndex& variables() const { return variables_; }
  bool HasRow(std::string_view name) const { return rows_.Knows(name); }
  // Returns no places if the program has no such entry. With a '*', only nonzero coefficients
  // count.
  absl::StatusOr<std::vector<Place>> Find(const Entry& entry) const;
  // Says why Find found nothing, as in "no row 'a'; it has b, c".
  std::string Lacks(const Entry& entry) const;

 private:
  struct Rows {
    int first;
    int twin = -1;
  };

  std::vector<std::string> GroupRows();
  absl::StatusOr<std::vector<Place>> FindInRows(const Entry& entry) const;
  absl::StatusOr<Place> FindSide(Entry::Kind kind, int group) const;

  const v1::Milp& milp_;
  // For each name in `rows_`, the program's rows that it stands for.
  std::vector<Rows> groups_;
  const NameIndex rows_;
  const NameIndex variables_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TASKS_TASK_ENTRIES_H_
