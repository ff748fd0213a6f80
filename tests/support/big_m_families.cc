#include "tests/support/big_m_families.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "tests/support/programs.h"

namespace solvent {
namespace {

double Amount(KeyedRandom& random, double low, double high, bool whole) {
  const double amount = random.Uniform(low, high);
  return whole ? std::round(amount) : amount;
}

struct Period {
  double demand;
  double unit_cost;
  double holding_cost;
  double setup_cost;
};

// Tries every set of setups. A unit costs its price plus holding to the end, less the holding that
// demand saves. So a demand is made where that is cheapest, and a period where it is negative makes
// all that it can.
double BestLotSizing(const std::vector<Period>& periods, double big_m) {
  const int count = static_cast<int>(periods.size());
  std::vector<double> to_the_end(count + 1);
  for (int t = count - 1; t >= 0; --t) to_the_end[t] = to_the_end[t + 1] + periods[t].holding_cost;
  double best = kInfinity;
  for (int setups = 1; setups < 1 << count; setups += 2) {
    double cost = 0;
    double cheapest = kInfinity;
    for (int t = 0; t < count; ++t) {
      if ((setups >> t & 1) != 0) {
        const double unit = periods[t].unit_cost + to_the_end[t];
        cost += periods[t].setup_cost + std::min(unit, 0.0) * big_m;
        cheapest = std::min(cheapest, std::max(unit, 0.0));
      }
      cost += periods[t].demand * (cheapest - to_the_end[t]);
    }
    best = std::min(best, cost);
  }
  return best;
}

BigMProgram LotSizing(KeyedRandom& random, double big_m, bool whole) {
  std::vector<Period> periods(3 + random.Index(8));
  for (Period& period : periods) {
    period = {Amount(random, 5, 100, whole), Amount(random, 1, 5, whole),
              Amount(random, 0.6, 2, whole), Amount(random, 50, 300, whole)};
  }
  // As predictions can have it. Production then really runs up to the big-M.
  if (random.Index(8) == 0) periods.back().unit_cost = -4;
  BigMProgram program{.optimum = BestLotSizing(periods, big_m)};
  v1::Milp& milp = program.milp;
  std::vector<Term> balance;
  for (const Period& period : periods) {
    const int make = AddVariable(0, kInfinity, whole, period.unit_cost, milp);
    const int setup = AddVariable(0, 1, true, period.setup_cost, milp);
    const int stock = AddVariable(0, kInfinity, whole, period.holding_cost, milp);
    balance.insert(balance.end(), {{make, 1}, {stock, -1}});
    AddConstraint(period.demand, balance, period.demand, milp);
    AddConstraint(-kInfinity, {{{make, 1}, {setup, -big_m}}}, 0, milp);
    balance = {{stock, 1}};
  }
  return program;
}

// Builds the same program with the big-M and with `tight_m`, which HiGHS can be trusted on.
template <typename Build>
BigMProgram AgainstTightForm(KeyedRandom& random, double big_m, double tight_m, Build build) {
  KeyedRandom same = random;
  return {build(random, big_m), SolveWithHighs(build(same, tight_m)).objective};
}

BigMProgram FixedCharge(KeyedRandom& stream, double big_m, bool whole) {
  constexpr double kMostDemand = 20;
  return AgainstTightForm(stream, big_m, kMostDemand, [&](KeyedRandom& random, double m) {
    v1::Milp milp;
    const int sources = 2 + random.Index(4);
    std::vector<std::vector<Term>> arriving(2 + random.Index(3));
    const bool capacitated = random.Index(3) > 0;
    for (int source = 0; source < sources; ++source) {
      std::vector<Term> leaving;
      for (std::vector<Term>& terms : arriving) {
        const int ship = AddVariable(0, kInfinity, whole, random.Uniform(0.5, 7), milp);
        const int open = AddVariable(0, 1, true, random.Uniform(20, 120), milp);
        AddConstraint(-kInfinity, {{{ship, 1}, {open, -m}}}, 0, milp);
        terms.push_back({ship, 1});
        leaving.push_back({ship, 1});
      }
      const double share = kMostDemand * static_cast<double>(arriving.size()) / sources;
      if (capacitated)
        AddConstraint(-kInfinity, leaving, Amount(random, share + 1, 1.5 * share, whole), milp);
    }
    for (const std::vector<Term>& terms : arriving)
      AddConstraint(Amount(random, 3, kMostDemand, whole), terms, kInfinity, milp);
    return milp;
  });
}

BigMProgram MinimumBatch(KeyedRandom& stream, double big_m, bool whole) {
  constexpr double kMostCapacity = 500;
  return AgainstTightForm(stream, big_m, kMostCapacity, [&](KeyedRandom& random, double m) {
    v1::Milp milp;
    milp.set_sense(v1::SENSE_MAXIMIZE);
    std::vector<std::vector<Term>> resources(2 + random.Index(3));
    for (int products = 3 + random.Index(7); products > 0; --products) {
      const int make = AddVariable(0, kInfinity, whole, random.Uniform(4, 17), milp);
      const int run = AddVariable(0, 1, true, -random.Uniform(15, 200), milp);
      AddConstraint(-kInfinity, {{{make, 1}, {run, -m}}}, 0, milp);
      AddConstraint(0, {{{make, 1}, {run, -Amount(random, 3, 20, whole)}}}, kInfinity, milp);
      for (std::vector<Term>& terms : resources)
        terms.push_back({make, Amount(random, 1, 9, whole)});
    }
    for (const std::vector<Term>& terms : resources)
      AddConstraint(-kInfinity, terms, Amount(random, 100, kMostCapacity, whole), milp);
    return milp;
  });
}

// One machine, release dates, and the least weighted sum of start times.
BigMProgram Sequencing(KeyedRandom& random, double big_m, bool whole) {
  BigMProgram program{.optimum = kInfinity};
  v1::Milp& milp = program.milp;
  std::vector<double> lengths(3 + random.Index(4));
  for (double& length : lengths) {
    // In quarters, so that the big-M less a length is exact.
    length = Amount(random, 4, 80, /*whole=*/true) / 4;
    if (whole) length = std::ceil(length);
    AddVariable(Amount(random, 0, 20, whole), kInfinity, whole, Amount(random, 1, 9, whole), milp);
  }
  std::vector<int> order(lengths.size());
  std::iota(order.begin(), order.end(), 0);
  for (const int a : order) {
    for (int b = a + 1; b < order.size(); ++b) {
      const int a_first = AddVariable(0, 1, true, 0, milp);
      AddConstraint(-kInfinity, {{{a, 1}, {b, -1}, {a_first, big_m}}}, big_m - lengths[a], milp);
      AddConstraint(-kInfinity, {{{a, -1}, {b, 1}, {a_first, -big_m}}}, -lengths[b], milp);
    }
  }
  do {
    double time = 0;
    double cost = 0;
    for (const int job : order) {
      time = std::max(time, milp.variable_lower(job));
      cost += milp.objective(job) * time;
      time += lengths[job];
    }
    program.optimum = std::min(program.optimum, cost);
  } while (std::ranges::next_permutation(order).found);
  return program;
}

}  // namespace

const std::array<BigMFamily, 4> kBigMFamilies = {{{"LotSizing", LotSizing},
                                                  {"FixedCharge", FixedCharge},
                                                  {"MinimumBatch", MinimumBatch},
                                                  {"Sequencing", Sequencing}}};

}  // namespace solvent
