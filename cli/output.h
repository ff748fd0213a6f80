// Jobs as people and programs read them.
#ifndef SOLVENT_CLI_OUTPUT_H_
#define SOLVENT_CLI_OUTPUT_H_

#include <span>
#include <string>
#include <string_view>

#include "nlohmann/json.hpp"
#include "solvent/v1/job.pb.h"

namespace solvent {

using Json = nlohmann::json;

// With the field names of the protos, and their zeros.
Json ToJson(const google::protobuf::Message& message);
// The keys of `solvent train --json`. Those of the result are null until there is one.
Json JobToJson(const v1::Job& job);
std::string JsonText(const Json& json);

// "OPTIMAL" from "SOLVE_STATUS_OPTIMAL".
std::string WithoutPrefix(std::string_view enum_name, std::string_view prefix);
std::string StateName(const v1::Job& job);
// "3/100".
std::string EpochsDone(const v1::Job& job);

std::string DescribeJob(const v1::Job& job);
std::string JobTable(std::span<const v1::Job> jobs);

// A result with the keys that `train` prints; and its tables and verdicts, for people.
Json ResultToJson(const v1::JobResult& result);
std::string DescribeRegrets(const v1::JobResult& result);

}  // namespace solvent

#endif  // SOLVENT_CLI_OUTPUT_H_
