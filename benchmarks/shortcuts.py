"""What the options that solve less save in time and cost in regret, over three seeds."""

from collections.abc import Iterator
from statistics import mean

from benchmarks import common
from benchmarks.common import Row

OPTIONS = [[], ["--relax"], ["--solve-ratio", "0.1"], ["--staleness", "24"]]


def rows() -> Iterator[Row]:
    for name, problem in (("Knapsack", common.KNAPSACK), ("Facility location", common.FACILITY)):
        fields = "method: METHOD_IMPLICIT training { epochs: 20 } evaluation { test_tasks: 10 }"
        for flags in OPTIONS:
            results = [
                common.train(common.spec(problem, fields), "--seed", seed, *flags)
                for seed in range(3)
            ]
            solving = mean(result["timing"]["solving_seconds"] for result in results)
            regret = 100 * mean(map(common.regret_of, results))
            yield Row(
                f"{name}, {' '.join(flags) or 'exact'}",
                regret,
                "% regret",
                f"{solving:.2f} s of solving",
            )
