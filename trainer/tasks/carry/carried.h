// The amounts that a sample hands on to the next: stock, charge, water or holdings.
#ifndef SOLVENT_TRAINER_TASKS_CARRY_CARRIED_H_
#define SOLVENT_TRAINER_TASKS_CARRY_CARRIED_H_

#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/milp.h"
#include "solvent/v1/history.pb.h"
#include "trainer/tasks/task_entries.h"

namespace solvent {

// A variable whose final value is an entry of the next task.
struct CarriedAmount {
  int variable = 0;
  // A side of a row, or a bound of a variable.
  Place place;
  std::string variable_name;
  // As a table's column would name it.
  std::string entry_name;
  // Which of the job's `carry` gives it, and what the stars stand for there.
  int source = 0;
  std::string series;
};

using Carried = std::span<const CarriedAmount>;

absl::StatusOr<std::vector<CarriedAmount>> FindCarried(
    const v1::Milp& milp, const google::protobuf::RepeatedPtrField<v1::Carry>& carry);

// A state has a number for each amount.
std::vector<double> StateOf(Carried carried, const v1::Milp& milp);
void SetState(Carried carried, Doubles state, v1::Milp& milp);
// Returns the state that a point of the program hands on, free of the solver's tolerances on
// bounds.
std::vector<double> HandedOnBy(Carried carried, const v1::Milp& milp, Doubles point);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TASKS_CARRY_CARRIED_H_
