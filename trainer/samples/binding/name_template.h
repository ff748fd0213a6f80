#ifndef SOLVENT_TRAINER_SAMPLES_BINDING_NAME_TEMPLATE_H_
#define SOLVENT_TRAINER_SAMPLES_BINDING_NAME_TEMPLATE_H_

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace solvent {

// The fields that a row's time fills in, unless the table has a column of that name.
inline constexpr std::string_view kHourField = "hour";
inline constexpr std::string_view kSlotField = "slot";

// The name of a cost or entry with fields in braces, as in rhs:demand_{store}_{hour+1:02}.
class NameTemplate {
 public:
  struct Field {
    std::string name;
    // A label that is a whole number has `shift` added, and is then padded with zeros to `width`.
    int shift = 0;
    int width = 0;
  };

  static absl::StatusOr<NameTemplate> Parse(std::string_view text);
  // Returns the template of one name, whatever characters that has.
  static NameTemplate Literal(std::string name);

  const std::string& text() const { return text_; }
  const std::vector<Field>& fields() const { return fields_; }
  // Takes a label for each field.
  std::string Expand(std::span<const std::string> labels) const;
  // Returns the template with one field's numbers padded to another width. Its text stays.
  NameTemplate Padded(int field, int width) const;
  // Returns the name with a '*' for each field.
  std::string Pattern() const;

 private:
  std::string text_;
  std::vector<Field> fields_;
  // The text before each field, and then that after the last.
  std::vector<std::string> literals_;
};

// Reads a label such as 7, 07 or 7.0, which is how pandas writes 7 in a column with gaps.
std::optional<int> WholeNumberOf(std::string_view label);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_BINDING_NAME_TEMPLATE_H_
