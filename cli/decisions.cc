// `solvent predict` and `solvent evaluate`.
#include <algorithm>
#include <iostream>

#include "absl/strings/match.h"
#include "cli/decision_output.h"
#include "cli/flag_wording.h"
#include "cli/follow.h"
#include "cli/graph_paths.h"
#include "cli/out_file.h"
#include "cli/output.h"
#include "cli/requests.h"
#include "common/process.h"
#include "common/status_macros.h"
#include "trainer/report/result_text.h"
#include "trainer/report/terminal_text.h"

namespace solvent {
namespace {

// Connects, and fills in a PredictRequest or an EvaluateRequest.
template <typename Request>
absl::StatusOr<std::unique_ptr<Client>> Prepare(const CommonOptions& options,
                                                const DecisionFlags& flags, Request& request) {
  SOLVENT_ASSIGN_OR_RETURN(*request.mutable_model(), ModelFromFlags(options, flags));
  SOLVENT_ASSIGN_OR_RETURN(*request.mutable_samples(), SamplesFromFlags(flags));
  *request.mutable_solves() = OverridesFromFlags(flags.solves);
  SOLVENT_ASSIGN_OR_RETURN(std::unique_ptr<Client> client,
                           Client::Connect(options, /*run_jobs=*/false));
  if (request.model().has_file())
    SOLVENT_RETURN_IF_ERROR(client->Upload(*request.mutable_model()->mutable_file()));
  SOLVENT_RETURN_IF_ERROR(client->Upload(*request.mutable_samples()->mutable_table()));
  for (v1::FileSource& file : *request.mutable_samples()->mutable_models())
    SOLVENT_RETURN_IF_ERROR(client->Upload(file));
  if (request.samples().has_cost_map())
    SOLVENT_RETURN_IF_ERROR(client->Upload(*request.mutable_samples()->mutable_cost_map()));
  if (request.samples().has_history())
    SOLVENT_RETURN_IF_ERROR(client->Upload(*request.mutable_samples()->mutable_history()));
  return client;
}

absl::StatusOr<v1::PredictResponse> Predict(Client& client, const v1::PredictRequest& request) {
  v1::PredictResponse all;
  SOLVENT_RETURN_IF_ERROR(client.Call([&](Client::Stub& stub, grpc::ClientContext& context) {
    all.Clear();
    const auto reader = stub.Predict(&context, request);
    for (v1::PredictResponse part; reader->Read(&part);) all.MergeFrom(part);
    return reader->Finish();
  }));
  for (std::string& note : *all.mutable_notes()) note = InFlags(note);
  for (v1::Decision& decision : *all.mutable_decisions()) {
    for (std::string& note : *decision.mutable_notes()) note = InFlags(note);
  }
  return all;
}

std::string DescribeDistances(const v1::JobResult& result) {
  constexpr size_t kMostShown = 10;
  std::vector<v1::TaskDistance> tasks(result.task_distances().begin(),
                                      result.task_distances().end());
  std::ranges::stable_sort(tasks, std::greater(), &v1::TaskDistance::distance);
  std::string text = tasks.empty() ? "" : "\n";
  if (tasks.size() > kMostShown)
    absl::StrAppend(&text, "The farthest of ", tasks.size(), " tasks:\n");
  tasks.resize(std::min(tasks.size(), kMostShown));
  for (const v1::TaskDistance& task : tasks)
    absl::StrAppend(&text, Printable(task.task()), ": ", DescribeDistance(task), "\n");
  return text;
}

}  // namespace

absl::Status PredictCommand(const CommonOptions& options, const DecisionFlags& flags) {
  SOLVENT_RETURN_IF_ERROR(CheckAnswerFlags(options, flags));
  if (flags.explain && (flags.csv || absl::EndsWithIgnoreCase(flags.out, ".csv")))
    return BadInput("a CSV file has no place for --explain; give --json, or --out FILE.json");
  if (flags.explain && NamesGraphs(flags.data))
    return BadInput("--explain is for tables of samples");
  if (NamesGraphs(flags.data)) return GraphsCommand(options, flags, /*score=*/false);
  v1::PredictRequest request;
  request.set_allow_extrapolation(flags.allow_extrapolation);
  request.set_explain(flags.explain);
  SOLVENT_ASSIGN_OR_RETURN(const std::unique_ptr<Client> client, Prepare(options, flags, request));
  SOLVENT_ASSIGN_OR_RETURN(const v1::PredictResponse all, Predict(*client, request));
  PrintNotes(all.notes());
  const auto undecided = std::ranges::count_if(all.decisions(), [](const v1::Decision& one) {
    return one.has_result() && one.result().values().empty();
  });
  if (undecided > 0) {
    std::cerr << "note: no decision for " << undecided << " of " << all.decisions_size()
              << " samples; their status says why\n";
  }

  SOLVENT_RETURN_IF_ERROR(
      WriteAnswers(options, flags,
                   {.json = [&](TextSink write) { WriteDecisionsAsJson(all, write); },
                    .csv = [&](TextSink write) { WriteDecisionsAsCsv(all, write); },
                    .plain = [&](TextSink write) { DescribeDecisions(all, write); }}));
  const auto refused = std::ranges::count(all.decisions(), false, &v1::Decision::has_result);
  if (refused == 0) return absl::OkStatus();
  return absl::OutOfRangeError(absl::StrCat("refused ", refused, " of ", all.decisions_size(),
                                            " samples, whose notes say why"));
}

absl::Status EvaluateCommand(const CommonOptions& options, const DecisionFlags& flags) {
  if (NamesGraphs(flags.data)) return GraphsCommand(options, flags, /*score=*/true);
  v1::EvaluateRequest request;
  SOLVENT_ASSIGN_OR_RETURN(const std::unique_ptr<Client> client, Prepare(options, flags, request));
  SOLVENT_ASSIGN_OR_RETURN(const v1::EvaluateResponse response,
                           client->Call(&Client::Stub::Evaluate, request));
  PrintNotes(response.notes());
  if (!options.json) {
    std::cout << DescribeEvaluation(response.result(), response.samples())
              << DescribeDistances(response.result());
    return absl::OkStatus();
  }
  Json json = ResultToJson(response.result());
  json["samples"] = response.samples();
  json["notes"] = ToJson(response)["notes"];
  std::cout << JsonText(json);
  return absl::OkStatus();
}

}  // namespace solvent
