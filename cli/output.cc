#include "cli/output.h"

#include <algorithm>
#include <vector>

#include "absl/log/absl_check.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "absl/time/time.h"
#include "cli/flag_wording.h"
#include "common/process.h"
#include "google/protobuf/json/json.h"
#include "trainer/report/period_text.h"
#include "trainer/report/terminal_text.h"

namespace solvent {
namespace {

// Every field has a key, which is null where the field is absent. An interval is a pair.
Json RegretsToJson(const v1::Regrets& regrets) {
  using Field = google::protobuf::FieldDescriptor;
  const google::protobuf::Reflection& reflection = *v1::Regrets::GetReflection();
  const Json whole = ToJson(regrets);
  Json json;
  for (int i = 0; i < v1::Regrets::descriptor()->field_count(); ++i) {
    const Field* field = v1::Regrets::descriptor()->field(i);
    const std::string key(field->name());
    json[key] = whole.value(key, Json());
    if (json[key].is_null()) continue;
    // Protobuf's JSON would write 2.0 as an integer, and an infinity as a string.
    if (field->cpp_type() == Field::CPPTYPE_DOUBLE)
      json[key] = reflection.GetDouble(regrets, field);
    if (field->message_type() != v1::Interval::descriptor()) continue;
    const auto& interval =
        google::protobuf::DownCastMessage<v1::Interval>(reflection.GetMessage(regrets, field));
    json[key] = Json::array({interval.low(), interval.high()});
  }
  return json;
}

std::string DescribeResult(const v1::JobResult& result) {
  std::string text = DescribeRegrets(result);
  if (!result.folds().empty()) absl::StrAppend(&text, "\n", InFlags(kWhichModelIsKept), "\n");
  const v1::Timing& timing = result.timing();
  absl::StrAppendFormat(
      &text,
      "\n%d solves in %.1f s on the %s. Training took %.1f s: %.1f s in the network and "
      "%.1f s waiting for %.1f s of solving.\n%s\nweights_sha256 %s\n",
      result.solves().solved(), timing.total_seconds(), result.device() == "cuda" ? "GPU" : "CPU",
      timing.training_seconds(), timing.network_seconds(), timing.waiting_seconds(),
      timing.solving_seconds(), timing.advice(), result.weights_sha256());
  return text;
}

std::string SubmitTime(const v1::Job& job) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", absl::FromUnixSeconds(job.submit_time().seconds()),
                          absl::UTCTimeZone());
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

Json ResultToJson(const v1::JobResult& result) {
  const auto regrets = [](bool present, const v1::Regrets& value) {
    return present ? RegretsToJson(value) : Json();
  };
  Json json = RegretsToJson(result.regrets());
  const Json whole = ToJson(result);
  for (int i = 0; i < v1::JobResult::descriptor()->field_count(); ++i) {
    const std::string key(v1::JobResult::descriptor()->field(i)->name());
    if (key != "regrets") json[key] = whole.value(key, Json());
  }
  for (int i = 0; i < result.candidates_size(); ++i) {
    json["candidates"][i]["regrets"] =
        regrets(result.candidates(i).has_regrets(), result.candidates(i).regrets());
  }
  for (int i = 0; i < result.folds_size(); ++i) {
    json["folds"][i].erase("result");
    json["folds"][i].update(ResultToJson(result.folds(i).result()));
  }
  const v1::Baselines& baselines = result.baselines();
  const google::protobuf::Reflection& reflection = *v1::Baselines::GetReflection();
  json["baselines"] = Json::object();
  for (int i = 0; i < v1::Baselines::descriptor()->field_count(); ++i) {
    const google::protobuf::FieldDescriptor* field = v1::Baselines::descriptor()->field(i);
    json["baselines"][std::string(field->name())] = regrets(
        reflection.HasField(baselines, field),
        google::protobuf::DownCastMessage<v1::Regrets>(reflection.GetMessage(baselines, field)));
  }
  for (const char* key : {"expected_objective", "realized_objective"}) {
    if (result.has_staleness() && !json["staleness"].contains(key))
      json["staleness"][key] = nullptr;
  }
  json["larger_tasks"] = regrets(result.has_larger_tasks(), result.larger_tasks());
  if (result.has_trained_on()) {
    const v1::TrainedOnScores& seen = result.trained_on();
    json["trained_on"] = RegretsToJson(seen.regrets());
    json["trained_on"]["samples"] = seen.samples();
    json["trained_on"]["forecast"] = regrets(seen.has_forecast(), seen.forecast());
  }
  return json;
}

Json JobToJson(const v1::Job& job) {
  Json json = ResultToJson(job.result());
  for (Json& value : json) {
    if (!job.has_result()) value = nullptr;
  }
  const Json whole = ToJson(job);
  for (const char* key : {"spec", "progress", "notes", "files", "error"})
    json[key] = whole.value(key, Json());
  for (Json& note : json["notes"]) note = InFlags(note.get<std::string>());
  if (job.has_error()) json["error"]["message"] = InFlags(job.error().message());
  json["job_id"] = job.id();
  json["name"] = job.spec().name();
  json["state"] = StateName(job);
  json["submit_time"] = SubmitTime(job);
  return json;
}

std::string JsonText(const Json& json) {
  // A path that the user gave need not be UTF-8.
  return json.dump(2, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace) + "\n";
}

std::string WithoutPrefix(std::string_view enum_name, std::string_view prefix) {
  return std::string(absl::StripPrefix(enum_name, prefix));
}

std::string StateName(const v1::Job& job) {
  return WithoutPrefix(v1::JobState_Name(job.state()), "JOB_STATE_");
}

std::string EpochsDone(const v1::Job& job) {
  const v1::JobSpec& spec = job.spec();
  if (!spec.cost_prediction().models().carry().empty()) return "";
  // Those of the other kinds are zero.
  return absl::StrCat(job.progress().last_epoch().epoch(), "/",
                      std::max({spec.cost_prediction().training().epochs(),
                                spec.value_prediction().training().epochs(),
                                spec.set_prediction().training().epochs()}));
}

std::string DescribeJob(const v1::Job& job) {
  std::string text = absl::StrCat("job ", job.id());
  if (!job.spec().name().empty()) absl::StrAppend(&text, " (", Printable(job.spec().name()), ")");
  if (job.result().has_retraining()) {
    const v1::JobResult& result = job.result();
    return absl::StrCat(text, ": succeeded\n", DescribeStaleness(result), "\n",
                        Printable(result.retraining().summary()), "\nweights_sha256 ",
                        result.weights_sha256(), "\n");
  }
  absl::StrAppend(&text, ": ", absl::AsciiStrToLower(StateName(job)),
                  EpochsDone(job).empty() ? "" : ", epoch " + EpochsDone(job),
                  job.progress().waiting_for_workers() ? ", waiting for workers\n" : "\n");
  if (job.has_error()) absl::StrAppend(&text, Printable(InFlags(job.error().message())), "\n");
  if (job.has_result() && job.spec().cost_prediction().table_options().no_test())
    absl::StrAppend(&text, "\n", kNothingWasTested, "\n");
  return job.has_result() ? text + DescribeResult(job.result()) : text;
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
