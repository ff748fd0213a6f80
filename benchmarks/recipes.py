"""The default job's regret and time."""

from collections.abc import Iterator
from pathlib import Path
from statistics import mean

from benchmarks import common
from benchmarks.common import Row
from scripts.programs import Cluster, Json, children_cpu_seconds, solvent_json

SEEDS = range(3)
# A third of the paper's best generalization regret, in %.
EXAMPLES = {"knapsack": 0.06, "facility": 0.45, "lattice": 3.3}
ENERGY = {60: 9.8, 120: 5.7, 180: 2.15}
# The regret of least squares with a model for each slot, in %.
UNSEEN_CAPACITIES = {90: 8.69, 150: 3.25}


def timed(*arguments: object) -> tuple[Json, float]:
    start = children_cpu_seconds()
    return solvent_json("train", *arguments), children_cpu_seconds() - start


def example_rows(name: str, target: float) -> Iterator[Row]:
    job = f"examples/{name}.txtpb"
    runs = [timed(job, "--seed", seed) for seed in SEEDS]
    regret = 100 * mean(result["generalization_regret"] for result, _ in runs)
    baseline = 100 * mean(
        result["baselines"]["log_least_squares"]["generalization_regret"] for result, _ in runs
    )
    detail = f"log least squares has {baseline:.3g}%"
    yield Row(f"auto, {name}", regret, "% regret", detail, "at most", target, regret <= baseline)
    _, linear = timed(job, "--recipe", "linear", "--method", "explicit")
    longest = max(seconds for _, seconds in runs)
    detail = f"the slowest seed takes {longest:.0f} s of CPU, against {linear:.0f} s"
    yield Row(
        f"auto against linear explicit, {name}", longest / linear, "times", detail, "at most", 10
    )


def energy_rows(folder: Path) -> Iterator[Row]:
    for capacity, target in ENERGY.items():
        model = folder / f"knapsack-{capacity}.lp"
        result = solvent_json("train", "--model", model, "--data", folder / "prices.csv")
        best = {
            candidate["decision_focused"]: 100 * candidate["regrets"]["base_regret"]
            for candidate in result["candidates"]
            if candidate["regrets"]
        }
        interval = result["decision_focus"]["absolute_gain_interval"]
        detail = (
            f"decision-focused {best[True]:.2f}%, solver-free {best[False]:.2f}%; "
            f"the gain a day lies in [{interval['low']:.3g}, {interval['high']:.3g}]"
        )
        regret, sound = 100 * result["base_regret"], capacity != 120 or best[True] <= 4.8
        yield Row(
            f"auto, energy at {capacity}", regret, "% regret", detail, "at most", target, sound
        )


def unseen_capacity_rows(folder: Path) -> Iterator[Row]:
    history = folder / "prices.csv"
    header, *lines = history.read_text().splitlines(keepends=True)
    tight, loose = (folder / f"knapsack-{capacity}.lp" for capacity in (60, 180))
    with Cluster() as scratch:
        model = scratch.folder / "model"
        solvent_json("train", "--model", tight, "--model", loose, "--data", history, "--out", model)
        test = scratch.write("test.csv", header + "".join(x for x in lines if ",test," in x))
        for capacity, least_squares in UNSEEN_CAPACITIES.items():
            task = scratch.write("task.lp", tight.read_text().replace("<= 60", f"<= {capacity}"))
            result = solvent_json("evaluate", model, "--model", task, "--data", test)
            work = f"auto, energy at 60 and 180, decided at {capacity}"
            regret, detail = 100 * common.regret_of(result), f"{result['samples']} test days"
            yield Row(work, regret, "% regret", detail, "at most", least_squares)


def rows() -> Iterator[Row]:
    for name, target in EXAMPLES.items():
        yield from example_rows(name, target)
    if folder := common.data_folder():
        yield from energy_rows(Path(folder) / "energy")
        yield from unseen_capacity_rows(Path(folder) / "energy")
