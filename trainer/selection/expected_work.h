#ifndef SOLVENT_TRAINER_SELECTION_EXPECTED_WORK_H_
#define SOLVENT_TRAINER_SELECTION_EXPECTED_WORK_H_

namespace solvent {

// What a job or one of its stages does, if nothing but a race among candidates stops it early.
struct ExpectedWork {
  ExpectedWork operator+(const ExpectedWork& other) const {
    return {training_solves + other.training_solves, choice_solves + other.choice_solves,
            test_solves + other.test_solves, steps + other.steps,
            screening_solves + other.screening_solves};
  }

  // The solves that the strategy may put on the relaxation.
  double training_solves = 0;
  // The exact solves that choose the strategy, and that choose among the candidates.
  double choice_solves = 0;
  double test_solves = 0;
  // Gradient steps.
  double steps = 0;
  // Those on the relaxation that choose which baselines are tested.
  double screening_solves = 0;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SELECTION_EXPECTED_WORK_H_
