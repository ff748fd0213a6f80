#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"
#include "common/cost_map.h"
#include "common/sha256.h"
#include "common/validation.h"
#include "tests/support/cost_jobs.h"
#include "trainer/kinds/cost/load_problem.h"
#include "trainer/kinds/cost/new_samples.h"
#include "trainer/models/stored_model.h"

namespace solvent {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::Ge;
using ::testing::HasSubstr;
using ::testing::IsSupersetOf;
using ::testing::Le;
using ::testing::Pair;

constexpr const char* kPack =
    "Maximize\n a + b + 3 c\nSubject To\n room: a + 2 b + c <= 2\nBinary\n a b c\nEnd\n";
constexpr const char* kOther =
    "Maximize\n 4 d + A\nSubject To\n room: d + A <= 1\nBinary\n d A\nEnd\n";
constexpr const char* kWide = "x,a,b\n1,2,3\n4,5,6\n7,8,9\n";
constexpr const char* kLong = "sample,variable,x,cost\n1,a,1,2\n1,b,3,4\n2,a,5,6\n2,b,7,8\n";

std::string File(std::string_view field, std::string_view name, std::string_view text) {
  return absl::StrCat(field, " { name: '", name, "' text: '", absl::CEscape(text), "' } ");
}
std::string Table(std::string_view text) { return File("table", "t.csv", text); }
std::string Pack() { return File("files", "in/pack.lp", kPack); }
std::string Both() { return Pack() + File("files", "in/other.lp", kOther); }
std::string Map(std::string_view rows) {
  return File("cost_map", "map.csv", absl::StrCat("variable,cost,multiplier\n", rows));
}
std::string Export(const std::string& name) {
  return File("files", name, *ReadFile("fixtures/exports/" + name));
}

std::string Job(std::string_view models, std::string_view table, std::string_view more = "") {
  return absl::StrCat("models {", models, "} ", Table(table), more);
}

absl::StatusOr<ProblemData> Read(const std::string& job, const ResourceLimits& limits = {}) {
  auto spec = Parse<v1::JobSpec>("cost_prediction {" + job + "}");
  return LoadProblem(spec, nullptr, Uploads({}, limits), limits);
}

v1::StoredModel ModelOf(const std::string& job) {
  const CostJob loaded = *Load(job + " recipe: RECIPE_LINEAR");
  const v1::StoredModel model = InitialModel(loaded);
  return *ParseStoredModel(model.SerializeAsString());
}

absl::StatusOr<ProblemData> New(const v1::StoredModel& model, const std::string& samples,
                                bool with_costs = false) {
  return LoadNewSamples(model, Parse<v1::NewSamples>(samples),
                        with_costs ? SampleUse::kScoring : SampleUse::kDeciding, Uploads({}, {}),
                        {});
}

// A sample's objective, by the names of the variables.
std::map<std::string, double> Objective(const ProblemData& problem, int sample) {
  const TaskPtr& named = problem.tasks->OriginOf(sample).task;
  const TaskPtr& task =
      problem.tasks->own_tasks().empty() ? named : problem.tasks->own_tasks()[sample];
  EXPECT_THAT(ValidateTask(task->task()), IsOk());
  const std::vector<double> objective = ObjectiveFor(task->task(), problem.data.Costs(sample));
  std::map<std::string, double> by_name;
  for (int j = 0; j < objective.size(); ++j) by_name[VariableName(named->milp(), j)] = objective[j];
  return by_name;
}

TEST(LoadingTest, TheUsersNamesFindWhatEachToolExported) {
  const std::string table =
      "f,x[plant1,1],\"x[plant1,-1]\",\"X[New York,1]\",\"x[Köln,1]\",rhs:demand[-1],rhs:room[New "
      "York]\n"
      "0,2,3,4,6,11,1\n1,2,3,4,6,12,0\n";
  for (const char* name :
       {"pyomo.lp", "pyomo.mps", "pulp-nested.lp", "pulp-tuples.lp", "pulp-brackets.lp"}) {
    const absl::StatusOr<ProblemData> problem = Read(Job(Export(name), table));
    ASSERT_THAT(problem, IsOk()) << name;
    const std::map<std::string, double> objective = Objective(*problem, 0);
    EXPECT_EQ(objective.size(), 9) << name;
    EXPECT_THAT(objective, IsSupersetOf({Pair("x[plant1,1]", 2), Pair("x[plant1,-1]", 3),
                                         Pair("X[New York,1]", 4), Pair("x[Köln,1]", 6),
                                         Pair("open[New York]", 5), Pair("open[Köln]", 5)}))
        << name;
    const v1::Milp& named = problem->tasks->base()->milp();
    const v1::Milp& own = problem->tasks->own_tasks()[0]->milp();
    const auto row =
        static_cast<int>(std::ranges::find(own.row_lower(), 11) - own.row_lower().begin());
    ASSERT_LT(row, RowCount(own)) << name;
    EXPECT_EQ(own.row_upper(row), 11) << name;
    std::vector<std::string> in_row;
    ForEachEntry(own.matrix(), row,
                 [&](int j, double) { in_row.push_back(VariableName(named, j)); });
    EXPECT_THAT(in_row, Contains("x[plant1,-1]")) << name;
    EXPECT_THAT(own.row_upper(), Contains(1)) << name;
    EXPECT_EQ(problem->tasks->own_tasks()[1], problem->tasks->base()) << name;
  }
  EXPECT_EQ(Read(Job(Export("pyomo.mps"), table))->tasks->base()->milp().objective_constant(), 7);
  EXPECT_THAT(Read(Job(Export("pyomo-unnamed.lp"), table)), IsRefused("symbolic_solver_labels"));
  EXPECT_THAT(Read(Job(Export("pyomo.lp"), "f,x.plant1.1\n1,2\n")), IsRefused("could be"));
}

TEST(LoadingTest, ARangeOfPyomoIsOneRowWithTwoSides) {
  const ProblemData problem = *Read(
      Job(Export("pyomo.lp"),
          "f,open[plant1],lower:staff,upper:staff,coef:staff:open[Köln]\n1,1,2,4,9\n1,1,,,\n"));
  const v1::Milp& own = problem.tasks->own_tasks()[0]->milp();
  EXPECT_EQ(own.row_lower(5), 2);
  EXPECT_EQ(own.row_upper(6), 4);
  EXPECT_THAT(own.matrix().values(), Contains(9).Times(2));
  EXPECT_THAT(Read(Job(Export("pyomo.lp"), "f,open[plant1],rhs:staff\n1,1,2\n1,1,2\n")),
              IsRefused("two sides"));
}

TEST(LoadingTest, ColumnsSetEntriesAndEqualTasksAreShared) {
  const ProblemData problem = *Read(Job(
      Pack(),
      "x,a,rhs:room,upper:b,coef:room:a,objective:c\n1,1,3,inf,0,8\n2,1,2,,1,\n3,1,3,inf,0,8\n"));
  EXPECT_THAT(problem.data.feature_names, ElementsAre("x"));
  const v1::Milp& own = problem.tasks->own_tasks()[0]->milp();
  EXPECT_THAT(own.row_upper(), ElementsAre(3));
  EXPECT_THAT(own.variable_upper(), ElementsAre(1, kInfinity, 1));
  EXPECT_THAT(own.matrix().values(), ElementsAre(2, 1));
  EXPECT_THAT(Objective(problem, 0), ElementsAre(Pair("a", 1), Pair("b", 1), Pair("c", 8)));
  EXPECT_THAT(problem.tasks->own_tasks(),
              ElementsAre(problem.tasks->own_tasks()[2], problem.tasks->base(),
                          problem.tasks->own_tasks()[0]));
}

TEST(LoadingTest, ALongTableSetsAnEntryForEachVariable) {
  const ProblemData problem = *Read(Job(
      Pack(), "sample,variable,x,cost,coef:room:*\n1,b,1,1,5\n1,a,1,1,6\n2,a,1,1,7\n2,b,1,1,\n"));
  EXPECT_THAT(problem.tasks->own_tasks()[0]->milp().matrix().values(), ElementsAre(6, 5, 1));
  EXPECT_THAT(problem.tasks->own_tasks()[1]->milp().matrix().values(), ElementsAre(7, 2, 1));
}

TEST(LoadingTest, AColumnNamesEachSamplesModel) {
  const ProblemData problem =
      *Read(Job(Both(), "model,x,a,b\nin/pack.lp,1,2,3\nother.lp,4,5,\npack,7,8,9\n"));
  EXPECT_EQ(problem.tasks->OriginOf(1).name, "in/other.lp");
  EXPECT_EQ(problem.tasks->OriginOf(2).name, "in/pack.lp");
  EXPECT_THAT(Objective(problem, 1), ElementsAre(Pair("a", 5), Pair("d", 4)));
  EXPECT_FALSE(problem.data.Has(1, 1));
  EXPECT_TRUE(problem.data.Has(2, 1));
}

TEST(LoadingTest, ACostMapPutsOnePriceBehindManyVariables) {
  const ProblemData problem = *Read(
      Job(Pack() + Map("b,Oil,2\na,oil,1\nb,gas,10\nb,oil,1\n"), "x,OIL,gas\n1,2,3\n4,5,6\n"));
  EXPECT_THAT(problem.data.cost_names, ElementsAre("gas", "Oil"));
  EXPECT_THAT(Objective(problem, 0), ElementsAre(Pair("a", 2), Pair("b", 36), Pair("c", 3)));
  EXPECT_THAT(problem.notes.AsNotes(), Contains(HasSubstr("keep the model's coefficient: c")));
}

TEST(LoadingTest, DecisionsStandInForCosts) {
  const ProblemData problem =
      *Read(Job(Pack(), "x,a,b,c\n1,1,0,1\n2,1,1,1\n", "table_options { holds_decisions: true }"));
  EXPECT_TRUE(problem.data.holds_decisions);
  EXPECT_THAT(problem.notes.AsNotes(),
              Contains(HasSubstr(
                  "1 of 2 decisions break their task's constraints, first that of t.csv line 3")));
  EXPECT_THAT(Read(Job(Pack(), absl::StrReplaceAll(kLong, {{"cost", "decision"}}))),
              IsRefused("lacks the decisions c"));
}

TEST(LoadingTest, SurprisesAreWarnedOf) {
  EXPECT_THAT(Read(Job(Pack(), "room,a\n1,2\n3,4\n"))->notes.AsNotes(),
              Contains(HasSubstr("name the column rhs:room")));
  EXPECT_THAT(Read(Job(Pack(), "x,a,rhs:room\n1,2,5\n3,4,6\n"))->notes.AsNotes(),
              Contains(HasSubstr("runs from 5 to 6, but replaces 2")));
}

TEST(LoadingTest, TasksAreDrawnFromDeclaredDistributionsUntilFeasible) {
  // The plants can make 30 in a week, so half of these demands cannot be met.
  const ProblemData problem = *Read(Job(Export("pyomo.lp") + R"(variation {
      entries { entry: "rhs:demand[1]" uniform { low: 20 high: 40 } whole: true }
      entries { entry: "coef:room[*]:open[*]" normal { mean: 2 stddev: 0.1 } relative: true together: true }
    })",
                                        "f,open[plant1]\n1,2\n3,4\n"));
  std::set<double> demands;
  for (std::uint64_t i = 0; i < 30; ++i) {
    const TaskPtr task = *problem.tasks->ForScoring(0, {0, Purpose::kTestTask, 0, i});
    EXPECT_EQ(task->milp_hash(),
              (*problem.tasks->ForScoring(0, {0, Purpose::kTestTask, 0, i}))->milp_hash());
    const v1::Milp& milp = task->milp();
    EXPECT_THAT(milp.row_lower(1), AllOf(Ge(20), Le(30), std::round(milp.row_upper(1))));
    demands.insert(milp.row_lower(1));
    const double room = std::ranges::min(milp.matrix().values());
    EXPECT_NEAR(room, -30, 8);
    EXPECT_THAT(milp.matrix().values(), Contains(room).Times(3));
  }
  EXPECT_GT(demands.size(), 5);
}

