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

double MeanSquaredError(const Dataset& data, std::span<const Case> cases,
                        const Predictions& predictions) {
  double squares = 0;
  double count = 0;
  for (int i = 0; i < cases.size(); ++i) {
    for (int k = 0; k < data.cost_count(); ++k) {
      if (!data.Has(cases[i].sample, k)) continue;
      const double error = predictions[i][k] - data.Costs(cases[i].sample)[k];
      squares += error * error;
      ++count;
    }
  }
  return squares / count;
}

}  // namespace solvent
