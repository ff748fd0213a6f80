#include <iostream>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "cli/client.h"
#include "cli/follow.h"
#include "cli/output.h"
#include "cli/requests.h"
#include "common/status_macros.h"

namespace solvent {
namespace {

std::string StatusName(const v1::SolveResult& result) {
  return WithoutPrefix(v1::SolveStatus_Name(result.status()), "SOLVE_STATUS_");
}

std::string LimitName(const v1::SolveResult& result) {
  return absl::AsciiStrToLower(WithoutPrefix(v1::Limit_Name(result.limit()), "LIMIT_"));
}

bool HasBound(const v1::SolveResult& result) {
  return result.status() == v1::SOLVE_STATUS_OPTIMAL || result.status() == v1::SOLVE_STATUS_LIMIT;
}

Json AnswerToJson(const v1::SolveResponse& response) {
  const v1::SolveResult& result = response.result();
  Json values = Json::object();
  for (int j = 0; j < result.values_size(); ++j)
    values[response.variable_names(j)] = result.values(j);
  const std::string tier =
      absl::AsciiStrToLower(WithoutPrefix(v1::Tier_Name(result.tier()), "TIER_"));
  return {{"status", StatusName(result)},
          {"objective", result.values().empty() ? Json() : Json(result.objective())},
          {"bound", HasBound(result) ? Json(result.bound()) : Json()},
          {"limit", result.status() == v1::SOLVE_STATUS_LIMIT ? Json(LimitName(result)) : Json()},
          {"engine", result.tier() == v1::TIER_UNSPECIFIED ? Json() : Json(tier)},
          {"nodes", result.nodes()},
          {"values", values}};
}

std::string DescribeAnswer(const v1::SolveResponse& response) {
  const v1::SolveResult& result = response.result();
  std::string text = StatusName(result);
  if (result.status() == v1::SOLVE_STATUS_LIMIT)
    absl::StrAppend(&text, " (", LimitName(result), ")");
  if (!result.values().empty())
    absl::StrAppendFormat(&text, "\nobjective %.12g", result.objective());
  if (HasBound(result) && (result.values().empty() || result.bound() != result.objective())) {
    absl::StrAppendFormat(&text, "\nbound %.12g", result.bound());
  }
  for (int j = 0; j < result.values_size(); ++j) {
    if (result.values(j) == 0) continue;
    absl::StrAppendFormat(&text, "\n  %s = %.12g", Printable(response.variable_names(j)),
                          result.values(j));
  }
  return text + "\n";
}

}  // namespace

absl::Status SolveCommand(const CommonOptions& options, const std::string& file,
                          const SolveFlags& flags) {
  SOLVENT_ASSIGN_OR_RETURN(v1::SolveRequest request, SolveRequestFromFlags(file, flags));
  SOLVENT_ASSIGN_OR_RETURN(const std::unique_ptr<Client> client,
                           Client::Connect(options, /*run_jobs=*/false));
  if (request.has_file()) SOLVENT_RETURN_IF_ERROR(client->Upload(*request.mutable_file()));
  SOLVENT_ASSIGN_OR_RETURN(const v1::SolveResponse response,
                           client->Call(&Client::Stub::Solve, request));
  PrintNotes(response.notes());
  std::cout << (options.json ? JsonText(AnswerToJson(response)) : DescribeAnswer(response));
  return absl::OkStatus();
}

}  // namespace solvent