TEST(LoadingTest, TrainingVariesASamplesOwnTaskAndScoringDoesNot) {
  const ProblemData problem =
      *Read(Job(Pack() + "variation { subsets { variables: '*' share { low: 0.6 high: 0.7 } } }",
                "x,a,b,rhs:room\n1,10,20,7\n2,10,20,8\n"));
  std::set<std::vector<double>> objectives;
  for (std::uint64_t epoch = 0; epoch < 30; ++epoch) {
    const TaskPtr task = *problem.tasks->ForTraining(1, {0, Purpose::kTrainingTask, epoch});
    ASSERT_THAT(ValidateTask(task->task()), IsOk());
    EXPECT_THAT(task->milp().row_upper(), ElementsAre(8));
    objectives.insert(ObjectiveFor(task->task(), problem.data.Costs(1)));
  }
  EXPECT_THAT(objectives, ElementsAre(ElementsAre(10, 3), ElementsAre(10, 20), ElementsAre(20, 3)));
  EXPECT_EQ(*problem.tasks->ForScoring(1, {0, Purpose::kTestTask}), problem.tasks->own_tasks()[1]);
}

TEST(LoadingTest, RefusalsNameTheirCause) {
  const auto vary = [](std::string_view entry) {
    return Job(absl::StrCat(Pack(), "variation { entries {", entry, "} }"), kWide);
  };
  for (const auto& [job, words] : std::vector<std::pair<std::string, std::string>>{
           {Job(Pack(), "x,a,rhs:rom\n1,2,3\n1,2,3\n"),
            "line 2, column 'rhs:rom': in/pack.lp has no row 'rom'; it has room"},
           {Job(Pack(), "x,a,lower:a\n1,2,0\n1,2,inf\n"),
            "line 3, column 'lower:a': inf is too large"},
           {Job(Pack(), "x,a,rhs:room,upper:room\n1,2,3,3\n1,2,3,3\n"), "set the same entry"},
           {Job(Both(), "x,a,rhs:room\n1,2,3\n1,2,3\n"), "a column 'model' must name"},
           {Job(Both(), "model,x,a\npack,1,2\nthird.lp,1,2\n"),
            "line 3, column 'model': 'third.lp' is none of"},
           {Job(Both(), "model,x,a,b\nother,1,2,\npack,1,2,\n"),
            "line 3, column 'b': the cell is empty"},
           {Job(Pack() + Map("a,oil,1\nz,oil,1\n"), kWide),
            "map.csv: line 3, column 'variable': the model has no variable 'z'"},
           {Job(Pack() + Map("a,oil,\n"), kWide), "line 2, column 'multiplier': the cell is empty"},
           {Job(Pack() + Map("a,oil,1\nb,gas,1\n"), "x,oil\n1,2\n3,4\n"), "lacks the costs gas"},
           {vary("entry: 'room' normal {}"), "an entry is rhs:ROW"},
           {vary("entry: 'rhs:room'"), "give `normal` or `uniform`"},
           {vary("entry: 'upper:z*' normal {}"), "has no variable 'z*'"},
           {vary("entry: 'rhs:room' normal { mean: -5 stddev: 1 }"), "only 0 of 40 tasks"},
       }) {
    EXPECT_THAT(Read(job), IsRefused(words));
  }
  EXPECT_THAT(Read(Job(Pack(), "x,a,rhs:room\n1,2,3\n1,2,4\n1,2,5\n"), {.max_data_values = 250}),
              IsRefused("own tasks pass the trainer's --max-data-values"));
}

