#include <iostream>

#include "absl/strings/str_format.h"
#include "cli/client.h"
#include "cli/graph_paths.h"
#include "cli/output.h"
#include "common/status_macros.h"

namespace solvent {

absl::Status DistanceCommand(const CommonOptions& options, const DistanceFlags& flags) {
  v1::DistanceRequest request;
  SOLVENT_RETURN_IF_ERROR(AddGraphFiles(flags.a, *request.mutable_a()));
  SOLVENT_RETURN_IF_ERROR(AddGraphFiles(flags.b, *request.mutable_b()));
  if (flags.depth) request.set_depth(*flags.depth);
  if (flags.edge_weight) request.set_edge_weight(*flags.edge_weight);
  request.mutable_weights()->Assign(flags.weights.begin(), flags.weights.end());
  request.set_pin_names(flags.pin_names);
  SOLVENT_ASSIGN_OR_RETURN(const std::unique_ptr<Client> client,
                           Client::Connect(options, /*run_jobs=*/false));
  for (auto* files : {request.mutable_a(), request.mutable_b()}) {
    for (v1::FileSource& file : *files) SOLVENT_RETURN_IF_ERROR(client->Upload(file));
  }
  SOLVENT_ASSIGN_OR_RETURN(v1::DistanceResponse response,
                           client->Call(&Client::Stub::Distance, request));
  if (!flags.pairs) response.clear_pairs();
  if (options.json) {
    std::cout << JsonText(ToJson(response));
    return absl::OkStatus();
  }
  std::cout << absl::StrFormat("%.12g\n", response.distance());
  for (int i = 0; i < response.pairs_size(); ++i)
    std::cout << absl::StrFormat("%.12g%s", response.pairs(i),
                                 (i + 1) % response.b_count() == 0 ? "\n" : ",");
  return absl::OkStatus();
}

}  // namespace solvent
