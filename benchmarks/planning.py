"""Real planning models against HiGHS: single solves, and whole jobs against a loop around it.

"The loop" is what a user writes today: the true optima and 20 epochs of SPO+, around one HiGHS
instance that keeps its basis. Twenty of its solves are timed and scaled up. Its network, its
validation and its test count as free; the job's count in full.
"""

import csv
import json
import math
import random
import statistics
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks import common
from benchmarks.common import Row
from scripts.programs import BUILD, Cluster, Json, children_cpu_seconds, solvent

# Shorter times are noise.
FLOOR_SECONDS = 0.05
LOOP_EPOCHS = 20
TIMED_SOLVES = 20
PRODUCTS = 64
WEEKS = 52
DAYS = 365

Costs = dict[str, float]
# Each variable's multiplier of each cost.
CostMap = dict[str, Costs]


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open() as file:
        return list(csv.DictReader(file))


def cold_solves(folder: Path) -> Iterator[Row]:
    ratios = []
    for model in read_rows(folder / "expected.csv"):
        run = json.loads(common.tool("against-highs", "cold", folder / model["file"], model["gap"]))
        ratios.append(max(run["seconds"], FLOOR_SECONDS) / max(run["highs_seconds"], FLOOR_SECONDS))
        tolerance = float(model["gap"]) + 1e-8
        agrees = math.isclose(run["objective"], float(model["objective"]), rel_tol=tolerance)
        tier = run["tier"].removeprefix("TIER_").lower()
        detail = f"{run['seconds']:.2f} s against {run['highs_seconds']:.2f} s; ended in {tier}"
        yield Row(model["file"], ratios[-1], "times HiGHS's time", detail, "at most", 2, agrees)
    mean = statistics.geometric_mean(ratios)
    yield Row("Their geometric mean", mean, "times HiGHS's time", "", "at most", 0.85)


def loop_seconds(model: Path, cost_map: CostMap, samples: list[Costs]) -> float:
    """The timed objectives are SPO+'s, for a model that predicts each cost's mean."""
    means = {name: statistics.fmean(sample[name] for sample in samples) for name in samples[0]}
    objectives = [
        {
            variable: sum(
                factor * (2 * means[name] - sample[name]) for name, factor in terms.items()
            )
            for variable, terms in cost_map.items()
        }
        for sample in random.Random(0).sample(samples, TIMED_SOLVES + 1)
    ]
    command = [str(BUILD / "benchmarks/against-highs"), "loop", str(model)]
    done = subprocess.run(
        command, input=json.dumps(objectives), stdout=subprocess.PIPE, text=True, check=True
    )
    # The first solve only warms the basis.
    seconds: list[float] = json.loads(done.stdout)["seconds"][1:]
    return statistics.fmean(seconds) * (LOOP_EPOCHS + 1) * len(samples)


def default_job(*files: object) -> tuple[Json, float]:
    """Its state folder is new, so that it finds no stored optima."""
    with Cluster() as scratch:
        start = children_cpu_seconds()
        done = solvent("train", *files, "--state", scratch.state, "--json", timeout=4 * 3600)
        done.check_returncode()
        return json.loads(done.stdout), children_cpu_seconds() - start


def job_row(work: str, result: Json, seconds: float, loop: float, target: int) -> Row:
    detail = f"{seconds:,.0f} s against {loop:,.0f} s; {result['solves']['solved']:,} solves"
    return Row(work, loop / seconds, "times less CPU than the loop", detail, "at least", target)


def scheduling(folder: Path, load: str, most_regret: float) -> Iterator[Row]:
    model, map_file, history = (
        folder / name for name in (f"{load}.lp", f"{load}-map.csv", "history.csv")
    )
    cost_map: CostMap = {}
    for row in read_rows(map_file):
        cost_map.setdefault(row["variable"], {})[row["cost"]] = float(row["multiplier"])
    days: dict[str, Costs] = {}
    for row in read_rows(history):
        if row["split"] == "train":
            days.setdefault(row["sample"], {})[row["variable"]] = float(row["cost"])
    loop = loop_seconds(model, cost_map, list(days.values()))
    result, seconds = default_job("--model", model, "--cost-map", map_file, "--data", history)
    yield job_row(f"The default job on {load}", result, seconds, loop, 10)
    ours, baseline = (
        result["absolute_regret"],
        result["baselines"]["least_squares"]["absolute_regret"],
    )
    detail = f"{ours:,.0f} against {baseline:,.0f} a day"
    yield Row("Its regret", ours / baseline, "times least squares'", detail, "at most", most_regret)


def production_history() -> list[tuple[list[float], Costs]]:
    """Each product's cost follows five market features. Every week adds 5% of noise of its own."""
    draws = random.Random(0)
    levels = [draws.uniform(5, 10) for _ in range(PRODUCTS * WEEKS)]
    slopes = [[draws.gauss(0, 0.05) for _ in range(5)] for _ in range(PRODUCTS)]
    days = []
    for _ in range(DAYS):
        features = [draws.gauss(0, 1) for _ in range(5)]
        factors = [math.exp(math.sumprod(row, features)) for row in slopes]
        costs = {
            f"x{j}": level * factors[j // WEEKS] * draws.gauss(1, 0.05)
            for j, level in enumerate(levels)
        }
        days.append((features, costs))
    return days


def production(model: Path) -> Iterator[Row]:
    days = production_history()
    names = list(days[0][1])
    lines = [",".join([*(f"market_{letter}" for letter in "abcde"), *names])]
    lines += [
        ",".join(f"{x:.5g}" for x in [*features, *costs.values()]) for features, costs in days
    ]
    training = [costs for _, costs in days[: DAYS * 4 // 5]]
    loop = loop_seconds(model, {name: {name: 1} for name in names}, training)
    with Cluster() as scratch:
        history = scratch.write("history.csv", "\n".join(lines))
        result, seconds = default_job("--model", model, "--data", history)
    yield job_row(f"The default job on production, {DAYS} days", result, seconds, loop, 5)


def rows() -> Iterator[Row]:
    data = common.data_folder()
    if data is None:
        print("planning is skipped: SOLVENT_DATA_DIR is not set", file=sys.stderr)
        return
    yield from cold_solves(Path(data, "planning"))
    yield from scheduling(Path(data, "real/scheduling"), "load1", 0.85)
    yield from production(Path(data, "planning/production.mps"))
    yield from scheduling(Path(data, "real/scheduling"), "load6", 1)
