#include "trainer/evaluation/live/sample_checks.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "trainer/evaluation/live/ranges.h"
#include "trainer/evaluation/live/reliance.h"
#include "trainer/evaluation/live/units.h"
#include "trainer/samples/value_ranges.h"

namespace solvent {
namespace {

// Returns "2 of 5 samples", and then where the first of them is and what it has to say.
std::optional<std::pair<std::string, std::string>> CountAndExample(
    std::span<const SampleCheck> checks, const Dataset& data,
    std::vector<std::string> SampleCheck::* part) {
  const auto has_some = [&](int sample) { return !(checks[sample].*part).empty(); };
  const auto first = std::ranges::find_if(data.test, has_some);
  if (first == data.test.end()) return std::nullopt;
  return std::pair(absl::StrCat(std::ranges::count_if(data.test, has_some), " of ",
                                data.test.size(), " samples"),
                   absl::StrCat(data.Describe(*first), ": ", (checks[*first].*part).front()));
}

}  // namespace

std::vector<SampleCheck> CheckSamples(const v1::StoredModel& model, const Dataset& data,
                                      bool with_costs) {
  // A feed that is down can spoil every cell of a sample, and the first few say so.
  constexpr size_t kMostRemarks = 3;
  const v1::Provenance& provenance = model.provenance();
  std::vector<SampleCheck> checks(data.sample_count());
  const auto add = [&](Remark remark) {
    SampleCheck& check = checks[remark.sample];
    std::vector<std::string>& mild = remark.is_old ? check.notes : check.warnings;
    std::vector<std::string>& texts = remark.refuses ? check.faults : mild;
    if (texts.size() < kMostRemarks) texts.push_back(std::move(remark.text));
  };
  std::ranges::for_each(FindWrongUnits(provenance.feature_ranges(), CostRanges(data.schema, data),
                                       data, data.test, with_costs),
                        add);
  std::ranges::for_each(data.remarks, add);
  const RangeCheck ranges(provenance, data);
  for (const int sample : data.test) {
    if (std::optional<Remark> missing = CheckMissingCells(provenance, data, sample))
      add(*std::move(missing));
    SampleCheck& check = checks[sample];
    if (!check.faults.empty()) continue;
    if (std::optional<std::string> lag = ranges.FarLag(sample))
      check.warnings.push_back(*lag + ". If that value is a mistake, empty its cell");
    if (std::optional<Extrapolation> found = ranges.Check(sample))
      (found->far ? check.warnings : check.notes).push_back(std::move(found->description));
  }
  return checks;
}

void NoteChecks(std::span<const SampleCheck> checks, const Dataset& data, bool refuses,
                Diagnostics& notes) {
  if (const auto found = CountAndExample(checks, data, &SampleCheck::faults)) {
    notes.Warn(refuses ? "refused-samples" : "broken-samples",
               absl::StrCat(found->first,
                            refuses ? " are refused, unless `allow_extrapolation` is given"
                                    : " have input that looks broken",
                            "; the first is ", found->second));
  }
  if (const auto found = CountAndExample(checks, data, &SampleCheck::warnings))
    notes.Warn("unusual-samples",
               absl::StrCat(found->first, " are unusual, such as ", found->second));
  if (const auto found = CountAndExample(checks, data, &SampleCheck::notes)) {
    notes.Note("outside-training-range", absl::StrCat("a feature is outside its training range in ",
                                                      found->first, ", such as ", found->second));
  }
}

}  // namespace solvent
