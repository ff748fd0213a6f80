// `solvent predict` and `solvent evaluate`.
#include <algorithm>
#include <iostream>

#include "absl/strings/match.h"
#include "cli/decision_output.h"
#include "cli/follow.h"
#include "cli/output.h"
#include "cli/requests.h"
#include "common/status_macros.h"

namespace solvent {
namespace {

// Connects, and fills in a PredictRequest or an EvaluateRequest.
template <typename Request>
absl::StatusOr<std::unique_ptr<Client>> Prepare(const CommonOptions& options,
                                                const DecisionFlags& flags, Request& request) {
  SOLVENT_ASSIGN_OR_RETURN(*request.mutable_model(), ModelFromFlags(options, flags));
  *request.mutable_samples() = SamplesFromFlags(flags);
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
  return all;
}

Path FolderOf(const Path& file) { return file.has_parent_path() ? file.parent_path() : "."; }

absl::Status Save(const v1::PredictResponse& all, const std::string& path) {
  AtomicFile file(FolderOf(path));
  // The file remembers a failure, and Commit returns it.
  const auto append = [&](std::string_view text) { file.Append(text).IgnoreError(); };
  (absl::EndsWithIgnoreCase(path, ".json") ? WriteDecisionsAsJson : WriteDecisionsAsCsv)(all,
                                                                                         append);
  return file.Commit(FolderOf(path) / Path(path).filename());
}

absl::Status CheckOut(const DecisionFlags& flags) {
  if (flags.out.empty()) return absl::OkStatus();
  if (!absl::EndsWithIgnoreCase(flags.out, ".csv") && !absl::EndsWithIgnoreCase(flags.out, ".json"))
    return BadInput("--out names a file that ends in .csv or .json");
  std::error_code missing;
  if (std::filesystem::equivalent(flags.out, flags.data, missing))
    return BadInput("--out would overwrite --data");
  return CheckOutFolder(FolderOf(flags.out));
}

}  // namespace

absl::Status PredictCommand(const CommonOptions& options, const DecisionFlags& flags) {
  if (options.json && flags.csv) return BadInput("give --json or --csv, not both");
  SOLVENT_RETURN_IF_ERROR(CheckOut(flags));
  v1::PredictRequest request;
  SOLVENT_ASSIGN_OR_RETURN(const std::unique_ptr<Client> client, Prepare(options, flags, request));
  SOLVENT_ASSIGN_OR_RETURN(const v1::PredictResponse all, Predict(*client, request));
  PrintNotes(all.notes());
  const auto undecided = std::ranges::count_if(
      all.decisions(), [](const v1::Decision& one) { return one.result().values().empty(); });
  if (undecided > 0) {
    std::cerr << "note: no decision for " << undecided << " of " << all.decisions_size()
              << " samples; their status says why\n";
  }

  if (!flags.out.empty()) SOLVENT_RETURN_IF_ERROR(Save(all, flags.out));
  const auto print = [](std::string_view text) { std::cout << text; };
  if (options.json) {
    WriteDecisionsAsJson(all, print);
  } else if (flags.csv) {
    WriteDecisionsAsCsv(all, print);
  } else if (flags.out.empty()) {
    DescribeDecisions(all, print);
  } else {
    std::cout << "wrote " << Printable(flags.out) << '\n';
  }
  return std::cout.flush() ? absl::OkStatus() : absl::DataLossError("cannot write the output");
}

absl::Status EvaluateCommand(const CommonOptions& options, const DecisionFlags& flags) {
  v1::EvaluateRequest request;
  SOLVENT_ASSIGN_OR_RETURN(const std::unique_ptr<Client> client, Prepare(options, flags, request));
  SOLVENT_ASSIGN_OR_RETURN(const v1::EvaluateResponse response,
                           client->Call(&Client::Stub::Evaluate, request));
  PrintNotes(response.notes());
  if (!options.json) {
    std::cout << response.samples() << " samples\n" << DescribeRegrets(response.result());
    return absl::OkStatus();
  }
  Json json = ResultToJson(response.result());
  json["samples"] = response.samples();
  json["notes"] = ToJson(response)["notes"];
  std::cout << JsonText(json);
  return absl::OkStatus();
}

}  // namespace solvent
