#include "cli/output.h"

#include <cstdint>

#include "absl/log/absl_check.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "absl/time/time.h"
#include "common/process.h"
#include "google/protobuf/json/json.h"

namespace solvent {
namespace {

Json RegretsToJson(const v1::Regrets& regrets) {
  const auto interval = [](bool present, const v1::Interval& range) {
    return present ? Json::array({range.low(), range.high()}) : Json();
  };
  return {{"base_regret", regrets.has_base_regret() ? Json(regrets.base_regret()) : Json()},
          {"generalization_regret",
           regrets.has_generalization_regret() ? Json(regrets.generalization_regret()) : Json()},
          {"base_regret_interval",
           interval(regrets.has_base_regret_interval(), regrets.base_regret_interval())},
          {"generalization_regret_interval", interval(regrets.has_generalization_regret_interval(),
                                                      regrets.generalization_regret_interval())}};
}

std::string RegretCell(bool present, double regret, bool inexact, const v1::Interval& interval) {
  if (!present) return "-";
  return inexact ? absl::StrFormat("%.3f%% to %.3f%%", 100 * interval.low(), 100 * interval.high())
                 : absl::StrFormat("%.3f%%", 100 * regret);
}

std::string RegretRow(std::string_view name, const v1::Regrets& r) {
  return absl::StrFormat(
      "  %-20s %18s %18s\n", name,
      RegretCell(r.has_base_regret(), r.base_regret(), r.has_base_regret_interval(),
                 r.base_regret_interval()),
      RegretCell(r.has_generalization_regret(), r.generalization_regret(),
                 r.has_generalization_regret_interval(), r.generalization_regret_interval()));
}

std::string Caveats(const v1::JobResult& result) {
  std::string text;
  const auto add = [&](std::int64_t count, std::string_view what) {
    if (count > 0) absl::StrAppend(&text, count, " ", what, "\n");
  };
  const v1::SolveCounts& solves = result.solves();
  add(result.zero_optima(), "test cases have an optimum of zero, and are left out of the regrets.");
  add(solves.unbounded_in_training(),
      "training solves were unbounded, and were boxed around the true solution.");
  add(solves.unbounded_in_evaluation(),
      "predictions gave unbounded decisions, and were scored in a box around the true solution.");
  add(solves.hit_node_limit(), "solves reached the node limit; their best point was used.");
  add(solves.hit_time_limit(),
      "solves reached the time limit, so another run may give other results.");
  return text;
}

std::string DescribeResult(const v1::Job& job) {
  const v1::JobResult& result = job.result();
  const std::string method = absl::AsciiStrToLower(
      WithoutPrefix(v1::Method_Name(job.spec().cost_prediction().method()), "METHOD_"));
  std::string text =
      absl::StrFormat("\n  %-20s %18s %18s\n", "test regret", "base task", "changing tasks");
  text += RegretRow(absl::StrCat("model (", method, ")"), result.regrets());
  text += RegretRow("least squares", result.baselines().least_squares());
  if (result.baselines().has_log_least_squares()) {
    text += RegretRow("log least squares", result.baselines().log_least_squares());
  }
  const v1::Timing& timing = result.timing();
  absl::StrAppendFormat(
      &text,
      "\n%s%d solves in %.1f s on the %s. Training took %.1f s: %.1f s in the network and "
      "%.1f s waiting for %.1f s of solving.\n%s\nweights_sha256 %s\n",
      Caveats(result), result.solves().solved(), timing.total_seconds(),
      result.device() == "cuda" ? "GPU" : "CPU", timing.training_seconds(),
      timing.network_seconds(), timing.waiting_seconds(), timing.solving_seconds(), timing.advice(),
      result.weights_sha256());
  return text;
}

std::string SubmitTime(const v1::Job& job) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", absl::FromUnixSeconds(job.submit_time().seconds()),
                          absl::UTCTimeZone());
}

std::string EpochsDone(const v1::Job& job) {
  return absl::StrCat(job.progress().last_epoch().epoch(), "/",
                      job.spec().cost_prediction().training().epochs());
}

}  // namespace

Json ToJson(const google::protobuf::Message& message) {
  std::string text;
  google::protobuf::json::PrintOptions options;
  options.always_print_fields_with_no_presence = true;
  options.preserve_proto_field_names = true;
  options.unquote_int64_if_possible = true;
  ABSL_CHECK_OK(google::protobuf::json::MessageToJsonString(message, &text, options));
  return Json::parse(text);
}

Json JobToJson(const v1::Job& job) {
  const v1::JobResult& result = job.result();
  Json json = RegretsToJson(result.regrets());
  const Json whole = ToJson(job);
  for (const char* key : {"spec", "progress", "notes", "files", "error"})
    json[key] = whole.value(key, Json());
  const Json whole_result = whole.value("result", Json::object());
  for (const char* key :
       {"weights_sha256", "device", "zero_optima", "solves", "timing", "baselines"}) {
    json[key] = whole_result.value(key, Json());
  }
  json["job_id"] = job.id();
  json["name"] = job.spec().name();
  json["state"] = StateName(job);
  json["submit_time"] = SubmitTime(job);
  if (job.has_result()) {
    const v1::Baselines& baselines = result.baselines();
    json["baselines"] = {{"least_squares", RegretsToJson(baselines.least_squares())},
                         {"log_least_squares", baselines.has_log_least_squares()
                                                   ? RegretsToJson(baselines.log_least_squares())
                                                   : Json()}};
  }
  return json;
}

std::string JsonText(const Json& json) { return json.dump(2) + "\n"; }

std::string WithoutPrefix(std::string_view enum_name, std::string_view prefix) {
  return std::string(absl::StripPrefix(enum_name, prefix));
}

std::string StateName(const v1::Job& job) {
  return WithoutPrefix(v1::JobState_Name(job.state()), "JOB_STATE_");
}

std::string DescribeJob(const v1::Job& job) {
  std::string text = absl::StrCat("job ", job.id());
  if (!job.spec().name().empty()) absl::StrAppend(&text, " (", Printable(job.spec().name()), ")");
  absl::StrAppend(&text, ": ", absl::AsciiStrToLower(StateName(job)), ", epoch ", EpochsDone(job),
                  job.progress().waiting_for_workers() ? ", waiting for workers\n" : "\n");
  if (job.has_error()) absl::StrAppend(&text, Printable(job.error().message()), "\n");
  return job.has_result() ? text + DescribeResult(job) : text;
}

std::string JobTable(std::span<const v1::Job> jobs) {
  if (jobs.empty()) return "no jobs\n";
  static constexpr std::string_view kRow = "%-13s %-10s %-21s %-12s %s\n";
  std::string text = absl::StrFormat(kRow, "JOB", "STATE", "SUBMITTED", "EPOCH", "NAME");
  for (const v1::Job& job : jobs) {
    absl::StrAppendFormat(&text, kRow, job.id(),
                          job.progress().waiting_for_workers() ? "NO WORKER" : StateName(job),
                          SubmitTime(job), EpochsDone(job), Printable(job.spec().name()));
  }
  return text;
}

}  // namespace solvent
