// The rules by which a program allows for the samples after it.
#ifndef SOLVENT_TRAINER_MODELS_CARRY_FUTURE_H_
#define SOLVENT_TRAINER_MODELS_CARRY_FUTURE_H_

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "solvent/v1/job.pb.h"
#include "trainer/models/carry/learned_curves.h"
#include "trainer/samples/problem_data.h"

namespace solvent {

// What a sample's program is told about the samples after it. For one thread only.
class Future {
 public:
  virtual ~Future() = default;
  // The case's task has the state that the sample has received.
  virtual void AddTo(const Case& where, OpenProgram& program) const = 0;
  // The curves of its amounts, or nothing if it has none.
  virtual std::vector<ValueCurve> CurvesFor(const Case& /*where*/) const { return {}; }
};

// Makes the futures of one model's rules, for some samples. All that it is given must outlive it,
// and it must outlive them.
class Futures {
 public:
  Futures(const ProblemData& problem, const v1::Carrying& carrying, const Foresight& foresight)
      : problem_(problem),
        carrying_(carrying),
        foresight_(foresight),
        curves_(carrying, foresight) {}

  // The model must have what the rule needs. A program that stands as it is has a null future.
  std::unique_ptr<Future> Of(v1::CarryRule rule) const;
  // These take other settings than the model's.
  std::unique_ptr<Future> Constant(Doubles worths) const;
  std::unique_ptr<Future> Learned(LearnedCurves::Tuning tuning) const;

 private:
  const ProblemData& problem_;
  const v1::Carrying& carrying_;
  const Foresight& foresight_;
  const LearnedCurves curves_;
};

struct CarryRuleKind {
  v1::CarryRule rule;
  // As it reads in the middle of a sentence.
  std::string_view name;
  // Where its scores go when it is the model's rival.
  v1::Regrets* (v1::Baselines::*field)();
};

// Returns the rules that a model has all the parts of, the simplest first.
std::span<const CarryRuleKind> RulesOf(const v1::Carrying& carrying);
std::span<const CarryRuleKind> AllCarryRules();

// Says in a sentence how a model decides what it hands on.
std::string DescribeCarrying(const v1::Carrying& carrying);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_CARRY_FUTURE_H_