TEST(NewSamplesTest, TheyAreReadAsTheTrainingSamplesWere) {
  const v1::StoredModel model =
      ModelOf(Job(Pack(), "id,sky,wind,A,b\n1,sun,1,1,1\n2,rain,5,1,1\n3,fog,9,1,1\n"));
  const absl::StatusOr<ProblemData> problem =
      New(model, Table("Wind;a;note;SKY;id;rhs:room\n;?;hi;Sun;007;1\n2,5;;;fog;008;\n"));
  ASSERT_THAT(problem, IsOk());
  EXPECT_THAT(problem->data.features, ElementsAre(0, 1, 3, 0.5, 0.5, 2.5));
  EXPECT_THAT(problem->data.ids, ElementsAre("007", "008"));
  EXPECT_THAT(problem->data.test, ElementsAre(0, 1));
  EXPECT_THAT(problem->tasks->own_tasks()[0]->milp().row_upper(), ElementsAre(1));
  EXPECT_THAT(Objective(*problem, 1), ElementsAre(Pair("a", 0), Pair("b", 0), Pair("c", 3)));
  EXPECT_THAT(New(model, Table("wind\n1\n")), IsRefused("lacks the model's features sky"));
  EXPECT_THAT(New(model, Table("wind,sky,a\n1,sun,1\n"), true), IsRefused("lacks the costs b"));
}

