#include "trainer/evaluation/verdicts.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace solvent {
namespace {

int ExponentOf(double value) { return static_cast<int>(std::floor(std::log10(value))); }

// Writes a positive number to the nearest multiple of 10^place, and with at least one digit.
std::string Rounded(double value, int place) {
  place = std::min(place, ExponentOf(value));
  const double unit = std::pow(10, place);
  // Twelve digits hide the rounding of the product, and spell out numbers below a trillion.
  return absl::StrFormat("%.12g", unit * std::round(value / unit));
}

// The noise gets one digit, or two where the first is a 1, and a gain beyond it gets two or three.
// Two numbers that would look equal get more, so that the words fit them.
std::array<std::string, 2> RoundedPair(double gain, double noise) {
  int place = ExponentOf(noise / 2);
  if (ExponentOf(gain) - place > 2)
    return {Rounded(gain, ExponentOf(gain) - 2), Rounded(noise, place)};
  if (gain > noise) place = std::min(place, ExponentOf(gain) - 1);
  const int finest = place - 3;
  while (place > finest && Rounded(gain, place) == Rounded(noise, place)) --place;
  return {Rounded(gain, place), Rounded(noise, place)};
}

std::string IsBetterThan(std::string_view winner, std::string_view loser) {
  return absl::StrCat(winner, winner.ends_with("trees") ? " are" : " is", " better than ", loser);
}

std::string GainClause(const v1::Comparison& comparison) {
  const double gain = comparison.absolute_gain();
  const v1::Interval& interval = comparison.absolute_gain_interval();
  // What counts is the side of the interval that faces zero.
  const double noise = gain > 0 ? gain - interval.low() : interval.high() - gain;
  if (gain == 0) {
    return absl::StrCat(comparison.challenger(), " and ", comparison.reference(),
                        " do equally well",
                        noise > 0 && std::isfinite(noise)
                            ? " on average, give or take " + Rounded(noise, ExponentOf(noise / 2))
                            : "");
  }
  const double size = std::abs(gain);
  const auto better_by = [&](std::string_view amount, const auto&... rest) {
    return absl::StrCat(
        gain > 0 ? IsBetterThan(comparison.challenger(), comparison.reference())
                 : IsBetterThan(comparison.reference(), comparison.challenger()),
        " by ", amount,
        comparison.measure().empty() ? " per decision" : " in " + comparison.measure(), rest...);
  };
  const std::string alone = Rounded(size, ExponentOf(size) - 2);
  if (!comparison.has_absolute_gain_interval() || !std::isfinite(noise))
    return better_by(alone, ", but there are too few samples to tell that from noise");
  if (noise <= 1e-9 * size) return better_by(alone, ", with no noise in that");
  const auto [amount, margin] = RoundedPair(size, noise);
  return better_by(amount, ", which is ", size > noise ? "beyond" : "within", " the noise (±",
                   margin, ")");
}

struct Wording {
  std::string_view subject;
  std::string_view with;
  std::string_view without;
};

// In the order of Refinement.
constexpr auto kWordings = std::to_array<Wording>({
    {"Decision-focused training", "the best decision-focused candidate",
     "the best solver-free candidate"},
    {"Allowing for uncertainty", "the plan that allows for it", "the point forecast"},
    {"Tuning the scenarios for decisions", "the tuned plan", "the untuned plan"},
});

std::string Capitalized(std::string text) {
  text.front() = absl::ascii_toupper(text.front());
  return text;
}

}  // namespace

std::string VerdictOf(const v1::Comparison& comparison) {
  const std::int64_t own = comparison.challenger_failures();
  const std::int64_t other = comparison.reference_failures();
  if (own + other == 0) return Capitalized(GainClause(comparison)) + ".";
  const std::string& fewer = own <= other ? comparison.challenger() : comparison.reference();
  const std::string& more = own <= other ? comparison.reference() : comparison.challenger();
  std::string text =
      own == other
          ? absl::StrCat(fewer, " and ", more, " each failed on ", own, " of the decisions.")
          : absl::StrCat(IsBetterThan(fewer, more), ", since ", std::min(own, other),
                         " of its decisions failed, against ", std::max(own, other), ".");
  if (comparison.has_absolute_gain_interval() || comparison.absolute_gain() != 0)
    absl::StrAppend(&text, " Where both decide, ", GainClause(comparison), ".");
  return Capitalized(std::move(text));
}

v1::Comparison JudgeRefinement(Refinement refinement, TestScores with, TestScores without,
                               const TestDesign& design) {
  const Wording& wording = kWordings[static_cast<size_t>(refinement)];
  with.name = wording.with;
  without.name = wording.without;
  constexpr auto kAnswers = std::to_array({"did not help", "made no clear difference", "helped"});
  v1::Comparison comparison = Compare(with, without, design);
  comparison.set_verdict(absl::StrCat(wording.subject, " ", kAnswers[Advantage(comparison) + 1],
                                      ". ", comparison.verdict()));
  return comparison;
}

}  // namespace solvent
