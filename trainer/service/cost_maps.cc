#include "trainer/service/cost_maps.h"

#include <utility>

#include "trainer/tasks/cost_map_table.h"

namespace solvent {

absl::StatusOr<v1::ReadCostMapResponse> CostMapOf(const TrainerResources& resources,
                                                  const v1::ReadCostMapRequest& request) {
  Pricing pricing{.costs = {request.cost_names().begin(), request.cost_names().end()}};
  for (const std::string& name : request.variable_names()) pricing.variables.push_back({name});
  SOLVENT_ASSIGN_OR_RETURN(TableFile table, resources.uploads.ReadTable(request.file()));
  SOLVENT_RETURN_IF_ERROR(Within(
      request.file().name(), ReadCostMap(std::move(table), resources.options.limits.max_data_values,
                                         pricing, request.skip_unknown_variables())));
  v1::ReadCostMapResponse response;
  response.mutable_cost_names()->Assign(pricing.costs.begin(), pricing.costs.end());
  v1::CostMap& map = *response.mutable_cost_map();
  map.set_cost_count(response.cost_names_size());
  for (const Pricing::Variable& variable : pricing.variables)
    AppendRow(variable.terms, *map.mutable_multipliers());
  return response;
}

}  // namespace solvent
