"""Tasks that grow: a model trained on small knapsacks, against the same one trained on large."""

import os
import random
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from statistics import mean, quantiles

from benchmarks import common
from benchmarks.common import Row
from scripts.programs import ROOT

# One seed's ratio may be twice another's, so a few of them cannot tell 1.3 from 1.6.
SEEDS = range(20)
RESAMPLES = 10_000


def ratio_of_means(pairs: list[tuple[float, float]]) -> float:
    return sum(grown for grown, _ in pairs) / sum(native for _, native in pairs)


def row(method: str) -> Row:
    small = (ROOT / "examples/growth.txtpb").read_text()
    large = small.replace("items: 40 task_items: 20 most_task_items: 40", "items: 400")
    assert large != small

    def regret(job: str, seed: int) -> float:
        result = common.train(job, "--method", method, "--seed", seed, "--threads", 1)
        return 100 * float(result["larger_tasks"]["generalization_regret"])

    with ThreadPoolExecutor(os.cpu_count()) as executor:
        pairs = list(executor.map(lambda seed: (regret(small, seed), regret(large, seed)), SEEDS))
    draws = random.Random(0)
    low, *_, high = quantiles(
        (ratio_of_means(draws.choices(pairs, k=len(pairs))) for _ in range(RESAMPLES)), n=40
    )
    grown, native = map(mean, zip(*pairs, strict=True))
    ratios = [ratio_of_means([pair]) for pair in pairs]
    detail = (
        f"{grown:.3g}% regret on 400 items, against {native:.3g}%; 95% interval {low:.2f} to "
        f"{high:.2f}; {len(pairs)} seeds, from {min(ratios):.2f} to {max(ratios):.2f}"
    )
    work = f"`{method}` trained on 20 to 40 items, against 400"
    return Row(work, ratio_of_means(pairs), "times", detail, "at most", 1.5)


def rows() -> Iterator[Row]:
    yield from map(row, ("explicit", "implicit"))
