"""The default job with carried state. A simulator takes `predict`'s decisions day after day."""

import statistics
import sys
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from benchmarks import common
from benchmarks.carry_cases import Case, Depot, Inventory, Reservoir
from benchmarks.common import Row
from benchmarks.installed import installed_client
from scripts.programs import Cluster, children_cpu_seconds, solvent_json

SEEDS = range(3)
# Lags and their means reach no further back.
HISTORY_DAYS = 60


@dataclass
class Outcome:
    simulated: float
    # The greatest relative difference between that and a job's `mean_objective`.
    disagreement: float
    cpu_seconds: float
    detail: str


def simulate(case: Case, folder: Path, has_lags: bool) -> float:
    """The model sees no row after the day that it decides, nor that day's outcome."""
    days = [rows for _, rows in case.table.groupby("day")]
    first = next(i for i, rows in enumerate(days) if rows["split"].iloc[0] == "test")
    state, objectives = case.start(), []
    with Cluster() as cluster, warnings.catch_warnings(action="ignore"):
        trainer = cluster.trainer([cluster.worker().address])
        with installed_client().Client(trainer.address) as client:
            model = client.load(folder)
            for day, rows in enumerate(days[first:], first):
                today = rows.drop(columns=["day", case.outcome_column])
                today[case.state_column] = state
                earlier = pd.concat(days[day - HISTORY_DAYS : day]).drop(columns="day")
                history = earlier if has_lags else None
                (decision,) = model.predict(today, history=history)
                objective, state = case.step(rows, state, decision.values)
                objectives.append(objective)
    return statistics.fmean(objectives)


def outcome_of(case: Case, *flags: object) -> Outcome:
    results, simulated, seconds = [], [], []
    for seed in SEEDS:
        with Cluster() as scratch:
            model, start = scratch.folder / "model", children_cpu_seconds()
            job = [*flags, "--seed", seed, "--state", scratch.state, "--out", model]
            results.append(solvent_json("train", *job))
            seconds.append(children_cpu_seconds() - start)
            simulated.append(simulate(case, model, "--lags" in flags))
    pairs = zip(results, simulated, strict=True)
    disagreement = max(abs(result["mean_objective"] / ours - 1) for result, ours in pairs)
    # A job is no rival of the rule that it has chosen.
    rules = {
        rule: statistics.fmean((one["baselines"][rule] or one)["mean_objective"] for one in results)
        for rule in ("learned_value", "lookahead", "constant_value", "as_it_stands")
    }
    rules["hindsight"] = results[0]["mean_optimum"]
    detail = ", ".join(f"{rule} {objective:,.5g}" for rule, objective in rules.items())
    detail += "; by seed " + ", ".join(f"{one:,.5g}" for one in simulated)
    return Outcome(statistics.fmean(simulated), disagreement, statistics.fmean(seconds), detail)


def agreement(name: str, ours: Outcome) -> Row:
    work = f"{name}: the reported objective against the simulator's"
    return Row(work, ours.disagreement, "relative difference", "", "at most", 1e-6)


def effort(name: str, ours: Outcome, most: float, *flags: object) -> Row:
    with Cluster() as scratch:
        start = children_cpu_seconds()
        solvent_json("train", *flags, "--state", scratch.state)
        alone = children_cpu_seconds() - start
    ratio, detail = ours.cpu_seconds / alone, f"{ours.cpu_seconds:.0f} s against {alone:.0f}"
    return Row(f"{name}: CPU", ratio, "times that without --carry", detail, "at most", most)


def reservoir(folder: Path) -> Iterator[Row]:
    case = Reservoir(folder)
    flags = ["--model", folder / "reservoir.lp", "--cost-map", folder / "map.csv"]
    flags += ["--data", folder / "hourly.csv.gz", "--every", "1d", "--lags", "1,7"]
    flags += ["--bind", "price=price_{hour:02}"]
    ours = outcome_of(case, *flags, "--carry", "level_23=rhs:balance_00")
    rival = case.week_ahead_on_ridge()
    detail = f"a week's lookahead on ridge earns {rival:.4g}; {ours.detail}"
    yield Row("Reservoir", ours.simulated, "a day", detail, "at least", max(114, rival))
    yield agreement("Reservoir", ours)
    yield effort("Reservoir", ours, 3, *flags)


def depot(folder: Path) -> Iterator[Row]:
    flags = ["--model", folder / "depot.lp", "--data", folder / "sales.csv.gz"]
    flags += ["--bind", "demand=rhs:demand_s{store}_p{product}", "--lags", "1,2,7,14"]
    flags += ["--uncertain", "rhs:demand_*"]
    flags += [f"--recourse={stem}_*" for stem in ("sold", "left", "next")]
    ours = outcome_of(Depot(folder), *flags, "--carry", "next_*=rhs:stock_*")
    yield Row("Depot", ours.simulated, "a day", ours.detail, "at least", 4760)
    yield agreement("Depot", ours)
    yield effort("Depot", ours, 6, *flags)


def inventory() -> Iterator[Row]:
    case = Inventory()
    with Cluster() as scratch:
        table = case.table.drop(columns="day").to_csv(index=False)
        flags: list[object] = ["--model", scratch.write("order.lp", case.model())]
        flags += ["--data", scratch.write("demand.csv", table), "--uncertain", "rhs:demand"]
        flags += [f"--recourse={name}" for name in ("sold", "left", "short")]
        ours = outcome_of(case, *flags, "--carry", "left=rhs:stock")
    best = case.optimal_cost()
    work, detail = "An inventory with a fixed ordering cost", f"optimal {best:.5g}; {ours.detail}"
    yield Row(work, ours.simulated / best, "times the optimal cost", detail, "at most", 1.03)
    yield agreement("Inventory", ours)


def rows() -> Iterator[Row]:
    yield from inventory()
    if (data := common.data_folder()) is None:
        print("carry's real cases are skipped: SOLVENT_DATA_DIR is not set", file=sys.stderr)
        return
    yield from reservoir(Path(data, "real/reservoir"))
    yield from depot(Path(data, "real/bakery"))
