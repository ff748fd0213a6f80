#ifndef SOLVENT_TRAINER_TASKS_NAMES_H_
#define SOLVENT_TRAINER_TASKS_NAMES_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "trainer/files/quote.h"

namespace solvent {

inline constexpr std::string_view kHowToExportNames =
    "To keep your names, export from Pyomo with model.write('model.lp', "
    "io_options={'symbolic_solver_labels': True}), or from PuLP with writeLP('model.lp')";

// A name's words in lower case, joined by '_'. x[Plant1, week3], Pyomo's x(Plant1_week3) and PuLP's
// x_Plant1_week3 all give x_plant1_week3.
std::string FoldName(std::string_view name);

// What Pyomo writes for a name in a model file.
std::string PyomoName(std::string_view name);

bool DifferInCaseOrSpacesAlone(std::string_view a, std::string_view b);

// Orders names so that case and punctuation do not change the order.
bool FoldsBefore(std::string_view a, std::string_view b);

// Finds a name as people type it: exactly, as a modelling tool rewrites it, in any letter case, by
// its words, or with its dates in another spelling, whichever fits first.
class NameIndex {
 public:
  explicit NameIndex(std::vector<std::string> names);

  const std::vector<std::string>& names() const { return names_; }
  // A name that fits two equally well is refused.
  absl::StatusOr<std::optional<int>> Find(std::string_view name) const;
  std::optional<int> FindExactly(std::string_view name) const;
  // Whether `name` fits at least one of the names.
  bool Knows(std::string_view name) const { return Lookup(name).has_value(); }
  // Returns all the names that fit a pattern in which '*' stands for any text.
  absl::StatusOr<std::vector<int>> FindAll(std::string_view pattern) const;

 private:
  struct Fits {
    int first;
    std::optional<int> second;
  };
  using Map = absl::flat_hash_map<std::string, Fits>;

  std::optional<Fits> Lookup(std::string_view name) const;
  std::optional<Fits> LookupSpelling(std::string_view name) const;
  std::optional<Fits> LookupDates(std::string_view name) const;

  std::vector<std::string> names_;
  Map exact_;
  Map lower_case_;
  Map folded_;
  // The names with dates that have no offset from UTC. Those with an offset are in both the others.
  Map dated_;
  Map by_local_time_;
  Map by_utc_;
  // The names that have an exporter's number, where the rest of the name tells them apart.
  absl::flat_hash_set<std::string> numbered_;
};

// Whether a column's folded name may be meant as a variable's: it has a slip of the keyboard, or
// two if it is long, or the word `cost` added. Names that differ in their digits alone are
// different.
bool IsMisspelling(std::string_view column, std::string_view variable);

// A name without the number that linopy and CPLEX put after it, as in make(chair,w1)#0.
std::string_view WithoutExportNumber(std::string_view name);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TASKS_NAMES_H_
