#ifndef SOLVENT_TRAINER_SAMPLES_UNCERTAINTY_H_
#define SOLVENT_TRAINER_SAMPLES_UNCERTAINTY_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "trainer/samples/problem_data.h"
#include "trainer/tasks/stages.h"

namespace solvent {

// The stages of each of a problem's listed tasks, and so of every task that is made from one.
class Uncertainty {
 public:
  // A listed task, as it is needed to make programs from it.
  struct Origin {
    NamedTask listed;
    // The same without names, which is quicker to copy.
    v1::Task bare;
    Stages stages;
  };

  explicit Uncertainty(std::vector<Origin> origins);

  // How many of the costs, which are the last ones, stand for task entries.
  int entry_count() const { return static_cast<int>(origins_.front().stages.places.size()); }
  const std::vector<Origin>& origins() const { return origins_; }

  // `tasks` is the source that the case came from.
  const Origin& OriginOf(const TaskSource& tasks, const Case& where) const;

 private:
  const std::vector<Origin> origins_;
  absl::flat_hash_map<const SharedTask*, int> index_of_task_;
};

// Gives a problem its uncertainty, from the entries in its schema and these patterns of recourse
// variables, unless there are none of either. `is_new` says that the user has just chosen them, so
// that each must be in some task; otherwise one of each kind will do. It comes after
// the problem has its aims.
absl::Status FindUncertainty(const std::vector<std::string>& recourse_patterns, bool is_new,
                             ProblemData& problem);

inline bool HasUncertainEntries(const ProblemData& problem) {
  return problem.uncertainty != nullptr && problem.uncertainty->entry_count() > 0;
}

// The problem must have an uncertainty.
const Stages& StagesOf(const ProblemData& problem, const Case& where);

// Returns a case's task, without names where that is at hand.
const v1::Task& BareTaskOf(const ProblemData& problem, const Case& where);

// Returns a row of predictions with what is certain about a sample in their place.
std::vector<double> AsKnown(const Dataset& data, int sample, Doubles predicted);

// Returns a case as it turned out, under its sample's true costs and entries.
Program TrueProgram(const ProblemData& problem, const Case& where);

// These return the program that decides a case, under one row of costs or over equally likely
// scenarios. Only a problem with uncertain entries takes more than one.
Program ProgramToDecide(const ProblemData& problem, const Case& where,
                        std::span<const Doubles> scenarios);
inline Program ProgramToDecide(const ProblemData& problem, const Case& where, Doubles predicted) {
  return ProgramToDecide(problem, where, std::span<const Doubles>(&predicted, 1));
}

// The same for a period after a case's own, of which nothing is certain yet.
Program ProgramOfLaterPeriod(const ProblemData& problem, const Case& where, Doubles predicted);

// Ends a message about a conflict that the truth caused.
inline constexpr std::string_view kHowToAddSlack =
    "Let it be missed at a price: add a slack variable to the row, as in 'made + short >= demand', "
    "put the price of a unit of it in the objective, and name it in `recourse`. Write an uncertain "
    "bound as such a row";

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_UNCERTAINTY_H_
