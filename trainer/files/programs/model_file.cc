#include "trainer/files/programs/model_file.h"

#include <algorithm>
#include <exception>
#include <fstream>
#include <utility>
#include <vector>

#include "Highs.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "common/milp.h"
#include "common/status_macros.h"
#include "common/validation.h"
#include "trainer/files/programs/model_text.h"
#include "trainer/files/utf8_text.h"

namespace solvent {
namespace {

// HiGHS warns and goes on where it drops part of a file, which would change the model unseen.
bool IsHarmless(std::string_view warning) {
  return absl::StrContains(warning, "inconsistent bounds") ||
         absl::StrContains(warning, "values summed") ||
         absl::StrContains(warning, "summing them") || absl::StrContains(warning, "fixed format") ||
         absl::StrContains(warning, "names with spaces");
}

struct Reading {
  // Empty on success.
  std::string complaint;
  HighsModel model;
};

absl::StatusOr<Reading> ReadWithHighs(const Path& path, std::string_view text) {
  if (!(std::ofstream(path, std::ios::binary) << text << std::flush)) {
    return absl::ResourceExhaustedError("the trainer cannot write a scratch file");
  }
  Reading reading;
  Highs highs;
  highs.setOptionValue("log_to_console", false);
  highs.setOptionValue("small_matrix_value", 1e-12);
  highs.setCallback([&](int, const std::string& message, const HighsCallbackOutput* output,
                        HighsCallbackInput*, void*) {
    const auto type = static_cast<HighsLogType>(output->log_type);
    const bool counts =
        type == HighsLogType::kError || (type == HighsLogType::kWarning && !IsHarmless(message));
    if (!counts || !reading.complaint.empty()) return;
    const std::string plain = absl::StrReplaceAll(
        message,
        {{"ERROR:", ""}, {"WARNING:", ""}, {path.string(), "the file"}, {": ignored", ""}});
    reading.complaint =
        absl::StrJoin(absl::StrSplit(plain, absl::ByAnyChar(" \n"), absl::SkipEmpty()), " ");
  });
  highs.startCallback(kCallbackLogging);
  try {
    if (highs.readModel(path) == HighsStatus::kError && reading.complaint.empty()) {
      reading.complaint = "it cannot be parsed";
    }
  } catch (const std::exception& error) {
    reading.complaint = absl::StrCat("it cannot be parsed (", error.what(), ")");
  }
  if (reading.complaint.empty()) reading.model = highs.getModel();
  return reading;
}

absl::StatusOr<v1::Milp> Convert(HighsModel& model) {
  if (model.isQp()) return BadInput("the objective is quadratic; Solvent solves linear programs");
  HighsLp& lp = model.lp_;
  v1::Milp milp;
  milp.set_sense(lp.sense_ == ObjSense::kMaximize ? v1::SENSE_MAXIMIZE : v1::SENSE_MINIMIZE);
  milp.set_objective_constant(lp.offset_);
  milp.mutable_variable_names()->Assign(lp.col_names_.begin(), lp.col_names_.end());
  milp.mutable_row_names()->Assign(lp.row_names_.begin(), lp.row_names_.end());
  for (int j = 0; j < lp.num_col_; ++j) {
    const HighsVarType type =
        lp.integrality_.empty() ? HighsVarType::kContinuous : lp.integrality_[j];
    if (type != HighsVarType::kContinuous && type != HighsVarType::kInteger) {
      return BadInput("variable '", VariableName(milp, j), "' is semi-continuous, which Solvent ",
                      "does not support; model it with a binary variable");
    }
    AddVariable(lp.col_lower_[j], lp.col_upper_[j], type == HighsVarType::kInteger, lp.col_cost_[j],
                milp);
  }
  // From columns to rows leaves each row's columns rising.
  lp.a_matrix_.ensureColwise();
  lp.a_matrix_.ensureRowwise();
  std::vector<Term> terms;
  for (int row = 0; row < lp.num_row_; ++row) {
    terms.clear();
    for (int entry = lp.a_matrix_.start_[row]; entry < lp.a_matrix_.start_[row + 1]; ++entry) {
      terms.push_back({lp.a_matrix_.index_[entry], lp.a_matrix_.value_[entry]});
    }
    AddConstraint(lp.row_lower_[row], terms, lp.row_upper_[row], milp);
  }
  SOLVENT_RETURN_IF_ERROR(ValidateMilp(milp));
  return milp;
}

absl::StatusOr<v1::Milp> Read(const std::string& file_name, std::string_view bytes,
                              const Path& scratch) {
  const bool is_lp = absl::EndsWithIgnoreCase(file_name, ".lp");
  if (!is_lp && !absl::EndsWithIgnoreCase(file_name, ".mps")) {
    return BadInput("a model file's name must end in .lp or .mps");
  }
  SOLVENT_ASSIGN_OR_RETURN(const std::string text, Utf8Lines(bytes));
  SOLVENT_RETURN_IF_ERROR(is_lp ? CheckLpText(text) : CheckMpsText(text));

  SOLVENT_ASSIGN_OR_RETURN(const TemporaryDirectory directory, TemporaryDirectory::Create(scratch));
  const Path path = directory.path() / (is_lp ? "model.lp" : "model.mps");
  SOLVENT_ASSIGN_OR_RETURN(Reading reading, ReadWithHighs(path, text));
  if (is_lp && absl::StrContains(reading.complaint, "Parser error")) {
    return LocateLpError(text, [&](std::string_view part) {
      const absl::StatusOr<Reading> attempt = ReadWithHighs(path, part);
      return attempt.ok() && !absl::StrContains(attempt->complaint, "Parser error");
    });
  }
  if (!reading.complaint.empty()) return BadInput(reading.complaint);
  if (!is_lp && MpsSaysMaximize(text)) reading.model.lp_.sense_ = ObjSense::kMaximize;
  return Convert(reading.model);
}

}  // namespace

absl::StatusOr<v1::Milp> ReadModelFile(const std::string& file_name, std::string_view bytes,
                                       const Path& scratch) {
  return Within(file_name, Read(file_name, bytes, scratch));
}

}  // namespace solvent
