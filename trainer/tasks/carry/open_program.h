// Programs that are still being told what comes after them.
#ifndef SOLVENT_TRAINER_TASKS_CARRY_OPEN_PROGRAM_H_
#define SOLVENT_TRAINER_TASKS_CARRY_OPEN_PROGRAM_H_

#include <span>
#include <vector>

#include "trainer/tasks/carry/carried.h"
#include "trainer/tasks/stages.h"

namespace solvent {

// What each further unit of an amount gains in the objective, whichever the sense. Beyond the last
// knot a unit gains nothing, so no value can make a program unbounded.
struct ValueCurve {
  // The worth of the unit after `amount`.
  double WorthAt(double amount) const;

  // Rising.
  std::vector<double> knots;
  // One between each two knots. They never rise.
  std::vector<double> worths;
};

// A program with an expression for each amount that it hands on. Its first variables and rows stay
// where they are as it grows.
class OpenProgram {
 public:
  // Opens a program over `scenarios`, as ScenarioProgram lays them out. A recourse variable hands
  // on its mean. `stages` is null if the task has none.
  static OpenProgram OfDecision(const Program& program, Carried carried, const Stages* stages,
                                size_t scenarios);
  // Opens the RecourseProgram of a decision.
  static OpenProgram OfRecourse(const Program& rest, Carried carried, const Stages& stages,
                                Doubles decision);
  // Has a variable for each amount, within that amount's bounds in `task`, and nothing else.
  static OpenProgram OfFreeState(const v1::Milp& task, Carried carried);
  // Hands on `state`, and has nothing else.
  static OpenProgram OfState(const v1::Milp& task, Carried carried, Doubles state);

  // Adds a period that receives the amounts, and hands on its own. Returns its first variable.
  int AddPeriod(const Program& next);
  // Passes the amounts on through a row for each, and returns the first of those rows. Their duals
  // are what a further unit does to the optimum.
  int AddRelay();
  // These take one for each amount. With a worth, every unit gains that much.
  void AddValues(std::span<const ValueCurve> curves);
  void AddWorths(Doubles worths);

  Program Close() &&;

 private:
  struct Expression {
    std::vector<Term> terms;
    double constant = 0;
  };

  OpenProgram(const Program& program, Carried carried);
  OpenProgram(v1::Sense sense, Carried carried);

  int Add(double lower, double upper, bool integer, double objective);
  // Adds lower <= terms - amount <= upper. The terms' variables are later than the amount's.
  void AddRowLess(const Expression& amount, double lower, std::span<const Term> terms,
                  double upper);
  void AddRowsOf(const v1::Milp& next, int first);

  Carried carried_;
  v1::Milp milp_;
  std::vector<double> objective_;
  std::vector<Expression> amounts_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_TASKS_CARRY_OPEN_PROGRAM_H_
