// Random programs, written as each tool writes them, must be read back as they were.
#include <array>
#include <cmath>
#include <cstdint>
#include <set>

#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "common/keyed_random.h"
#include "common/milp.h"
#include "tests/support/matchers.h"
#include "trainer/files/programs/model_file.h"

namespace solvent {
namespace {

constexpr auto kAwkwardNames = std::to_array<const char*>({"x",
                                                           "e1",
                                                           "E",
                                                           "inflow",
                                                           "nano",
                                                           "gen",
                                                           "bin",
                                                           "end",
                                                           "st",
                                                           "free",
                                                           "bounds",
                                                           "max",
                                                           "semi",
                                                           "name",
                                                           "RHS",
                                                           "MARKER",
                                                           "make[chair,w1]",
                                                           "x[-1]",
                                                           "y(a_b)#3",
                                                           "buy_08:00",
                                                           "Köln",
                                                           "_z",
                                                           "x_('a',_1)",
                                                           "integer",
                                                           "subject",
                                                           "infinity_pool",
                                                           "a.b",
                                                           "sos",
                                                           "binary"});

double RandomNumber(KeyedRandom& random) {
  const double size = std::array{1.0, 2.0, 0.1, 1e-7, 12345.678, 3e12, 1.0 / 3}[random.Index(7)];
  return random.Index(2) == 0 ? size : -size;
}

v1::Milp RandomProgram(KeyedRandom& random) {
  v1::Milp milp;
  milp.set_sense(random.Index(2) == 0 ? v1::SENSE_MINIMIZE : v1::SENSE_MAXIMIZE);
  milp.set_objective_constant(random.Index(2) == 0 ? 0 : RandomNumber(random));
  std::set<std::string> taken;
  for (int tries = 1 + random.Index(8); tries > 0; --tries) {
    const std::string name = kAwkwardNames[random.Index(kAwkwardNames.size())];
    if (!taken.insert(name).second) continue;
    const auto [lower, upper] = std::to_array<std::pair<double, double>>({{0, kInfinity},
                                                                          {0, 1},
                                                                          {-kInfinity, kInfinity},
                                                                          {-kInfinity, -2},
                                                                          {-3, 7},
                                                                          {4, 4},
                                                                          {2, kInfinity},
                                                                          {0, 9}})[random.Index(8)];
    AddVariable(lower, upper, random.Index(2) == 0, RandomNumber(random), milp);
    milp.add_variable_names(name);
  }
  for (int row = random.Index(5); row > 0; --row) {
    std::vector<Term> terms;
    for (int j = 0; j < VariableCount(milp); ++j) {
      if (random.Index(2) == 0 || (terms.empty() && j + 1 == VariableCount(milp)))
        terms.push_back({j, RandomNumber(random)});
    }
    const double side = random.Index(41) - 20;
    const auto [lower, upper] = std::to_array<std::pair<double, double>>(
        {{side, side}, {side, kInfinity}, {-kInfinity, side}, {side, side + 2.5}})[random.Index(4)];
    AddConstraint(lower, terms, upper, milp);
    milp.add_row_names(
        absl::StrCat(std::array{"c", "2026_", "cap[a,b]", "end", "RHS"}[random.Index(5)], row));
  }
  return milp;
}

std::string Exact(double number) { return absl::StrFormat("%.17g", number); }

struct LpDialect {
  const char* opening;
  // Minimize, maximize, constraints, bounds, generals, binaries and end.
  std::array<const char*, 7> headings;
  const char* margin;
  const char* after_label;
  const char* after_sign;
  const char* after_term;
  const char* after_listed_name;
  const char* infinity;
  bool writes_ones;
};

constexpr std::array kLong = {"Minimize", "Maximize", "Subject To", "Bounds",
                              "Generals", "Binaries", "End"};
constexpr auto kLpDialects = std::to_array<LpDialect>({
    // PuLP, Pyomo and linopy, Gurobi and Xpress, CPLEX, OR-Tools and SCIP, GLPK, HiGHS, COIN-OR,
    // JuMP.
    {"\\* plan *\\\n", kLong, "", " ", " ", " ", "\n", "inf", false},
    {"\\* Source *\\\n\n",
     {"min ", "max ", "s.t.\n", "bounds", "general", "binary", "end"},
     "  ",
     "\n",
     "",
     "\n",
     "\n",
     "inf",
     true},
    {"\\ Model\n", kLong, " ", " ", " ", " ", " ", "infinity", false},
    {"\\ENCODING=ISO-8859-1\n\n", kLong, " ", "  ", " ", "\n      ", "  ", "1e30", false},
    {"\\ Generated\n",
     {"Minimize", "Maximize", "Subject to", "Bounds", "Generals", "Binaries", "End"},
     " ",
     " ",
     "",
     " ",
     "\n",
     "inf",
     true},
    {"\\* Problem: p *\\\n\n", kLong, " ", " ", " ", " ", "\n", "Inf", false},
    {"\\ File written by HiGHS\n",
     {"min", "max", "st", "bounds", "gen", "bin", "end"},
     " ",
     " ",
     "",
     " ",
     "\n",
     "inf",
     true},
    {"\\Problem name: \n\n",
     {"Minimize", "Maximize", "Subject To", "Bounds", "Integers", "Binaries", "End"},
     "",
     "  ",
     "",
     " ",
     " ",
     "1e+30",
     false},
    {"",
     {"minimize", "maximize", "subject to", "Bounds", "General", "Binary", "End"},
     "",
     " ",
     " ",
     " ",
     "\n",
     "infinity",
     true},
});

std::string WriteLp(const v1::Milp& milp, const LpDialect& dialect) {
  const auto term = [&](double value, int j) {
    const bool is_one = std::abs(value) == 1 && !dialect.writes_ones;
    return absl::StrCat(value < 0 ? "-" : "+", dialect.after_sign,
                        is_one ? "" : Exact(std::abs(value)) + " ", milp.variable_names(j),
                        dialect.after_term);
  };
  const auto bound = [&](double value) {
    return std::isinf(value) ? absl::StrCat(value < 0 ? "-" : "+", dialect.infinity) : Exact(value);
  };
  std::string text = absl::StrCat(dialect.opening, dialect.headings[MinimizingSign(milp) < 0], "\n",
                                  dialect.margin, "obj:", dialect.after_label);
  for (int j = 0; j < VariableCount(milp); ++j) text += term(milp.objective(j), j);
  if (milp.objective_constant() != 0)
    absl::StrAppendFormat(&text, "%+.17g", milp.objective_constant());
  absl::StrAppend(&text, "\n", dialect.headings[2], "\n");
  for (int row = 0; row < RowCount(milp); ++row) {
    const double lower = milp.row_lower(row);
    const double upper = milp.row_upper(row);
    absl::StrAppend(&text, dialect.margin, milp.row_names(row), ":", dialect.after_label);
    if (lower < upper && std::isfinite(upper - lower)) text += bound(lower) + " <= ";
    ForEachEntry(milp.matrix(), row, [&](int j, double value) { text += term(value, j); });
    if (std::isinf(upper)) absl::StrAppend(&text, ">= ", bound(lower), "\n");
    if (!std::isinf(upper))
      absl::StrAppend(&text, lower == upper ? "= " : "<= ", bound(upper), "\n");
  }
  absl::StrAppend(&text, dialect.headings[3], "\n");
  std::array<std::string, 2> lists;
  for (int j = 0; j < VariableCount(milp); ++j) {
    const double lower = milp.variable_lower(j);
    const double upper = milp.variable_upper(j);
    const std::string& name = milp.variable_names(j);
    const bool is_binary = milp.integer(j) && lower == 0 && upper == 1;
    if (milp.integer(j))
      absl::StrAppend(&lists[is_binary], dialect.margin, name, dialect.after_listed_name);
    if (is_binary || (lower == 0 && std::isinf(upper))) continue;
    text += dialect.margin;
    if (std::isinf(lower) && std::isinf(upper)) {
      absl::StrAppend(&text, name, " free\n");
    } else if (lower == upper || lower == 0) {
      absl::StrAppend(&text, name, lower == 0 ? " <= " : " = ", bound(upper), "\n");
    } else {
      absl::StrAppend(&text, bound(lower), " <= ", name, " <= ", bound(upper), "\n");
    }
  }
  for (const int i : {0, 1}) {
    if (!lists[i].empty()) absl::StrAppend(&text, dialect.headings[4 + i], "\n", lists[i], "\n");
  }
  return absl::StrCat(text, dialect.headings[6], "\n");
}

enum class MpsDialect : std::uint8_t { kFixedWithSpaces, kFree, kTabsAndNoSets, kSenseInComment };

std::string WriteMps(const v1::Milp& milp, MpsDialect dialect, KeyedRandom& random) {
  const bool maximize = MinimizingSign(milp) < 0;
  std::string text = dialect == MpsDialect::kSenseInComment
                         ? absl::StrCat("*SENSE:", maximize ? "Maximize" : "Minimize", "\nNAME p\n")
                         : absl::StrCat("NAME\nOBJSENSE", random.Index(2) == 0 ? " " : "\n  ",
                                        maximize ? "MAX" : "MIN", "\n");
  const auto line = [&](std::string_view type, std::string_view first, std::string_view second = "",
                        std::string_view number = "") {
    text += dialect == MpsDialect::kFixedWithSpaces
                ? absl::StrFormat(" %-2s %-8s  %-8s  %12s\n", type, first, second, number)
                : absl::StrCat(" ", type, "\t", first, " ", second, "\t", number, "\n");
  };
  const std::string set = dialect == MpsDialect::kTabsAndNoSets ? "" : "RHS";
  std::string types;
  text += "ROWS\n";
  line("N", "obj");
  for (int row = 0; row < RowCount(milp); ++row) {
    const double width = milp.row_upper(row) - milp.row_lower(row);
    types += std::isinf(width) ? "GL"[std::isinf(milp.row_lower(row))]
                               : "ELG"[width == 0 ? 0 : random.Index(3)];
    line(types.substr(row), milp.row_names(row));
  }
  text += "COLUMNS\n";
  for (int j = 0; j < VariableCount(milp); ++j) {
    if (milp.integer(j)) line("", "MARKER", "'MARKER'", "'INTORG'");
    line("", milp.variable_names(j), "obj", Exact(milp.objective(j)));
    for (int row = 0; row < RowCount(milp); ++row) {
      ForEachEntry(milp.matrix(), row, [&](int column, double value) {
        if (column == j) line("", milp.variable_names(j), milp.row_names(row), Exact(value));
      });
    }
    if (milp.integer(j)) line("", "MARKER", "'MARKER'", "'INTEND'");
  }
  text += "RHS\n";
  line("", set, "obj", Exact(-milp.objective_constant()));
  for (int row = 0; row < RowCount(milp); ++row)
    line("", set, milp.row_names(row),
         Exact(types[row] == 'G' ? milp.row_lower(row) : milp.row_upper(row)));
  text += "RANGES\n";
  for (int row = 0; row < RowCount(milp); ++row) {
    const double width = milp.row_upper(row) - milp.row_lower(row);
    if (width > 0 && std::isfinite(width)) line("", set, milp.row_names(row), Exact(-width));
  }
  text += "BOUNDS\n";
  for (int j = 0; j < VariableCount(milp); ++j) {
    const std::string& name = milp.variable_names(j);
    const double lower = milp.variable_lower(j);
    const double upper = milp.variable_upper(j);
    if (milp.integer(j) && lower == 0 && upper == 1) {
      line("BV", set, name);
    } else if (lower == upper) {
      line("FX", set, name, Exact(lower));
    } else if (std::isinf(lower) && std::isinf(upper)) {
      line("FR", set, name);
    } else {
      std::isinf(lower) ? line("MI", set, name)
                        : line(milp.integer(j) ? "LI" : "LO", set, name, Exact(lower));
      line(milp.integer(j) ? "UI" : "UP", set, name, std::isinf(upper) ? "10E20" : Exact(upper));
    }
  }
  return text + "ENDATA\n";
}

void ExpectReadBack(const std::string& name, std::string text, const v1::Milp& milp, int seed) {
  text = absl::StrReplaceAll(text, {{"\n", std::array{"\n", "\r\n", "\r"}[seed % 3]}});
  const absl::StatusOr<v1::Milp> read = ReadModelFile(name, text);
  ASSERT_THAT(read, IsOk()) << text;
  ASSERT_TRUE(read->SerializeAsString() == milp.SerializeAsString())
      << text << read->DebugString() << milp.DebugString();
}

TEST(DialectsTest, RandomProgramsAreReadBackFromLp) {
  for (int seed = 0; seed < 300 && !HasFailure(); ++seed) {
    KeyedRandom random(seed, Purpose::kSample);
    const v1::Milp milp = RandomProgram(random);
    for (const LpDialect& dialect : kLpDialects) {
      ExpectReadBack("m.lp", WriteLp(milp, dialect), milp, seed);
    }
  }
}

TEST(DialectsTest, RandomProgramsAreReadBackFromMps) {
  for (int seed = 0; seed < 300 && !HasFailure(); ++seed) {
    KeyedRandom random(seed, Purpose::kSample);
    v1::Milp milp = RandomProgram(random);
    for (const MpsDialect dialect :
         {MpsDialect::kFree, MpsDialect::kTabsAndNoSets, MpsDialect::kSenseInComment})
      ExpectReadBack("m.mps", WriteMps(milp, dialect, random), milp, seed);
    // The fixed format has room for short names and numbers only.
    for (int j = 0; j < VariableCount(milp); ++j) {
      milp.set_variable_names(j, absl::StrCat("x ", j));
      milp.set_objective(j, j - 2.5);
    }
    for (int row = 0; row < RowCount(milp); ++row)
      milp.set_row_names(row, absl::StrCat("a row ", row));
    for (int i = 0; i < milp.matrix().values_size(); ++i)
      milp.mutable_matrix()->set_values(i, i - 3.25);
    milp.set_objective_constant(seed);
    ExpectReadBack("m.mps", WriteMps(milp, MpsDialect::kFixedWithSpaces, random), milp, seed);
  }
}

}  // namespace
}  // namespace solvent
