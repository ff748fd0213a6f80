#include "trainer/models/carry/check_carrying.h"

#include <algorithm>
#include <array>
#include <functional>

#include "common/status_macros.h"
#include "common/validation.h"
#include "trainer/models/carry/future.h"
#include "trainer/models/checks.h"

namespace solvent {
namespace {

absl::Status CheckAmount(const v1::AmountScales& amount, const v1::Carrying& carrying) {
  SOLVENT_RETURN_IF_ERROR(CheckRange("group", amount.group(), 0, carrying.values_size() - 1.0));
  for (const int other : amount.related())
    SOLVENT_RETURN_IF_ERROR(CheckRange("related", other, 0, carrying.amounts_size() - 1.0));
  SOLVENT_RETURN_IF_ERROR(CheckNumbers("units", {{amount.unit(), amount.worth_unit()}}, 2, true));
  const std::array limits = {amount.least_worth(), amount.most_worth(),     amount.least_amount(),
                             amount.most_amount(), amount.constant_worth(), amount.low_worth()};
  SOLVENT_RETURN_IF_ERROR(CheckNumbers("worths and amounts", limits, limits.size(), false));
  if (limits[0] > limits[1] || limits[2] > limits[3]) return BadInput("a least is above its most");
  v1::Inputs inputs;
  inputs.add_cost_names("worth");
  for (int i = WorthInputCount(amount, carrying.ahead_size() + 1); i > 0; --i)
    inputs.add_feature_names("");
  return Within("marginal", CheckForecaster(carrying.values(amount.group()).marginal(), inputs));
}

absl::Status CheckValues(const v1::Carrying& carrying) {
  if (carrying.amounts_size() != carrying.variables_size() || carrying.ahead().empty())
    return BadInput("it needs `ahead`, and one of `amounts` for each variable");
  for (const v1::LearnedValue& value : carrying.values()) {
    const Doubles knots = View(value.knots());
    SOLVENT_RETURN_IF_ERROR(CheckNumbers("knots", knots, std::max(value.knots_size(), 2), false));
    if (std::ranges::adjacent_find(knots, std::greater_equal()) != knots.end())
      return BadInput("knots must rise");
    if (value.marginal().corrects_forecast()) return BadInput("a marginal corrects no forecast");
  }
  for (const v1::AmountScales& amount : carrying.amounts())
    SOLVENT_RETURN_IF_ERROR(CheckAmount(amount, carrying));
  SOLVENT_RETURN_IF_ERROR(CheckRange("shift", carrying.shift(), -1e9, 1e9));
  return CheckRange("stretch", carrying.stretch(), -0.99, 10);
}

}  // namespace

absl::Status CheckCarrying(const v1::Carrying& carrying, const v1::Inputs& inputs) {
  for (const v1::Forecast& forecast : carrying.ahead()) {
    SOLVENT_RETURN_IF_ERROR(Within("ahead", CheckForecast(forecast, inputs)));
    if (UsesForecast(forecast)) return BadInput("`ahead` corrects no forecast");
  }
  if (std::ranges::count(RulesOf(carrying), carrying.rule(), &CarryRuleKind::rule) == 0)
    return BadInput("it lacks what its rule ", carrying.rule(), " needs");
  return carrying.amounts().empty() ? absl::OkStatus() : CheckValues(carrying);
}

}  // namespace solvent
