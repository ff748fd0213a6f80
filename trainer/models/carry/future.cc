#include "trainer/models/carry/future.h"

#include <algorithm>
#include <array>
#include <functional>
#include <utility>

#include "trainer/files/quote.h"
#include "trainer/samples/uncertainty.h"

namespace solvent {
namespace {

// Each needs the parts of those before it, and more.
constexpr auto kRules = std::to_array<CarryRuleKind>({
    {v1::CARRY_RULE_UNSPECIFIED, "the program as it stands", &v1::Baselines::mutable_as_it_stands},
    {v1::CARRY_RULE_LOOKAHEAD, "looking ahead", &v1::Baselines::mutable_lookahead},
    {v1::CARRY_RULE_CONSTANT_VALUE, "a constant value", &v1::Baselines::mutable_constant_value},
    {v1::CARRY_RULE_LEARNED_VALUE, "the learned value", &v1::Baselines::mutable_learned_value},
});

class ValuedFuture : public Future {
 public:
  using Curves = std::function<std::vector<ValueCurve>(const Case&)>;

  explicit ValuedFuture(Curves curves) : curves_(std::move(curves)) {}

  void AddTo(const Case& where, OpenProgram& program) const override {
    program.AddValues(curves_(where));
  }
  std::vector<ValueCurve> CurvesFor(const Case& where) const override { return curves_(where); }

 private:
  const Curves curves_;
};

// The later periods have the sample's own task, since a later row's is not known yet.
class Lookahead : public Future {
 public:
  Lookahead(const ProblemData& problem, const Foresight& foresight)
      : problem_(problem), foresight_(foresight) {}

  void AddTo(const Case& where, OpenProgram& program) const override {
    for (int period = 1; period < foresight_.periods(); ++period)
      program.AddPeriod(
          ProgramOfLaterPeriod(problem_, where, foresight_.Costs(where.sample, period)));
  }

 private:
  const ProblemData& problem_;
  const Foresight& foresight_;
};

}  // namespace

std::unique_ptr<Future> Futures::Of(v1::CarryRule rule) const {
  if (rule == v1::CARRY_RULE_LOOKAHEAD) return std::make_unique<Lookahead>(problem_, foresight_);
  if (rule == v1::CARRY_RULE_LEARNED_VALUE)
    return Learned({carrying_.shift(), carrying_.stretch()});
  if (rule != v1::CARRY_RULE_CONSTANT_VALUE) return nullptr;
  std::vector<double> worths;
  for (const v1::AmountScales& one : carrying_.amounts()) worths.push_back(one.constant_worth());
  return Constant(worths);
}

std::unique_ptr<Future> Futures::Constant(Doubles worths) const {
  std::vector<ValueCurve> curves;
  for (const v1::AmountScales& one : carrying_.amounts())
    curves.push_back({{one.least_amount(), one.most_amount()}, {worths[curves.size()]}});
  return std::make_unique<ValuedFuture>([curves](const Case& /*where*/) { return curves; });
}

std::unique_ptr<Future> Futures::Learned(LearnedCurves::Tuning tuning) const {
  return std::make_unique<ValuedFuture>([this, tuning](const Case& where) {
    return curves_.For(where.sample, StateOf(problem_.carried, where.task->milp()), tuning);
  });
}

std::span<const CarryRuleKind> AllCarryRules() { return kRules; }

std::span<const CarryRuleKind> RulesOf(const v1::Carrying& carrying) {
  if (!carrying.amounts().empty()) return kRules;
  return AllCarryRules().first(carrying.ahead().empty() ? 1 : 2);
}

std::string DescribeCarrying(const v1::Carrying& carrying) {
  const std::string names =
      ListSome(std::vector(carrying.variables().begin(), carrying.variables().end()));
  const auto& kind = *std::ranges::find(kRules, carrying.rule(), &CarryRuleKind::rule);
  return absl::StrCat("Each sample hands on ", names, ". The model decides that by ", kind.name,
                      kind.rule == v1::CARRY_RULE_LOOKAHEAD
                          ? absl::StrCat(" ", carrying.ahead_size(), " periods.")
                          : ".",
                      carrying.amounts().empty()
                          ? " No value was learned, for want of time, of samples or of states from "
                            "which the next periods have a plan."
                          : "");
}

}  // namespace solvent
