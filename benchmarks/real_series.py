"""The default job on tables with a row for each time and series. They are in the group `real`."""

import datetime
import math
import random
import statistics
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.bakery_rival import Bakery, by_day, read_sales, rival_plans
from benchmarks.common import Row
from benchmarks.real_rivals import History, boosted_trees, ridge
from scripts.programs import Cluster, Json, children_cpu_seconds, solvent, solvent_json

SEEDS = range(3)
DEMANDS = ["--bind", "demand=rhs:demand_s{store}_p{product}", "--uncertain", "rhs:demand_*"]
DEMANDS += ["--recourse", "sold_*", "--lags", "1,2,7,14"]
PRICES = ["--every", "1d", "--bind", "price=price_{hour:02}", "--lags", "1,7"]


def train_and_decide(table: Path, seed: int, *flags: object) -> tuple[list[Json], float]:
    """Returns the decisions of the test samples, and the CPU seconds of the training job."""
    rows = pd.read_csv(table, dtype=str)
    with Cluster() as scratch:
        model, test, earlier = (scratch.folder / name for name in ("model", "new.csv", "old.csv"))
        start = children_cpu_seconds()
        job = ["--data", table, "--seed", seed, "--state", scratch.state, "--out", model]
        solvent("train", *job, *flags, timeout=3600).check_returncode()
        seconds = children_cpu_seconds() - start
        rows[rows["split"] == "test"].to_csv(test, index=False)
        rows[rows["split"] != "test"].to_csv(earlier, index=False)
        history = ["--history", earlier] if "--lags" in flags else []
        answer = solvent_json("predict", model, "--data", test, *history)
    return answer["decisions"], seconds


def bakery_rows(folder: Path) -> list[Row]:
    model, table = folder / "bake.lp", folder / "sales.csv.gz"
    sales = read_sales(table)
    test = sales[sales["split"] == "test"]
    demands = by_day(test, test["demand"])
    bakery = Bakery.read(model, list(demands))
    start = time.process_time()
    rival = [rival_plans(read_sales(table), bakery, seed) for seed in SEEDS]
    their_seconds = (time.process_time() - start) / len(SEEDS)
    runs = [train_and_decide(table, seed, "--model", model, *DEMANDS) for seed in SEEDS]
    plans = [
        np.array([[day["values"].get(f"bake_{name}", 0) for name in demands] for day in days])
        for days, _ in runs
    ]
    ours, theirs = (
        statistics.fmean(bakery.mean_profit(one, demands.to_numpy()) for one in by_seed)
        for by_seed in (plans, rival)
    )
    seconds = statistics.fmean(seconds for _, seconds in runs)
    profits = f"one LightGBM model with scenarios earns {theirs:,.0f}"
    times = f"{seconds:.0f} s against {their_seconds:.1f}"
    return [
        Row("The bakery's profit", ours, "a day", profits, "at least", 3285),
        Row("That job's CPU", seconds / their_seconds, "times the rival's", times, "at most", 20),
    ]


def hourly_battery(real: Path) -> Row:
    table = pd.read_csv(real / "battery/history.csv")
    table = table.drop(columns=[name for name in table if name.startswith("rhs:")])
    wide = History(table, real / "battery/battery.lp", real / "battery/map.csv")

    def outcome(data: Path, *flags: object) -> tuple[float, float]:
        files = ["--model", wide.model, "--cost-map", wide.cost_map]
        runs = [train_and_decide(data, seed, *files, *flags) for seed in SEEDS]
        profits = [wide.mean_objective([day["costs"] for day in days]) for days, _ in runs]
        return wide.regret(statistics.fmean(profits)), statistics.fmean(s for _, s in runs)

    with Cluster() as scratch:
        by_hand, _ = outcome(scratch.write("wide.csv", table.to_csv(index=False)))
    hourly, seconds = outcome(real / "reservoir/hourly.csv.gz", *PRICES)
    linear = wide.regret(wide.mean_objective(ridge(wide)))
    trees = wide.regret(statistics.fmean(map(wide.mean_objective, boosted_trees(wide, SEEDS))))
    detail = (
        f"{hourly:.3g} against {by_hand:.3g}, in {seconds:.0f} s of CPU; on the wide table, "
        f"ridge has {linear:.3g} and LightGBM {trees:.3g}"
    )
    unit = "times the wide table's regret"
    return Row("The battery from a row an hour", hourly / by_hand, unit, detail, "at most", 1.03)


class Chain(NamedTuple):
    """A generated bakery, with three products in each store."""

    stores: int
    days: int

    def model(self) -> str:
        names = [f"s{store}_p{product}" for store in range(self.stores) for product in range(3)]
        lines = ["Maximize", *(f" + 1.5 sold_{name} - 0.6 bake_{name}" for name in names)]
        lines += ["Subject To", "oven:", *(f" + bake_{name}" for name in names)]
        lines.append(f" <= {65 * len(names)}")
        for name in names:
            lines.append(f"demand_{name}: sold_{name} <= 100")
            lines.append(f"baked_{name}: sold_{name} - bake_{name} <= 0")
        return "\n".join([*lines, "End"])

    def sales(self) -> str:
        draws = random.Random(0)
        sizes = [[draws.uniform(10, 110) for _ in range(3)] for _ in range(self.stores)]
        lines = ["date,store,product,rain,promotion,demand"]
        for day in range(self.days):
            date = datetime.date(2010, 1, 1) + datetime.timedelta(days=day)
            for store, own in enumerate(sizes):
                rain = draws.expovariate(1)
                for product, size in enumerate(own):
                    promotion = int(draws.random() < 0.1)
                    exponent = 0.3 * (date.weekday() == 5) - 0.1 * rain + 0.4 * promotion
                    demand = size * math.exp(exponent + draws.gauss(0, 0.2))
                    lines.append(f"{date},{store},{product},{rain:.2f},{promotion},{demand:.0f}")
        return "\n".join(lines)

    def effort(self) -> tuple[float, float]:
        """The job's CPU seconds, and the trainer's peak megabytes."""
        with Cluster() as cluster:
            worker = cluster.worker(threads=1)
            trainer = cluster.trainer([worker.address])
            job = ["--model", cluster.write("bake.lp", self.model()), "--trainer", trainer.address]
            job += ["--data", cluster.write("sales.csv", self.sales()), *DEMANDS]
            solvent("train", *job, timeout=3600).check_returncode()
            return trainer.cpu_seconds() + worker.cpu_seconds(), trainer.memory_mb("VmHWM")


def growth_rows() -> list[Row]:
    small = Chain(stores=20, days=400)
    seconds, megabytes = small.effort()
    rows = []
    for what, large in {"series": Chain(200, 400), "days": Chain(20, 4000)}.items():
        work = f"Ten times the {what} of {3 * small.stores} series and {small.days} days"
        more_seconds, more_megabytes = large.effort()
        detail = f"{more_seconds:.0f} s against {seconds:.0f}"
        rows.append(Row(work, more_seconds / seconds, "times the CPU", detail, "at most", 12))
        detail = f"{more_megabytes:,.0f} MB against {megabytes:,.0f}"
        ratio = more_megabytes / megabytes
        rows.append(Row(work, ratio, "times the memory", detail, "at most", 12))
    return rows
