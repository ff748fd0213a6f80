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

// Converts a message with the field names of the protos. It keeps the fields that are zero.
Json ToJson(const google::protobuf::Message& message);
// Returns what `solvent train --json` prints. The keys of the result are null until there is one.
Json JobToJson(const v1::Job& job);
std::string JsonText(const Json& json);

// Makes "OPTIMAL" from "SOLVE_STATUS_OPTIMAL".
std::string WithoutPrefix(std::string_view enum_name, std::string_view prefix);
std::string StateName(const v1::Job& job);
// Returns the epochs done and planned, as in "3/100".
// It is empty for a job that trains no network.
std::string EpochsDone(const v1::Job& job);

std::string DescribeJob(const v1::Job& job);
std::string JobTable(std::span<const v1::Job> jobs);

// Returns an object with a key for each field of the result, which is null where the field is
// absent. The fields of the result's `regrets` are keys of that object too.
Json ResultToJson(const v1::JobResult& result);

}  // namespace solvent

#endif  // SOLVENT_CLI_OUTPUT_H_