TEST(NewSamplesTest, ANewModelFileTakesTheStoredCostMap) {
  const v1::StoredModel model =
      ModelOf(Job(Pack() + Map("a,oil,2\nb,gas,1\n"), "x,oil,gas\n1,2,3\n4,5,6\n"));
  const std::string samples = Table("x,oil\n1,10\n") + File("models", "new.lp", kOther);
  EXPECT_THAT(Objective(*New(model, samples, true), 0), ElementsAre(Pair("a", 20), Pair("d", 4)));
  EXPECT_THAT(Objective(*New(model, samples + Map("d,oil,3\n"), true), 0),
              ElementsAre(Pair("a", 1), Pair("d", 30)));
  EXPECT_THAT(New(model, samples + Map("d,coal,3\n")), IsRefused("does not predict: coal"));
}

TEST(NewSamplesTest, OneHeadForAllTakesNewVariables) {
  const v1::StoredModel model = ModelOf(Job(Pack(), kLong));
  const std::string other = File("models", "new.lp", kOther);
  const ProblemData problem =
      *New(model, Table("sample,variable,x,cost\n1,d,1,7\n1,a,2,8\n") + other, true);
  EXPECT_THAT(problem.data.features, ElementsAre(2, 1));
  EXPECT_THAT(Objective(problem, 0), ElementsAre(Pair("a", 8), Pair("d", 7)));
  EXPECT_THAT(New(model, Table("sample,variable,x\n1,d,1\n") + other),
              IsRefused("lacks the costs a"));
  EXPECT_THAT(New(model, Table("x\n1\n")), IsRefused("trained on long data"));
}

