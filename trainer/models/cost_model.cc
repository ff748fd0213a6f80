#include "trainer/models/cost_model.h"

#include <utility>

namespace solvent {

Outlook Outlook::Certain(Predictions predictions) {
  Outlook outlook;
  outlook.scenarios.push_back(std::move(predictions));
  return outlook;
}

std::vector<Doubles> Outlook::Of(size_t index) const {
  std::vector<Doubles> rows;
  rows.reserve(scenarios.size());
  for (const Predictions& scenario : scenarios) rows.push_back(scenario[index]);
  return rows;
}

}  // namespace solvent
