#include "trainer/files/programs/oracle_file.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "common/milp.h"
#include "common/sha256.h"
#include "common/status_macros.h"
#include "common/validation.h"
#include "nlohmann/json.hpp"
#include "trainer/files/quote.h"

namespace solvent {
namespace {

using Json = nlohmann::json;

absl::Status CheckName(const std::string& name) {
  if (!name.empty() && std::ranges::none_of(name, absl::ascii_isspace)) return absl::OkStatus();
  return BadInput(Quote(name), " is no name; names are not empty, and have no spaces");
}

absl::Status CheckKeys(const Json& file) {
  for (const auto& [key, value] : file.items()) {
    const auto is_text = [](const Json& one) { return one.is_string(); };
    const auto is_number = [](const Json& one) { return one.is_number(); };
    if ((key == "oracle" && value.is_string()) || (key == "maximize" && value.is_boolean()) ||
        (key == "variables" && value.is_array() && std::ranges::all_of(value, is_text)) ||
        (key == "data" && value.is_object() && std::ranges::all_of(value, is_number)) ||
        (key == "seconds" && value.is_number()))
      continue;
    return BadInput(
        "the key ", Quote(key), " is unknown, or of another type; there are oracle (a name), ",
        "variables (a list of names), maximize (true or false), data (a number for each ",
        "name) and seconds");
  }
  if (file.contains("oracle") && file.contains("variables")) return absl::OkStatus();
  return BadInput("it needs the keys oracle and variables");
}

}  // namespace

absl::StatusOr<v1::Milp> ParseOracleFile(std::string_view text, ProgramLimits limits) {
  // A variable takes five bytes of the file or more, and a kilobyte of a job.
  SOLVENT_RETURN_IF_ERROR(limits.budget.Hold(text.size(), 200));
  Json file;
  try {
    file = Json::parse(text);
  } catch (const Json::exception& error) {
    return BadInput("it is not JSON: ", error.what());
  }
  if (!file.is_object()) return BadInput("it must hold one JSON object");
  SOLVENT_RETURN_IF_ERROR(CheckKeys(file));
  const double seconds = file.value("seconds", 0.01);
  SOLVENT_RETURN_IF_ERROR(CheckRange("seconds", seconds, 0, 1e6));

  v1::Milp milp;
  const bool maximize = file.value("maximize", false);
  milp.set_sense(maximize ? v1::SENSE_MAXIMIZE : v1::SENSE_MINIMIZE);
  std::string lines = maximize ? "maximize\n" : "minimize\n";
  for (const Json& variable : file["variables"]) {
    const auto name = variable.get<std::string>();
    SOLVENT_RETURN_IF_ERROR(CheckName(name));
    AddVariable(-kInfinity, kInfinity, /*integer=*/false, 0, milp);
    milp.add_variable_names(name);
    absl::StrAppend(&lines, name, "\n");
  }
  lines += '\n';
  // They come in the order of their names' bytes.
  for (const auto& [name, value] : file["data"].items()) {
    SOLVENT_RETURN_IF_ERROR(CheckName(name));
    AddConstraint(value.get<double>(), {}, value.get<double>(), milp);
    milp.add_row_names(name);
    absl::StrAppend(&lines, name, "\n");
  }
  v1::Oracle& oracle = *milp.mutable_oracle();
  oracle.set_name(file["oracle"].get<std::string>());
  oracle.set_signature(Sha256(lines));
  oracle.set_work(std::llround(1e6 * seconds));
  SOLVENT_RETURN_IF_ERROR(ValidateMilp(milp));
  return milp;
}

}  // namespace solvent