TEST(NewSamplesTest, ModelsWithNoSchemaWork) {
  const v1::StoredModel old =
      *ParseStoredModel(*ReadFile("fixtures/state-1/jobs/f929323a93eb/model.pb"));
  const std::string header = absl::StrJoin(old.inputs().feature_names(), ",");
  EXPECT_THAT(
      Objective(
          *New(old, Table(header + ",a,b\n1,2,5,6\n") + File("models", "new.lp", kPack), true), 0),
      ElementsAre(Pair("a", 5), Pair("b", 6), Pair("c", 3)));
  EXPECT_THAT(New(old, Table(header + "\n1,\n")), IsRefused("the value is missing"));

  const v1::StoredModel lattice =
      ModelOf("lattice { rows: 2 columns: 2 } synthetic { features: 2 }");
  const ProblemData problem = *New(lattice, Table("x1,x0\n1,2\n"));
  EXPECT_THAT(problem.data.features, ElementsAre(2, 1));
  EXPECT_EQ(problem.tasks->base()->task().SerializeAsString(),
            lattice.inputs().base_task().SerializeAsString());
}

TEST(NewSamplesTest, ADamagedSchemaIsRefused) {
  const v1::StoredModel model = ModelOf(Job(Pack(), kWide));
  for (const char* damage :
       {"fills: 1", "columns { name: 'y' }", "spellings: 'z'", "multipliers { columns: 7 }"}) {
    v1::StoredModel damaged = model;
    damaged.mutable_inputs()->mutable_schema()->MergeFrom(Parse<v1::TableSchema>(damage));
    EXPECT_THAT(New(damaged, Table(kWide)), IsRefused("schema")) << damage;
  }
}

TEST(InitialModelTest, AJobTakesItsPreprocessingOrRefuses) {
  const TemporaryDirectory folder = *TemporaryDirectory::Create();
  const Uploads uploads(folder.path(), {});
  const std::string bytes = ModelOf(Job(Pack(), kWide)).SerializeAsString();
  ASSERT_THAT(WriteFileAtomically(folder.path() / Sha256Hex(bytes), bytes), IsOk());
  const auto start = [&](const std::string& table) {
    auto spec = Parse<v1::JobSpec>(absl::StrCat("cost_prediction {", Job(Pack(), table),
                                                "initial_model { name: 'model.pb' upload_id: '",
                                                Sha256Hex(bytes), "' } }"));
    return LoadCostJob(spec, uploads, {});
  };
  const CostJob job = *start("B,a,X\n1,2,100\n3,4,\n");
  EXPECT_NE(job.earlier, nullptr);
  const ProblemData& problem = job.problem;
  EXPECT_THAT(problem.data.features, ElementsAre(100, 2.5));
  EXPECT_THAT(problem.data.costs, ElementsAre(2, 1, 4, 3));
  EXPECT_THAT(start("x,a\n1,2\n3,4\n"), IsRefused("lacks the costs b"));
  EXPECT_THAT(start("x,a,b,c\n1,2,3,4\n1,2,3,4\n"),
              IsRefused("no feature or cost for the columns c"));
}

}  // namespace
}  // namespace solvent
