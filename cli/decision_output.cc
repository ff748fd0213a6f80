#include "cli/decision_output.h"

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "cli/output.h"
#include "common/escape.h"
#include "common/milp.h"
#include "common/process.h"
#include "trainer/files/quote.h"
#include "trainer/report/result_text.h"

namespace solvent {
namespace {

using Strings = google::protobuf::RepeatedPtrField<std::string>;

std::string JsonString(std::string_view text) { return Json(text).dump(); }

// The names that apply to each decision in turn, escaped once for all that share them.
struct Names {
  // Returns whether they changed.
  bool MoveTo(const v1::Decision& decision) {
    Replace(decision.cost_names(), costs);
    Replace(decision.variable_names(), variables);
    return !decision.cost_names().empty() || !decision.variable_names().empty();
  }

  void Replace(const Strings& sent, std::vector<std::string>& names) const {
    if (!sent.empty()) names.clear();
    for (const std::string& name : sent) names.push_back(escape(name));
  }

  std::string (*escape)(std::string_view);
  std::vector<std::string> costs;
  std::vector<std::string> variables;
};

std::string StatusName(const v1::Decision& decision) {
  if (!decision.has_result()) return "REFUSED";
  return WithoutPrefix(v1::SolveStatus_Name(decision.result().status()), "SOLVE_STATUS_");
}

bool IsRecourse(const v1::Decision& decision, int variable) {
  return std::ranges::binary_search(decision.recourse_variables(), variable);
}

std::string JsonObject(std::span<const std::string> keys, Doubles values) {
  std::string text = "{";
  for (int i = 0; i < values.size(); ++i)
    absl::StrAppend(&text, i > 0 ? ", " : "", keys[i], ": ", Json(values[i] + 0.0).dump());
  return text + "}";
}

std::string CsvCells(const Strings& cells) {
  return absl::StrJoin(cells, ",",
                       [](std::string* row, std::string_view cell) { *row += CsvText(cell); });
}

// A variable, a cost, or both under one name. An index is -1 where there is none.
struct CsvRow {
  std::string_view name;
  int variable = -1;
  int cost = -1;
};

std::vector<CsvRow> CsvRows(const Names& names) {
  std::vector<CsvRow> rows;
  absl::flat_hash_map<std::string_view, int> variables;
  for (int j = 0; j < names.variables.size(); ++j) {
    rows.push_back({names.variables[j], j});
    variables[names.variables[j]] = j;
  }
  for (int k = 0; k < names.costs.size(); ++k) {
    const auto same = variables.find(names.costs[k]);
    (same == variables.end() ? rows.emplace_back(names.costs[k]) : rows[same->second]).cost = k;
  }
  return rows;
}

// Lists the values that are not zero. With recourse, the commitments come first.
std::string ListValues(const v1::Decision& decision, const std::vector<std::string>& names) {
  const Doubles values = View(decision.result().values());
  const bool has_stages = !decision.recourse_variables().empty() && !values.empty();
  std::string commitments;
  std::string recourse;
  for (int j = 0; j < values.size(); ++j) {
    if (values[j] == 0) continue;
    if (IsRecourse(decision, j)) {
      absl::StrAppendFormat(&recourse, "\n    %s = %.6g", names[j], values[j]);
    } else {
      absl::StrAppendFormat(&commitments, "\n  %s%s = %.12g", has_stages ? "  " : "", names[j],
                            values[j]);
    }
  }
  if (!has_stages) return commitments;
  return absl::StrCat("\n  commit to:", commitments.empty() ? " all zeros" : commitments,
                      "\n  expect, but decide once the truth is known:",
                      recourse.empty() ? " all zeros" : recourse);
}

std::string DescribeExplanation(const v1::Explanation& explanation) {
  constexpr int kMostShown = 10;
  const auto& binding = explanation.binding_constraints();
  std::string text = absl::StrCat(
      "\n  binding: ", binding.empty()
                           ? "no constraint"
                           : Printable(ListSome(std::vector(binding.begin(), binding.end()))));
  if (explanation.baseline().empty()) return text;
  const auto& differences = explanation.differences();
  if (differences.empty())
    return absl::StrCat(text, "\n  ", explanation.baseline(), " leads to the same decision");
  absl::StrAppend(&text, "\n  against ", explanation.baseline());
  if (explanation.has_expected_gain())
    absl::StrAppend(&text, ", an expected gain of ", Amount(explanation.expected_gain()));
  text += ":";
  for (int i = 0; i < std::min(differences.size(), kMostShown); ++i) {
    absl::StrAppendFormat(&text, "\n    %s is %.6g in place of %.6g",
                          Printable(differences[i].variable()), differences[i].value() + 0.0,
                          differences[i].baseline_value() + 0.0);
  }
  if (differences.size() > kMostShown)
    absl::StrAppend(&text, "\n    and ", differences.size() - kMostShown,
                    " more, which --json lists");
  return text;
}

std::string ListHandedOn(const v1::Decision& decision) {
  std::string text = decision.handed_on().empty() ? "" : "\n  expect to hand on:";
  for (const v1::HandedOn& one : decision.handed_on()) {
    absl::StrAppendFormat(&text, "\n    %s = %.6g", Printable(one.entry()), one.amount() + 0.0);
    if (one.has_unit_worth())
      absl::StrAppend(&text, ", where a further unit is worth ", Amount(one.unit_worth()));
  }
  return text;
}

std::string HandedOnAsJson(const v1::Decision& decision) {
  Json amounts = Json::object();
  Json worths = Json::object();
  for (const v1::HandedOn& one : decision.handed_on()) {
    amounts[one.entry()] = one.amount() + 0.0;
    if (one.has_unit_worth()) worths[one.entry()] = one.unit_worth() + 0.0;
  }
  return absl::StrCat(",\n      \"handed_on\": ", amounts.dump(),
                      ",\n      \"unit_worths\": ", worths.dump());
}

std::string IntervalAsJson(const v1::Decision& decision) {
  if (!decision.has_objective_interval()) return "null";
  const v1::Interval& interval = decision.objective_interval();
  return Json::array({interval.low() + 0.0, interval.high() + 0.0}).dump();
}

std::string IntervalAsCells(const v1::Decision& decision) {
  if (!decision.has_objective_interval()) return ",";
  const v1::Interval& interval = decision.objective_interval();
  return absl::StrCat(CsvNumber(interval.low()), ",", CsvNumber(interval.high()));
}

std::string ExplanationAsJson(const v1::Decision& decision) {
  if (!decision.has_explanation()) return "null";
  Json json = ToJson(decision.explanation());
  if (!decision.explanation().has_expected_gain()) json["expected_gain"] = nullptr;
  return json.dump();
}

}  // namespace

void WriteDecisionsAsJson(const v1::PredictResponse& all, TextSink write) {
  Names names{JsonString};
  write("{\n  \"decisions\": [");
  std::string_view separator = "\n";
  for (const v1::Decision& decision : all.decisions()) {
    names.MoveTo(decision);
    const v1::SolveResult& result = decision.result();
    Json ids = Json::object();
    for (int i = 0; i < decision.ids_size(); ++i) ids[all.id_columns(i)] = decision.ids(i);
    write(absl::StrCat(
        std::exchange(separator, ",\n"), "    {\n      \"ids\": ", ids.dump(),
        ",\n      \"status\": ", JsonString(StatusName(decision)), ",\n      \"objective\": ",
        result.values().empty() ? "null" : Json(result.objective()).dump(),
        ",\n      \"expected_objective\": ",
        decision.has_expected_objective() ? Json(decision.expected_objective() + 0.0).dump()
                                          : "null",
        ",\n      \"objective_interval\": ", IntervalAsJson(decision), ",\n      \"notes\": ",
        Json(std::vector<std::string>(decision.notes().begin(), decision.notes().end())).dump(),
        ",\n      \"unusual\": ", decision.unusual() ? "true" : "false",
        ",\n      \"costs\": ", JsonObject(names.costs, View(decision.costs())),
        ",\n      \"values\": ", JsonObject(names.variables, View(result.values())),
        ",\n      \"recourse\": [",
        absl::StrJoin(decision.recourse_variables(), ", ",
                      [&](std::string* list, int j) { *list += names.variables[j]; }),
        "],\n      \"explanation\": ", ExplanationAsJson(decision), ",\n      \"task_distance\": ",
        decision.has_task_distance() ? ToJson(decision.task_distance()).dump() : "null",
        HandedOnAsJson(decision), "\n    }"));
  }
  const std::vector<std::string> notes(all.notes().begin(), all.notes().end());
  write(absl::StrCat("\n  ],\n  \"notes\": ", Json(notes).dump(), "\n}\n"));
}

void WriteDecisionsAsCsv(const v1::PredictResponse& all, TextSink write) {
  const bool numbered = all.id_columns().empty();
  const bool has_stages = std::ranges::any_of(
      all.decisions(), [](const v1::Decision& one) { return !one.recourse_variables().empty(); });
  write(absl::StrCat(numbered ? "sample" : CsvCells(all.id_columns()),
                     ",status,objective,variable,value,cost,expected_objective,note,"
                     "objective_low,objective_high",
                     has_stages ? ",stage\n" : "\n"));
  Names names{CsvText};
  std::vector<CsvRow> rows;
  for (int i = 0; i < all.decisions_size(); ++i) {
    const v1::Decision& decision = all.decisions(i);
    if (names.MoveTo(decision)) rows = CsvRows(names);
    const v1::SolveResult& result = decision.result();
    const bool decided = !result.values().empty();
    const std::string start =
        absl::StrCat(numbered ? absl::StrCat(i + 1) : CsvCells(decision.ids()), ",",
                     StatusName(decision), ",", decided ? CsvNumber(result.objective()) : "", ",");
    const std::string end = absl::StrCat(
        ",", decision.has_expected_objective() ? CsvNumber(decision.expected_objective()) : "", ",",
        CsvText(absl::StrJoin(decision.notes(), "; ")), ",", IntervalAsCells(decision));
    std::string text;
    for (const auto& [name, variable, cost] : rows) {
      absl::StrAppend(&text, start, name, ",",
                      decided && variable >= 0 ? CsvNumber(result.values(variable)) : "", ",",
                      cost >= 0 && decision.has_result() ? CsvNumber(decision.costs(cost)) : "",
                      end);
      if (has_stages) text += ",";
      if (has_stages && variable >= 0 && decision.has_result())
        text += IsRecourse(decision, variable) ? "recourse" : "commitment";
      text += "\n";
    }
    for (const v1::HandedOn& one : decision.handed_on()) {
      absl::StrAppend(&text, start, CsvText(one.entry()), ",", CsvNumber(one.amount()), ",", end,
                      has_stages ? ",\n" : "\n");
    }
    write(text);
  }
}

void DescribeDecisions(const v1::PredictResponse& all, TextSink write) {
  Names names{Printable};
  for (int i = 0; i < all.decisions_size(); ++i) {
    const v1::Decision& decision = all.decisions(i);
    names.MoveTo(decision);
    const v1::SolveResult& result = decision.result();
    std::string text =
        absl::StrCat(decision.ids().empty() ? absl::StrCat("sample ", i + 1)
                                            : Printable(absl::StrJoin(decision.ids(), ", ")),
                     ": ", StatusName(decision));
    if (decision.has_expected_objective()) {
      absl::StrAppend(&text, ", expected objective ", Amount(decision.expected_objective(), 6));
    } else if (!result.values().empty()) {
      absl::StrAppend(&text, ", objective ", Amount(result.objective(), 6),
                      " under the model's own costs, which may not be forecasts");
    }
    if (decision.has_objective_interval()) {
      absl::StrAppend(&text, " (90% from ", Amount(decision.objective_interval().low()), " to ",
                      Amount(decision.objective_interval().high()), ")");
    }
    if (decision.has_task_distance())
      absl::StrAppend(&text, "; ", DescribeDistance(decision.task_distance()));
    for (const std::string& note : decision.notes())
      absl::StrAppend(&text, "\n  note: ", Printable(note));
    text += ListValues(decision, names.variables) + ListHandedOn(decision);
    if (decision.has_explanation()) text += DescribeExplanation(decision.explanation());
    write(text + "\n");
  }
}

}  // namespace solvent
