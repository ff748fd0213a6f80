// Public model files must give the programs that HiGHS reads from them.
#include <cstdlib>
#include <filesystem>

#include "Highs.h"
#include "common/files.h"
#include "common/milp.h"
#include "tests/support/matchers.h"
#include "trainer/files/programs/model_file.h"

namespace solvent {
namespace {

using ::testing::ElementsAreArray;

void ExpectSameProgram(const v1::Milp& milp, HighsLp lp) {
  lp.a_matrix_.ensureColwise();
  lp.a_matrix_.ensureRowwise();
  EXPECT_THAT(milp.variable_names(), ElementsAreArray(lp.col_names_));
  EXPECT_THAT(milp.variable_lower(), ElementsAreArray(lp.col_lower_));
  EXPECT_THAT(milp.variable_upper(), ElementsAreArray(lp.col_upper_));
  EXPECT_THAT(milp.objective(), ElementsAreArray(lp.col_cost_));
  EXPECT_EQ(milp.objective_constant(), lp.offset_);
  EXPECT_THAT(milp.row_lower(), ElementsAreArray(lp.row_lower_));
  EXPECT_THAT(milp.row_upper(), ElementsAreArray(lp.row_upper_));
  EXPECT_THAT(milp.matrix().columns(), ElementsAreArray(lp.a_matrix_.index_));
  EXPECT_THAT(milp.matrix().values(), ElementsAreArray(lp.a_matrix_.value_));
  std::vector<bool> integer(lp.num_col_);
  for (int j = 0; j < lp.integrality_.size(); ++j)
    integer[j] = lp.integrality_[j] == HighsVarType::kInteger;
  EXPECT_THAT(milp.integer(), ElementsAreArray(integer));
}

// HiGHS misses two ways of giving the sense, so the end-to-end tests check that by the optima.
TEST(HighsAgreementTest, PublicFilesGiveTheSamePrograms) {
  const char* data = std::getenv("SOLVENT_DATA_DIR");
  if (data == nullptr) GTEST_SKIP() << "SOLVENT_DATA_DIR is not set";
  int files = 0;
  for (const char* folder : {"public-models", "models", "miplib", "planning", "real"}) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(Path(data) / folder)) {
      const std::string path = entry.path();
      // HiGHS drops the columns that are named after sections.
      if (path.ends_with("silly-names.mps")) continue;
      // HiGHS cannot read a range in an LP file.
      if (path.find("generation/schedule") != std::string::npos || !NamesModelFile(path)) continue;
      SCOPED_TRACE(path);
      Highs highs;
      highs.setOptionValue("output_flag", false);
      highs.setOptionValue("small_matrix_value", 1e-12);
      ASSERT_NE(highs.readModel(path), HighsStatus::kError);
      const absl::StatusOr<v1::Milp> milp = ReadModelFile(path, *ReadFile(path));
      EXPECT_THAT(milp, IsOk());
      if (milp.ok()) ExpectSameProgram(*milp, highs.getLp());
      ++files;
    }
  }
  EXPECT_GT(files, 100);
}

}  // namespace
}  // namespace solvent
