#include <fstream>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "tests/support/matchers.h"
#include "trainer/tasks/names.h"
#include "trainer/tasks/spelling.h"

namespace solvent {
namespace {

using ::testing::ElementsAre;

std::string FoundAmong(const std::vector<std::string>& names, const std::string& sought) {
  const absl::StatusOr<std::optional<int>> found = NameIndex(names).Find(sought);
  if (!found.ok()) return "ambiguous";
  return found->has_value() ? names[**found] : "none";
}

TEST(DatedNamesTest, ADateIsFoundInAnySpelling) {
  std::ifstream cases("fixtures/dated_names.txt");
  ASSERT_TRUE(cases.is_open());
  for (std::string line; std::getline(cases, line);) {
    if (line.starts_with('#')) continue;
    const std::vector<std::string> cells = absl::StrSplit(line, " | ");
    EXPECT_EQ(FoundAmong({cells.begin() + 1, cells.end()}, cells[0]), cells[1]) << line;
  }
}

TEST(DatedNamesTest, APatternMayHoldADate) {
  const NameIndex names(
      {"x(2026-03-0105:00:00,a)#0", "x(2026-03-0106:00:00,a)#1", "x(2026-03-0105:00:00,b)#2"});
  EXPECT_THAT(*names.FindAll("x[2026-03-01 05:00,*]"), ElementsAre(0, 2));
}

TEST(DatedNamesTest, OtherVariablesTakeTheUsersSpellingOfADate) {
  Pricing pricing;
  pricing.variables = {{"store(2026-03-0105:00:00,cell)#0"}, {"store(2026_03_01_05_00_00_cell)"}};
  for (const Pricing::Variable& variable : std::vector(pricing.variables)) {
    pricing.variables = {variable};
    SpellTheRest(std::vector<std::string>{"buy[2026-03-01 05:00,grid]"}, pricing);
    EXPECT_EQ(pricing.variables[0].spelling, "store[2026-03-01 05:00,cell]");
  }
}

}  // namespace
}  // namespace solvent
