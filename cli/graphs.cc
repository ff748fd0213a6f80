// `solvent predict` and `solvent evaluate`, for models of values or sets.
#include <iostream>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "cli/client.h"
#include "cli/graph_paths.h"
#include "cli/out_file.h"
#include "cli/output.h"
#include "cli/requests.h"
#include "common/escape.h"
#include "common/process.h"
#include "common/status_macros.h"
#include "trainer/report/terminal_text.h"

namespace solvent {
namespace {

void WriteGraphsAsCsv(const v1::PredictGraphsResponse& all, TextSink write) {
  write("graph,value,nodes\n");
  for (const v1::GraphAnswer& one : all.answers())
    write(absl::StrFormat("%s,%.15g,%s\n", CsvText(one.graph()), one.value(),
                          absl::StrJoin(one.nodes(), " ")));
}

void DescribeGraphs(const v1::PredictGraphsResponse& all, TextSink write) {
  for (const v1::GraphAnswer& one : all.answers()) {
    write(absl::StrCat(Printable(one.graph()), ": ", one.value(),
                       one.nodes().empty() ? "" : " nodes: ", absl::StrJoin(one.nodes(), " "),
                       "\n"));
  }
}

}  // namespace

absl::Status GraphsCommand(const CommonOptions& options, const DecisionFlags& flags, bool score) {
  if (!flags.models.empty() || !flags.cost_map.empty() ||
      OverridesFromFlags(flags.solves).ByteSizeLong() > 0)
    return BadInput(
        "--data names graphs or model files, which take no --model, --cost-map or solver flags");
  v1::PredictGraphsRequest request;
  request.set_score(score);
  SOLVENT_ASSIGN_OR_RETURN(*request.mutable_model(), ModelFromFlags(options, flags));
  SOLVENT_RETURN_IF_ERROR(AddGraphFiles(flags.data, *request.mutable_files()));
  SOLVENT_ASSIGN_OR_RETURN(const std::unique_ptr<Client> client,
                           Client::Connect(options, /*run_jobs=*/false));
  if (request.model().has_file())
    SOLVENT_RETURN_IF_ERROR(client->Upload(*request.mutable_model()->mutable_file()));
  for (v1::FileSource& file : *request.mutable_files())
    SOLVENT_RETURN_IF_ERROR(client->Upload(file));
  SOLVENT_ASSIGN_OR_RETURN(const v1::PredictGraphsResponse all,
                           client->Call(&Client::Stub::PredictGraphs, request));

  Json json = score ? ResultToJson(all.result()) : Json::object();
  json["answers"] = ToJson(all)["answers"];
  if (score) {
    std::cout << (options.json ? JsonText(json) : DescribeRegrets(all.result()));
    return absl::OkStatus();
  }
  return WriteAnswers(options, flags,
                      {.json = [&](TextSink write) { write(JsonText(json)); },
                       .csv = [&](TextSink write) { WriteGraphsAsCsv(all, write); },
                       .plain = [&](TextSink write) { DescribeGraphs(all, write); }});
}

}  // namespace solvent
