"""The default job on real histories, beside scikit-learn's ridge and LightGBM.

Both rivals are tuned on the validation rows, and then fitted to the training and validation rows
together. Every predictor's costs are decided, and scored, by HiGHS.
"""

import random
import statistics
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from benchmarks import common, real_series
from benchmarks.common import Row
from benchmarks.real_rivals import Costs, History, boosted_trees, ridge
from scripts.programs import Cluster, children_cpu_seconds, solvent, solvent_json

SEEDS = range(3)
NOISE_SEEDS = range(20)


@dataclass
class Outcome:
    regret: float
    objective: float
    cpu_seconds: float


def default_job(history: History, seed: int) -> tuple[list[Costs], float]:
    """Returns the model's costs for the test samples, and the job's CPU seconds."""
    with Cluster() as scratch:
        table, model = scratch.folder / "history.csv", scratch.folder / "model"
        history.table.to_csv(table, index=False)
        files = ["--model", history.model, "--data", table]
        files += ["--cost-map", history.cost_map] if history.cost_map else []
        start = children_cpu_seconds()
        flags = ["--seed", seed, "--state", scratch.state, "--out", model]
        solvent("train", *files, *flags, timeout=3600).check_returncode()
        seconds = children_cpu_seconds() - start
        history.part("test").to_csv(table, index=False)
        models = ["--model", history.model] if history.model.is_dir() else []
        # Only the costs are wanted, so Solvent's own decisions may be rough.
        rough = ["--gap", 0.5]
        decisions = solvent_json("predict", model, "--data", table, *models, *rough)["decisions"]
    return [decision["costs"] for decision in decisions], seconds


def mean_outcome(history: History) -> Outcome:
    runs = [default_job(history, seed) for seed in SEEDS]
    objective = statistics.fmean(history.mean_objective(costs) for costs, _ in runs)
    return Outcome(history.regret(objective), objective, statistics.fmean(s for _, s in runs))


def against_rivals(name: str, history: History, ours: Outcome) -> Row:
    linear = history.regret(history.mean_objective(ridge(history)))
    trees = history.regret(
        statistics.fmean(history.mean_objective(costs) for costs in boosted_trees(history, SEEDS))
    )
    detail = (
        f"{ours.regret:,.5g} against ridge's {linear:,.5g} and LightGBM's {trees:,.5g}; "
        f"{ours.cpu_seconds:.0f} s of CPU"
    )
    ratio = ours.regret / min(linear, trees)
    return Row(name, ratio, "times the better rival's regret", detail, "at most", 1.02)


def with_published_forecast(battery: History, published: Path) -> Row:
    forecast = pd.read_csv(published).set_index("date")
    table = battery.table.join(forecast.add_prefix("forecast:"), on="date", how="inner")
    # The test year stays, and the year before it is all that is left to learn from.
    table["split"] = table["split"].replace("validation", "train")
    history = History(table, battery.model, battery.cost_map)
    given = forecast.loc[history.part("test")["date"]].to_dict("records")
    theirs = history.regret(history.mean_objective(given))
    ours = mean_outcome(history).regret
    work = "The battery from 2016 on, given the published forecast"
    detail = f"{ours:.3g} against {theirs:.3g}"
    return Row(work, ours / theirs, "times that forecast's regret", detail, "at most", 1)


def false_claims() -> Row:
    items = [f"item{i}" for i in range(10)]
    total = " + ".join(items)
    claims = 0
    for seed in NOISE_SEEDS:
        draws = random.Random(seed)
        lines = [",".join([*"abcde", *items])]
        for _ in range(300):
            features = [draws.gauss(0, 1) for _ in range(5)]
            costs = [draws.gauss(10 + 0.2 * i, 2) for i in range(len(items))]
            lines.append(",".join(f"{x:.4f}" for x in [*features, *costs]))
        with Cluster() as scratch:
            model = f"max\n{total}\nst\n{total} <= 3\nbinary\n{' '.join(items)}\nend\n"
            files = ["--model", scratch.write("pick.lp", model)]
            files += ["--data", scratch.write("noise.csv", "\n".join(lines))]
            result = solvent_json("train", *files, "--seed", seed, "--state", scratch.state)
        (mean,) = (c for c in result["comparisons"] if c["reference"] == "the historical mean")
        claims += mean["absolute_gain_interval"]["low"] > 0
    work = "Costs that are pure noise"
    detail = f"of {len(NOISE_SEEDS)} seeds, each with 300 samples of 10 costs"
    return Row(work, claims, "claims to beat the historical mean", detail, "at most", 2)


def rows() -> Iterator[Row]:
    data = common.data_folder()
    if data is None:
        print("real is skipped: SOLVENT_DATA_DIR is not set", file=sys.stderr)
        return
    real = Path(data, "real")

    def read(case: str, model: str, cost_map: str | None = None) -> History:
        table = pd.read_csv(real / case / "history.csv")
        return History(table, real / case / model, real / case / cost_map if cost_map else None)

    cases = {
        "Battery": read("battery", "battery.lp", "map.csv"),
        "Knapsack": read("knapsack", "knapsack.lp"),
        "Flights": read("flights", "days"),
        "Scheduling, load1": read("scheduling", "load1.lp", "load1-map.csv"),
    }
    outcomes, ratios = {}, []
    for name, history in cases.items():
        outcomes[name] = mean_outcome(history)
        yield (row := against_rivals(name, history, outcomes[name]))
        ratios.append(row.value)
    mean = statistics.geometric_mean(ratios)
    yield Row("Their geometric mean", mean, "times the better rival's regret", "", "at most", 0.92)
    hindsight = f"hindsight earns {cases['Battery'].mean_optimum:.2f}"
    profit = outcomes["Battery"].objective
    yield Row("The battery's profit", profit, "a day", hindsight, "at least", 20.9)
    yield with_published_forecast(cases["Battery"], real / "battery/published-forecast.csv")
    yield false_claims()
    yield from real_series.bakery_rows(real / "bakery")
    yield real_series.hourly_battery(real)
    yield from real_series.growth_rows()
