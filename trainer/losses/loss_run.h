// A loss is a coroutine. It awaits the solutions that it needs, in as many rounds as it must, and
// returns a gradient. It never calls a solver, so its caller is free to batch, move and overlap
// the solves.
#ifndef SOLVENT_TRAINER_LOSSES_LOSS_RUN_H_
#define SOLVENT_TRAINER_LOSSES_LOSS_RUN_H_

#include <coroutine>
#include <exception>
#include <span>
#include <utility>
#include <vector>

#include "common/milp.h"

namespace solvent {

// Each objective has a coefficient for every variable.
using ObjectiveList = std::vector<std::vector<double>>;
// The points stay valid until the loss returns.
using SolutionList = std::vector<Doubles>;

struct LossOutput {
  double value = 0;
  // The gradient of `value` with respect to the predicted costs.
  std::vector<double> gradient;
};

// What a loss awaits.
struct Question {
  std::span<const std::vector<double>> objectives;
  bool wants_solution_pool = false;
  // The costs that a single objective was made from, which may be far shorter to send. May be
  // empty.
  Doubles costs;
};

// Gives an optimum of the sample's task for each objective, in order.
inline Question Solve(const ObjectiveList& objectives) { return {objectives}; }
inline Question Solve(const std::vector<double>& objective, Doubles costs = {}) {
  return {.objectives = {&objective, 1}, .costs = costs};
}
// Gives distinct feasible points of the task: the true solution first, then the objectives' optima
// and, where the task never changes, the latest solutions that training has seen.
inline Question SolutionPool(const ObjectiveList& objectives) { return {objectives, true}; }

// One loss on one sample, run as far as its next question.
class LossRun {
 public:
  // NOLINTBEGIN(readability-identifier-naming): the language chooses these names.
  struct promise_type {
    struct Awaiter : std::suspend_always {
      SolutionList await_resume() const { return std::move(promise.answer); }
      promise_type& promise;
    };

    LossRun get_return_object() { return LossRun(Handle::from_promise(*this)); }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    Awaiter await_transform(Question asked) {
      question = asked;
      return {{}, *this};
    }
    void return_value(LossOutput returned) { output = std::move(returned); }
    void unhandled_exception() { failure = std::current_exception(); }

    Question question;
    SolutionList answer;
    LossOutput output;
    std::exception_ptr failure;
  };
  // NOLINTEND(readability-identifier-naming)

  LossRun(LossRun&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  ~LossRun() {
    if (handle_) handle_.destroy();
  }

  bool done() const { return handle_.done(); }
  // These two may be called only while the run is not done.
  const Question& question() const { return handle_.promise().question; }
  void Answer(SolutionList solutions) {
    handle_.promise().answer = std::move(solutions);
    handle_.resume();
  }
  // This may be called only once the run is done.
  LossOutput TakeOutput() {
    if (handle_.promise().failure) std::rethrow_exception(handle_.promise().failure);
    return std::move(handle_.promise().output);
  }

 private:
  using Handle = std::coroutine_handle<promise_type>;

  explicit LossRun(Handle handle) : handle_(handle) {}

  Handle handle_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_LOSSES_LOSS_RUN_H_
