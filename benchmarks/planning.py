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


def objective_for(cost_map: CostMap, costs: Costs) -> Costs:
    return {
        variable: sum(factor * costs[name] for name, factor in terms.items())
        for variable, terms in cost_map.items()
    }


def spo_objective(cost_map: CostMap, predicted: Costs, true: Costs) -> Costs:
    return objective_for(cost_map, {name: 2 * predicted[name] - true[name] for name in true})


def mean_costs(samples: list[Costs]) -> Costs:
    return {name: statistics.fmean(sample[name] for sample in samples) for name in samples[0]}


def against_highs(mode: str, model: Path, objectives: list[Costs]) -> Json:
    command = [str(BUILD / "benchmarks/against-highs"), mode, str(model)]
    done = subprocess.run(
        command, input=json.dumps(objectives), stdout=subprocess.PIPE, text=True, check=True
    )
    figures: Json = json.loads(done.stdout)
    return figures


def loop_seconds(model: Path, cost_map: CostMap, samples: list[Costs]) -> float:
    """The timed objectives are SPO+'s, for a model that predicts each cost's mean."""
    means, timed = mean_costs(samples), random.Random(0).sample(samples, TIMED_SOLVES + 1)
    objectives = [spo_objective(cost_map, means, sample) for sample in timed]
    # The first solve only warms the basis.
    seconds: list[float] = against_highs("loop", model, objectives)["seconds"][1:]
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


def read_cost_map(path: Path) -> CostMap:
    cost_map: CostMap = {}
    for row in read_rows(path):
        cost_map.setdefault(row["variable"], {})[row["cost"]] = float(row["multiplier"])
    return cost_map


def prices(folder: Path, split: str) -> list[Costs]:
    days: dict[str, Costs] = {}
    for row in read_rows(folder / "history.csv"):
        if row["split"] == split:
            days.setdefault(row["sample"], {})[row["variable"]] = float(row["cost"])
    return list(days.values())


def schedule(folder: Path, load: str) -> tuple[Json, float]:
    files = ["--model", folder / f"{load}.lp", "--cost-map", folder / f"{load}-map.csv"]
    return default_job(*files, "--data", folder / "history.csv")


def regret_row(result: Json) -> Row:
    ours, best = result["absolute_regret"], result["verdict"]
    theirs = ours + best["absolute_gain"]
    detail = f"{ours:,.0f} against {theirs:,.0f} a day for {best['reference']}"
    return Row("Its regret", ours / theirs, "times the best baseline's", detail)


def load1(folder: Path) -> Iterator[Row]:
    cost_map = read_cost_map(folder / "load1-map.csv")
    loop = loop_seconds(folder / "load1.lp", cost_map, prices(folder, "train"))
    result, seconds = schedule(folder, "load1")
    yield job_row("The default job on load1", result, seconds, loop, 10)
    yield regret_row(result)


def load6(folder: Path) -> Iterator[Row]:
    """HiGHS's time is scaled up from every fourth test day."""
    cost_map, days = read_cost_map(folder / "load6-map.csv"), prices(folder, "test")
    objectives = [objective_for(cost_map, day) for day in days[::4]]
    timed = against_highs("loop", folder / "load6.lp", objectives)["seconds"]
    optima = statistics.fmean(timed) * len(days)
    result, seconds = schedule(folder, "load6")
    unit, detail = (
        "times HiGHS's CPU for the test's optima",
        f"{seconds:.0f} s against {optima:.0f}",
    )
    yield Row("The default job on load6", seconds / optima, unit, detail, "at most", 3)
    yield regret_row(result)


def hard_instance(folder: Path) -> Iterator[Row]:
    """Both objectives are SPO+'s for one day, and each predicted price moves 5% between them."""
    days, draws = prices(folder, "train"), random.Random(0)
    means = mean_costs(days)
    moved = {name: price * draws.gauss(1, 0.05) for name, price in means.items()}
    with Cluster() as scratch:
        subprocess.run([sys.executable, folder / "make_hard.py", scratch.folder], check=True)
        cost_map = read_cost_map(scratch.folder / "hard-map.csv")
        objectives = [spo_objective(cost_map, one, days[0]) for one in (means, moved)]
        run = against_highs("relaxed", scratch.folder / "hard.lp", objectives)
    for i, (work, target) in enumerate([("A cold relaxation", 1.2), ("Its next epoch's", 0.2)]):
        ours, theirs = run["seconds"][i], run["highs_seconds"][i]
        agrees = math.isclose(run["objectives"][i], run["highs_objectives"][i], rel_tol=1e-8)
        detail = f"{ours:.2f} s against {theirs:.2f}; {run['peak_mb']} MB, with reading the file"
        sound, unit = agrees and run["peak_mb"] < 2000, "times HiGHS's cold time"
        yield Row(f"{work}, hard instance", ours / theirs, unit, detail, "at most", target, sound)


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
    yield job_row(f"The default job on production, {DAYS} days", result, seconds, loop, 20)


def rows() -> Iterator[Row]:
    data = common.data_folder()
    if data is None:
        print("planning is skipped: SOLVENT_DATA_DIR is not set", file=sys.stderr)
        return
    yield from cold_solves(Path(data, "planning"))
    yield from hard_instance(Path(data, "real/scheduling"))
    yield from load1(Path(data, "real/scheduling"))
    yield from production(Path(data, "planning/production.mps"))
    yield from load6(Path(data, "real/scheduling"))
