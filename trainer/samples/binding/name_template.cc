#include "trainer/samples/binding/name_template.h"

#include <cstdint>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "common/status_macros.h"
#include "re2/re2.h"
#include "trainer/files/quote.h"

namespace solvent {
namespace {

std::string_view WithoutZeroFraction(std::string_view label) {
  const size_t last = label.find_last_not_of('0');
  if (last == std::string_view::npos || last + 1 == label.size() || label[last] != '.')
    return label;
  std::int64_t ignored = 0;
  return absl::SimpleAtoi(label.substr(0, last), &ignored) ? label.substr(0, last) : label;
}

absl::StatusOr<NameTemplate::Field> ParseField(std::string_view text) {
  NameTemplate::Field field;
  std::string shift;
  std::string width;
  if (!RE2::FullMatch(text, R"(\s*([^:]*?[^:\s])\s*([+-]\d{1,4})?\s*(?::0?(\d)d?)?)", &field.name,
                      &shift, &width)) {
    return BadInput(Quote(absl::StrCat("{", text, "}")),
                    " is not a field; write one as {store}, {hour:02} or {hour+1}");
  }
  if (!shift.empty()) field.shift = std::stoi(shift);
  if (!width.empty()) field.width = std::stoi(width);
  return field;
}

}  // namespace

absl::StatusOr<NameTemplate> NameTemplate::Parse(std::string_view text) {
  text = absl::StripAsciiWhitespace(text);
  if (text.empty()) return BadInput("the template is empty");
  NameTemplate parsed;
  parsed.text_ = text;
  for (size_t open = 0; (open = text.find_first_of("{}")) != std::string_view::npos;) {
    const size_t close = text.find_first_of("{}", open + 1);
    if (text[open] != '{' || close == std::string_view::npos || text[close] != '}')
      return BadInput("the braces of ", Quote(parsed.text_), " do not pair up");
    parsed.literals_.emplace_back(text.substr(0, open));
    SOLVENT_ASSIGN_OR_RETURN(parsed.fields_.emplace_back(),
                             ParseField(text.substr(open + 1, close - open - 1)));
    text.remove_prefix(close + 1);
  }
  parsed.literals_.emplace_back(text);
  if (!absl::StrContains(parsed.text_, '*')) return parsed;
  return BadInput(Quote(parsed.text_), " has a '*'; in its place, name a column in braces");
}

NameTemplate NameTemplate::Literal(std::string name) {
  NameTemplate literal;
  literal.text_ = name;
  literal.literals_.push_back(std::move(name));
  return literal;
}

std::string NameTemplate::Expand(std::span<const std::string> labels) const {
  std::string name = literals_.front();
  for (size_t i = 0; i < fields_.size(); ++i) {
    const Field& field = fields_[i];
    // A label such as 007 keeps its zeros, unless the field says how to write its number.
    if (const std::optional<int> number = WholeNumberOf(labels[i]);
        number && (field.shift != 0 || field.width != 0)) {
      absl::StrAppendFormat(&name, "%0*d", field.width, std::int64_t{*number} + field.shift);
    } else {
      name += WithoutZeroFraction(labels[i]);
    }
    name += literals_[i + 1];
  }
  return name;
}

NameTemplate NameTemplate::Padded(int field, int width) const {
  NameTemplate padded = *this;
  padded.fields_[field].width = width;
  return padded;
}

std::string NameTemplate::Pattern() const { return absl::StrJoin(literals_, "*"); }

std::optional<int> WholeNumberOf(std::string_view label) {
  int number = 0;
  if (!absl::SimpleAtoi(WithoutZeroFraction(label), &number)) return std::nullopt;
  return number;
}

}  // namespace solvent
